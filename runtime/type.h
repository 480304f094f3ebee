// The type of an array or of a graph value.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

#include "absl/container/inlined_vector.h"
#include "dy2st/dtype.h"

namespace dy2st::runtime {

/// An extent or attribute that is known only at run time.
inline constexpr int64_t kDynamic = std::numeric_limits<int64_t>::min();

inline constexpr int64_t kMostSymbols = int64_t{1} << 24;
inline constexpr int64_t kLargestSymbol = std::numeric_limits<int32_t>::max();

/// A symbol is an extent or attribute that stands for one of a graph's int64[] arguments. It is the
/// same for a whole run, so types that have the same symbols have the same shape. `typical` is a
/// value for which to tune the code, or 0; it changes no result.
constexpr int64_t symbol(int64_t argument, int64_t typical = 0) {
  return kDynamic + 1 + argument + (typical * kMostSymbols);
}
constexpr size_t argument_of(int64_t symbol) { return (symbol - kDynamic - 1) % kMostSymbols; }
constexpr int64_t typical_value(int64_t symbol) { return (symbol - kDynamic - 1) / kMostSymbols; }
constexpr bool is_constant(int64_t extent) { return extent >= symbol(0, kLargestSymbol + 1); }
constexpr bool is_symbol(int64_t extent) { return extent != kDynamic && !is_constant(extent); }

using Extents = absl::InlinedVector<int64_t, 4>;

struct Type {
  DType dtype = float32;
  Extents extents;

  int rank() const { return static_cast<int>(extents.size()); }
  bool is_static() const { return numel() != kDynamic; }
  /// Whether it has only constants and symbols.
  bool is_fixed() const { return std::ranges::find(extents, kDynamic) == extents.end(); }
  /// The number of elements, or kDynamic.
  int64_t numel() const {
    uint64_t count = 1;  // Unsigned, since the product may wrap before a later extent of 0.
    for (const int64_t extent : extents) {
      if (!is_constant(extent)) return kDynamic;
      count *= static_cast<uint64_t>(extent);
    }
    return static_cast<int64_t>(count);
  }
  bool operator==(const Type& other) const {
    // Ranks are low, so this loop beats the vectors' own call of memcmp.
    const size_t axes = extents.size();
    if (dtype != other.dtype || axes != other.extents.size()) return false;
    const int64_t* mine = extents.data();
    const int64_t* theirs = other.extents.data();
    for (size_t axis = 0; axis < axes; ++axis) {
      if (mine[axis] != theirs[axis]) return false;
    }
    return true;
  }
};

constexpr size_t size_of(DType dtype) {
  constexpr std::array<uint8_t, kAllDTypes.size()> kSizes = {1, 1, 1, 4, 8, 2, 2, 4, 8};
  return kSizes[static_cast<size_t>(dtype)];
}
constexpr bool is_float(DType dtype) { return dtype >= float16; }
constexpr bool is_integer(DType dtype) { return dtype != bool_ && !is_float(dtype); }

/// Numbers of 8 and 16 bits are only stored as such. An op widens them, and rounds its result.
constexpr bool is_narrow(DType dtype) { return dtype != bool_ && size_of(dtype) < 4; }
constexpr DType widened(DType dtype) {
  if (!is_narrow(dtype)) return dtype;
  return is_float(dtype) ? float32 : int32;
}

/// Whether no constant extent is negative and offsets in bytes cannot overflow.
bool is_addressable(const Type& type);

/// The most exact type that covers both, which have one dtype and rank.
Type common_type(Type a, const Type& b);

/// As in "3", "?", "$0" for a symbol, or "$0~512" for one with a typical value.
std::string extent_text(int64_t extent);
/// As in "float32[3,?]"; rank 0 is "float32[]".
std::string to_string(const Type& type);

}  // namespace dy2st::runtime
