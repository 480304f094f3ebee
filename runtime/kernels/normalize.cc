// Layer and RMS norm, a row at a time while it is in the cache.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "runtime/array.h"
#include "runtime/kernels/kernels.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/simd/vectorized.h"
#include "runtime/sum_order.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

/// The mean of a row, whose blocks `sum(first, count, result)` adds up.
template <class T, class Sum>
T mean_by_blocks(int64_t length, const Sum& sum) {
  double total = 0;
  for (int64_t first = 0; first < length; first += kLaneBlock) {
    T block = 0;
    sum(first, std::min(kLaneBlock, length - first), &block);
    total += block;
  }
  return static_cast<T>(total / static_cast<double>(length));
}

template <class T>
void normalize_rows(const Array& result, Operands operands, bool centres) {
  const int64_t length = result.type().extents.back();
  const auto row_of = [&](const ArrayPtr& given) {
    return contiguous(given->type().rank() == 1 ? given
                                                : evaluate(Op::kBroadcast, {{&given}}, {length}));
  };
  const ArrayPtr x = contiguous(*operands[0]);
  const T epsilon = *elements<T>(**operands[1]);
  const ArrayPtr gains = row_of(*operands[2]);
  const ArrayPtr biases = row_of(*operands[3]);
  const auto add_up = simd::kernel_set().reduction(Op::kSum, dtype_of<T>).along_rows;
  const auto dot = simd::kernel_set().product(dtype_of<T>).in_lanes;
  const auto normalize_row = [&, length](const T* in, T* out, const T* gain, const T* bias) {
    if (centres) {
      const T mean = mean_by_blocks<T>(length, [&](int64_t first, int64_t count, T* sum) {
        add_up({.out = sum, .in = in + first, .results = 1, .terms = count});
      });
#pragma omp simd
      for (int64_t i = 0; i < length; ++i) out[i] = in[i] - mean;
      in = out;
    }
    const T variance = mean_by_blocks<T>(length, [&](int64_t first, int64_t count, T* sum) {
      dot({.c = sum, .a = in + first, .b = in + first, .m = 1, .k = count, .n = 1});
    });
    const T scale = 1 / std::sqrt(variance + epsilon);
#pragma omp simd
    for (int64_t i = 0; i < length; ++i) out[i] = (in[i] * scale * gain[i]) + bias[i];
  };
  parallel_for(result.numel() / length, 2 * result.numel(), [&](int64_t begin, int64_t end) {
    simd::vectorized([&] {
      for (int64_t at = begin * length; at < end * length; at += length) {
        normalize_row(elements<T>(*x) + at, elements<T>(result) + at, elements<T>(*gains),
                      elements<T>(*biases));
      }
    });
  });
}

}  // namespace

void normalize(const Array& result, Operands operands, const Attributes& attributes) {
  if (result.numel() == 0) return;
  (result.type().dtype == float32 ? normalize_rows<float>
                                  : normalize_rows<double>)(result, operands, attributes[0] != 0);
}

}  // namespace dy2st::runtime::kernels
