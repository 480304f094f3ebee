// The kernels that multiply along an axis.
#include <algorithm>
#include <cstdint>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

/// Writes the product of the first `i + 1` rows `i * out_stride` elements into `out`.
template <class T>
void multiply_rows(const T* in, int64_t rows, int64_t width, T* out, int64_t out_stride) {
  std::copy_n(in, width, out);
  for (int64_t row = 1; row < rows; ++row, out += out_stride) {
#pragma omp simd
    for (int64_t i = 0; i < width; ++i) out[out_stride + i] = out[i] * in[(row * width) + i];
  }
}

void multiply(const Array& result, const ArrayPtr& operand, int64_t axis, bool keeps_each) {
  if (result.numel() == 0) return;
  const ArrayPtr x = contiguous(operand);
  const int64_t rows = x->type().extents[axis];
  const int64_t width = row_major_strides(x->type().extents)[axis];
  const int64_t out_block = keeps_each ? rows * width : width;
  visit_dtype(x->type().dtype, [&]<class T>(T) {
    auto* out = elements<Wrapping<T>>(result);
    if (rows == 0) return std::fill(out, out + result.numel(), 1);
    parallel_for(result.numel() / out_block, x->numel(), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        multiply_rows(elements<Wrapping<T>>(*x) + (i * rows * width), rows, width,
                      out + (i * out_block), keeps_each ? width : 0);
      }
    });
  });
}

}  // namespace

void product(const Array& result, Operands operands, const Attributes& attributes) {
  multiply(result, *operands[0], attributes[0], false);
}

void cumulative_product(const Array& result, Operands operands, const Attributes& attributes) {
  multiply(result, *operands[0], attributes[0], true);
}

}  // namespace dy2st::runtime::kernels
