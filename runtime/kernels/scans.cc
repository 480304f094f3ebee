// The kernels that walk an axis in order.
#include <algorithm>
#include <cstdint>
#include <numeric>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

template <class T>
void add_up(const T* in, T* out, int64_t length, int64_t inner) {
  if (inner == 1) {
    std::partial_sum(in, in + length, out);
    return;
  }
  std::copy_n(in, inner, out);
  for (int64_t row = inner; row < length * inner; row += inner) {
#pragma omp simd
    for (int64_t i = row; i < row + inner; ++i) out[i] = out[i - inner] + in[i];
  }
}

}  // namespace

void cumulative_sum(const Array& result, Operands operands, const Attributes& attributes) {
  if (result.numel() == 0) return;
  const ArrayPtr x = contiguous(*operands[0]);
  const int64_t length = x->type().extents[attributes[0]];
  const int64_t inner = result.strides()[attributes[0]];
  const int64_t block = length * inner;
  visit_dtype(x->type().dtype, [&]<class T>(T) {
    parallel_for(x->numel() / block, x->numel(), [&](int64_t begin, int64_t end) {
      for (int64_t at = begin * block; at < end * block; at += block) {
        add_up(elements<Wrapping<T>>(*x) + at, elements<Wrapping<T>>(result) + at, length, inner);
      }
    });
  });
}

}  // namespace dy2st::runtime::kernels
