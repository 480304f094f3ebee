// The kernels that walk an axis in order: products, and running totals.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <type_traits>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/simd/vectorized.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

constexpr int64_t kLanes = 32;
/// How many columns a thread takes at least.
constexpr int64_t kStripWidth = 256;

template <class T>
T multiply_in_order(const T* in, int64_t count, T start = 1) {
  return std::accumulate(in, in + count, start, std::multiplies<T>());
}

template <class T>
T multiply_row(const T* in, int64_t count) {
  if (count < 2 * kLanes) return multiply_in_order(in, count);
  std::array<T, kLanes> lanes;
  std::copy_n(in, kLanes, lanes.begin());
  int64_t done = kLanes;
  for (; done + kLanes <= count; done += kLanes) {
#pragma GCC unroll 32
    for (int64_t i = 0; i < kLanes; ++i) lanes[i] *= in[done + i];
  }
  const T total =
      multiply_in_order(in + done, count - done, multiply_in_order(lanes.data(), kLanes));
  if constexpr (std::is_floating_point_v<T>) {
    // Where some lanes grow and others shrink, one may leave the range that the product stays in.
    const auto grew = std::ranges::count_if(lanes, [](T lane) { return std::abs(lane) > 1; });
    const auto is_normal = [](T value) { return std::isnormal(value); };
    if (grew % kLanes != 0 && !(is_normal(total) && std::ranges::all_of(lanes, is_normal))) {
      return multiply_in_order(in, count);
    }
  }
  return total;
}

/// Several rows at a time, so that the products are stored less often.
template <class T>
void multiply_columns(const T* in, int64_t rows, int64_t columns, int64_t stride, T* out) {
  std::copy_n(in, columns, out);
  int64_t row = 1;
  for (; row + 4 <= rows; row += 4) {
    const T* top = in + (row * stride);
#pragma omp simd
    for (int64_t i = 0; i < columns; ++i) {
      out[i] = out[i] * top[i] * top[stride + i] * top[(2 * stride) + i] * top[(3 * stride) + i];
    }
  }
  for (; row < rows; ++row) {
#pragma omp simd
    for (int64_t i = 0; i < columns; ++i) out[i] *= in[(row * stride) + i];
  }
}

template <class Combine, class T>
void scan_columns(const T* in, int64_t rows, int64_t columns, int64_t stride, T* out) {
  std::copy_n(in, columns, out);
  for (int64_t start = stride; start < rows * stride; start += stride) {
#pragma omp simd
    for (int64_t i = start; i < start + columns; ++i) out[i] = Combine()(out[i - stride], in[i]);
  }
}

/// Unless it keeps each total, it multiplies.
template <template <class> class Combine, bool kKeepsEach>
void walk_axis(const Array& result, const ArrayPtr& operand, int64_t axis) {
  if (result.numel() == 0) return;
  const ArrayPtr x = contiguous(operand);
  const int64_t rows = x->type().extents[axis];
  const int64_t width = row_major_strides(x->type().extents)[axis];
  const int64_t out_block = kKeepsEach ? rows * width : width;
  const int64_t strips = ceil_divide(width, kStripWidth);
  visit_dtype(x->type().dtype, [&]<class Element>(Element) {
    using T = Wrapping<Element>;
    T* const first = elements<T>(result);
    if (rows == 0) return std::fill(first, first + result.numel(), 1);
    parallel_for(result.numel() / out_block * strips, x->numel(), [&](int64_t begin, int64_t end) {
      simd::vectorized([&] {
        for (int64_t i = begin / strips; i * strips < end; ++i) {
          const int64_t left = std::max<int64_t>(begin - (i * strips), 0) * kStripWidth;
          const int64_t right = std::min((end - (i * strips)) * kStripWidth, width);
          const T* in = elements<T>(*x) + (i * rows * width) + left;
          T* out = first + (i * out_block) + left;
          if constexpr (kKeepsEach) {
            if (width > 1) {
              scan_columns<Combine<T>>(in, rows, right - left, width, out);
            } else {
              std::partial_sum(in, in + rows, out, Combine<T>());
            }
          } else if (width > 1) {
            multiply_columns(in, rows, right - left, width, out);
          } else {
            *out = multiply_row(in, rows);
          }
        }
      });
    });
  });
}

}  // namespace

void product(const Array& result, Operands operands, const Attributes& attributes) {
  walk_axis<std::multiplies, false>(result, *operands[0], attributes[0]);
}

void cumulative_product(const Array& result, Operands operands, const Attributes& attributes) {
  walk_axis<std::multiplies, true>(result, *operands[0], attributes[0]);
}

void cumulative_sum(const Array& result, Operands operands, const Attributes& attributes) {
  walk_axis<std::plus, true>(result, *operands[0], attributes[0]);
}

}  // namespace dy2st::runtime::kernels
