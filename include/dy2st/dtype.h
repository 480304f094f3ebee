#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

namespace dy2st {

/// Element types, in the order in which they promote.
enum class DType : uint8_t { bool_, int32, int64, float32, float64 };
using enum DType;

/// The dtype that holds values of the C++ type `T`.
template <class T>
  requires std::is_arithmetic_v<T>
inline constexpr DType dtype_of =
    std::is_same_v<T, bool>                                    ? bool_
    : std::is_same_v<T, float>                                 ? float32
    : std::is_floating_point_v<T>                              ? float64
    : sizeof(T) < 4 || (sizeof(T) == 4 && std::is_signed_v<T>) ? int32
                                                               : int64;

/// "bool", "int32", "int64", "float32" or "float64".
std::string_view to_string(DType dtype);
std::ostream& operator<<(std::ostream& out, DType dtype);

}  // namespace dy2st
