// The type of an array or of a graph value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

#include "absl/container/inlined_vector.h"
#include "dy2st/dtype.h"

namespace dy2st::runtime {

/// An extent or attribute that is known only at run time.
inline constexpr int64_t kDynamic = std::numeric_limits<int64_t>::min();

using Extents = absl::InlinedVector<int64_t, 4>;

struct Type {
  DType dtype = float32;
  Extents extents;

  int rank() const { return static_cast<int>(extents.size()); }
  bool is_static() const { return numel() != kDynamic; }
  /// The number of elements, or kDynamic.
  int64_t numel() const {
    uint64_t count = 1;  // Unsigned, since the product may wrap before a later extent of 0.
    for (const int64_t extent : extents) {
      if (extent == kDynamic) return kDynamic;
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
  if (dtype == bool_) return 1;
  return dtype == int32 || dtype == float32 ? 4 : 8;
}
inline bool is_float(DType dtype) { return dtype >= float32; }
inline bool is_integer(DType dtype) { return dtype == int32 || dtype == int64; }

/// Whether no constant extent is negative and offsets in bytes cannot overflow.
bool is_addressable(const Type& type);

/// As in "float32[3,?]"; rank 0 is "float32[]".
std::string to_string(const Type& type);

}  // namespace dy2st::runtime
