#pragma once

#include <cstddef>
#include <cstdint>

#include "dy2st/dtype.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {

/// A matrix in memory, with strides in elements.
template <class Byte>
struct Strided {
  Byte* data = nullptr;
  int64_t row_stride = 0;
  int64_t column_stride = 1;
};

/// Copies a matrix on the calling thread. The two must not overlap.
void copy_matrix(DType dtype, int64_t rows, int64_t columns, Strided<std::byte> to,
                 Strided<const std::byte> from);

/// Copies an array of `type`. Empty `from_strides` repeat one element. The two must not overlap.
void copy_strided(const Type& type, std::byte* to, const Extents& to_strides, const std::byte* from,
                  const Extents& from_strides);

}  // namespace dy2st::runtime::kernels
