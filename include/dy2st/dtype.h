#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string_view>
#include <type_traits>

namespace dy2st {

/// Element types, in the order in which they promote.
enum class DType : uint8_t {
  bool_,
  uint8,
  int8,
  int32,
  int64,
  float16,
  bfloat16,
  float32,
  float64
};
using enum DType;

inline constexpr std::array kAllDTypes = {bool_,   uint8,    int8,    int32,  int64,
                                          float16, bfloat16, float32, float64};

/// The dtype that holds values of the C++ type `T`.
template <class T>
  requires std::is_arithmetic_v<T>
inline constexpr DType dtype_of =
    std::is_same_v<T, bool>       ? bool_
    : std::is_same_v<T, float>    ? float32
    : std::is_floating_point_v<T> ? float64
    : sizeof(T) == 1              ? (std::is_signed_v<T> ? int8 : uint8)
    : sizeof(T) < 4 || (sizeof(T) == 4 && std::is_signed_v<T>) ? int32
                                                               : int64;

/// The dtype in which tensors of the two meet.
constexpr DType result_type(DType a, DType b) {
  if (a < b) return result_type(b, a);
  // Neither of each pair holds the other.
  if (a == int8 && b == uint8) return int32;
  return a == bfloat16 && b == float16 ? float32 : a;
}
constexpr bool can_cast(DType from, DType to) { return result_type(from, to) == to; }

/// As in "bool" or "float32".
std::string_view to_string(DType dtype);
std::ostream& operator<<(std::ostream& out, DType dtype);
/// The reverse of `to_string`.
std::optional<DType> dtype_named(std::string_view name);

/// The finite range of a dtype, and the step from 1 to the next value. A double rounds int64's.
struct DTypeInfo {
  int bits;
  double min;
  double max;
  double eps;
};
DTypeInfo dtype_info(DType dtype);

}  // namespace dy2st
