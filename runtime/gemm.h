#pragma once

#include <cstdint>

namespace dy2st::runtime {

/// c[m,n] = a[m,k] b[k,n] by oneDNN, for the products that `uses_onednn`. Strides are in elements:
/// a[i,j] is at `i * a_row_stride + j * a_column_stride`, and c's columns are adjacent. Row-major
/// and transposed operands with any leading dimension are read in place; others are packed first.
///
/// Returns false if memory ran out. Generated code calls this by address; every integer is an i64.
bool gemm(int64_t m, int64_t k, int64_t n,                                //
          const float* a, int64_t a_row_stride, int64_t a_column_stride,  //
          const float* b, int64_t b_row_stride, int64_t b_column_stride,  //
          float* c, int64_t c_row_stride) noexcept;

}  // namespace dy2st::runtime
