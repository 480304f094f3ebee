// Reduces runs of rows. Each run is summed in the order in which a tensor of its rows would be.
#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <ranges>
#include <type_traits>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/sum_order.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

template <class T>
class SegmentReducer {
 public:
  SegmentReducer(Op op, DType dtype, int64_t width)
      : op_(op), width_(width), block_(width == 1 ? kLaneBlock : kRowBlock) {
    if (op == Op::kMultiply) return;
    const simd::ReductionKernels kernels = simd::kernel_set().reduction(op, dtype);
    kernel_ = width == 1 ? kernels.along_rows : kernels.down_columns;
  }

  void reduce(const T* in, int64_t rows, T* out) const {
    using Limits = std::numeric_limits<T>;
    if (op_ == Op::kMultiply) {
      multiply(in, rows, out);
    } else if (Limits::has_infinity && op_ != Op::kSum && rows == 0) {
      std::fill_n(out, width_, op_ == Op::kMax ? Limits::lowest() : Limits::max());
    } else if (std::is_floating_point_v<T> && op_ == Op::kSum && rows > block_) {
      add_blocks(in, rows, out);
    } else {
      kernel_({.out = out, .in = in, .results = width_, .terms = rows, .stride = width_});
    }
  }

 private:
  void multiply(const T* in, int64_t rows, T* out) const {
    std::fill_n(out, width_, 1);
    for (const T* row = in; row != in + (rows * width_); row += width_) {
      for (int64_t i = 0; i < width_; ++i) {
        out[i] = static_cast<T>(static_cast<Wrapping<T>>(out[i]) * row[i]);
      }
    }
  }

  void add_blocks(const T* in, int64_t rows, T* out) const {
    constexpr int64_t kColumns = 256;
    for (int64_t column = 0; column < width_; column += kColumns) {
      const int64_t count = std::min(kColumns, width_ - column);
      std::array<double, kColumns> totals{};
      for (int64_t row = 0; row < rows; row += block_) {
        kernel_({.out = out + column,
                 .in = in + (row * width_) + column,
                 .results = count,
                 .terms = std::min(block_, rows - row),
                 .stride = width_});
        for (int64_t i = 0; i < count; ++i) totals[i] += out[column + i];
      }
      std::copy_n(totals.begin(), count, out + column);
    }
  }

  Op op_;
  int64_t width_;
  int64_t block_;
  void (*kernel_)(const simd::Reduction&) = nullptr;
};

}  // namespace

void reduce_segments(const Array& result, Operands operands, const Attributes& attributes) {
  constexpr int64_t kSegmentCost = 32;  // In rows.
  if (result.numel() == 0) return;
  const ArrayPtr x = contiguous(*operands[0]);
  const ArrayPtr partition = contiguous(*operands[1]);
  const int64_t* splits = elements<int64_t>(*partition);
  const int64_t count = result.type().extents[0];
  const int64_t width = result.numel() / count;
  // Threads share the work, and not the segments, which may be far from equal.
  const auto work_before = [&](int64_t segment) {
    return splits[segment] + (segment * kSegmentCost);
  };
  const auto segment_at = [&](int64_t work) {
    return *std::ranges::lower_bound(std::views::iota(int64_t{0}, count + 1), work, {},
                                     work_before);
  };
  visit_dtype(x->type().dtype, [&]<class T>(T) {
    const SegmentReducer<T> reducer(static_cast<Op>(attributes[0]), x->type().dtype, width);
    parallel_for(work_before(count), work_before(count) * width, [&](int64_t begin, int64_t end) {
      const T* in = elements<T>(*x);
      T* out = elements<T>(result);
      for (int64_t i = segment_at(begin), last = segment_at(end); i < last; ++i) {
        reducer.reduce(in + (splits[i] * width), splits[i + 1] - splits[i], out + (i * width));
      }
    });
  });
}

}  // namespace dy2st::runtime::kernels
