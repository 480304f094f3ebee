// The sort behind kArgSort, for the eager kernel and generated code alike.
#pragma once

#include <cstdint>

#include "dy2st/dtype.h"

namespace dy2st::runtime {

/// The words of scratch memory that `argsort_line` needs for each element.
inline constexpr int64_t kSortScratch = 4;

/// Writes the positions that sort the `length` elements `data[first + i * stride]`: stable, with
/// NaN last. It allocates nothing.
void argsort_line(DType dtype, int64_t length, const void* data, int64_t first, int64_t stride,
                  int64_t* result, int64_t result_stride, void* scratch) noexcept;

}  // namespace dy2st::runtime
