// Reduces runs of rows. Each run is summed in the order in which a tensor of its rows would be.
#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <ranges>
#include <type_traits>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/simd/reduction_loops.h"
#include "runtime/sum_order.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

/// The vectors that every processor has.
struct Narrow {
  static constexpr size_t kVectorBytes = 16;
};

/// Up to this many terms, the order of a sum is that of folding them in halves.
constexpr int64_t kWidestWindow = sum_lanes(float32);
static_assert(kWidestWindow <= 2 * sum_lanes(float64));

/// Reduces a few adjacent terms without a branch, since one on their number would be mispredicted.
/// It reads a whole window, and puts the identity in place of what lies beyond the terms.
template <class T, Op kOp>
class Window {
  using Terms = simd::ReducedTerms<Narrow, T, kOp>;
  using L = Terms::L;

 public:
  template <int64_t kWidth>
  static T reduce(const T* in, int64_t count) {
    constexpr int64_t kVectors = std::max<int64_t>(kWidth / L::kCount, 1);
    const typename L::Int* mask = kMasks.data() + kWidestWindow - count;
    // A sum starts from +0, and so is never -0.
    const auto total = Terms::combine(fold<kVectors>(in, mask, L::kCount), Terms::identity());
    return L::template fold<Terms::combine>(total);
  }

 private:
  static constexpr auto kMasks = [] {
    std::array<typename L::Int, 2 * kWidestWindow> masks{};
    std::fill_n(masks.begin(), kWidestWindow, -1);
    return masks;
  }();

  template <int64_t kVectors>
  [[gnu::always_inline]] static L::Vec fold(const T* in, const L::Int* mask, int64_t stride) {
    if constexpr (kVectors == 1) {
      const auto kept =
          L::template as<typename L::Bits>(simd::Lanes<Narrow, typename L::Int>::load(mask));
      return L::from_bits((L::to_bits(L::load(in)) & kept) |
                          (L::to_bits(Terms::identity()) & ~kept));
    } else {
      return Terms::combine(fold<kVectors / 2>(in, mask, 2 * stride),
                            fold<kVectors / 2>(in + stride, mask + stride, 2 * stride));
    }
  }
};

/// Threads share the work, and not the segments, which may be far from equal.
template <class Reduce>
void share(const int64_t* splits, int64_t first, int64_t last, int64_t width, Reduce reduce) {
  constexpr int64_t kSegmentCost = 48;  // In rows.
  const auto work_before = [&](int64_t segment) {
    return splits[segment] - splits[first] + ((segment - first) * kSegmentCost);
  };
  const auto segment_at = [&](int64_t work) {
    return *std::ranges::lower_bound(std::views::iota(first, last + 1), work, {}, work_before);
  };
  parallel_for(work_before(last), work_before(last) * width,
               [&](int64_t begin, int64_t end) { reduce(segment_at(begin), segment_at(end)); });
}

/// Adds the two halves of each term apart, since 32 bits hold the sums of this many of them.
int64_t wide_sum(const int32_t* in, int64_t count) {
  constexpr int64_t kSafeTerms = 1 << 15;
  int64_t total = 0;
  for (int64_t start = 0; start < count; start += kSafeTerms) {
    const int64_t end = std::min(start + kSafeTerms, count);
    uint32_t wrapped = 0;
    int32_t high = 0;
#pragma omp simd reduction(+ : wrapped, high)
    for (int64_t i = start; i < end; ++i) {
      wrapped += static_cast<uint32_t>(in[i]);
      high += in[i] >> 16;
    }
    total += (int64_t{high} * 65536) + (wrapped - (static_cast<uint32_t>(high) << 16U));
  }
  return total;
}

template <class T>
class SegmentReducer {
 public:
  SegmentReducer(Op op, const Array& x, const int64_t* splits, const Array& result)
      : op_(op),
        in_(elements<T>(x)),
        splits_(splits),
        out_(elements<T>(result)),
        count_(result.type().extents[0]),
        width_(result.numel() / count_) {
    if (op == Op::kMultiply) return;
    const simd::ReductionKernels kernels = simd::kernel_set().reduction(op, x.type().dtype);
    kernel_ = width_ == 1 ? kernels.along_rows : kernels.down_columns;
  }

  void run() const {
    // Looking at every kLong-th row finds each segment that is worth sharing among the threads.
    constexpr int64_t kLong = 2 * kParallelWork;
    int64_t done = 0;
    for (int64_t row = splits_[0]; is_in_lanes() && row < splits_[count_];) {
      const int64_t segment = std::upper_bound(splits_, splits_ + count_, row) - splits_ - 1;
      if (length(segment) >= kLong) {
        share_segments(done, segment);
        share_blocks(segment);
        done = segment + 1;
      }
      row = std::max(row + kLong, splits_[segment + 1]);
    }
    share_segments(done, count_);
  }

 private:
  bool is_in_lanes() const { return width_ == 1 && op_ != Op::kMultiply; }
  bool is_ordered() const { return std::is_floating_point_v<T> && op_ == Op::kSum; }
  int64_t length(int64_t segment) const { return splits_[segment + 1] - splits_[segment]; }

  void share_segments(int64_t first, int64_t last) const {
    share(splits_, first, last, width_,
          [&](int64_t begin, int64_t end) { reduce_range(begin, end); });
  }

  void share_blocks(int64_t segment) const {
    constexpr int64_t kBlocksAtOnce = 1024;
    const int64_t end = splits_[segment + 1];
    std::array<T, kBlocksAtOnce + 1> results;  // The blocks', after that of all the earlier ones.
    kernel_({.out = results.data(), .in = in_, .results = 1, .terms = 0});
    double total = 0;
    for (int64_t start = splits_[segment]; start < end; start += kBlocksAtOnce * kLaneBlock) {
      const int64_t blocks = std::min(kBlocksAtOnce, ((end - start - 1) / kLaneBlock) + 1);
      parallel_for(blocks, blocks * kLaneBlock, [&](int64_t block, int64_t last) {
        for (; block < last; ++block) {
          const int64_t at = start + (block * kLaneBlock);
          kernel_({.out = &results[block + 1],
                   .in = in_ + at,
                   .results = 1,
                   .terms = std::min(kLaneBlock, end - at)});
        }
      });
      if (is_ordered()) {
        total = std::accumulate(results.begin() + 1, results.begin() + 1 + blocks, total);
      } else {
        kernel_({.out = results.data(), .in = results.data(), .results = 1, .terms = blocks + 1});
      }
    }
    out_[segment] = is_ordered() ? static_cast<T>(total) : results[0];
  }

  void reduce_range(int64_t first, int64_t last) const {
    if (!is_in_lanes()) return reduce_each(first, last);
    if (op_ == Op::kMax) return reduce_in_batches<T, Op::kMax>(first, last);
    if (op_ == Op::kMin) return reduce_in_batches<T, Op::kMin>(first, last);
    reduce_in_batches<Wrapping<T>, Op::kSum>(first, last);
  }

  /// Each batch gets the narrowest window that most of its segments are likely to fit.
  template <class Term, Op kOp>
  void reduce_in_batches(int64_t first, int64_t last) const {
    constexpr int64_t kBatch = 64;
    for (int64_t end = 0; first < last; first = end) {
      end = std::min(first + kBatch, last);
      const int64_t mean = (splits_[end] - splits_[first]) / (end - first);
      if (mean >= kWidestWindow || splits_[end] + kWidestWindow > splits_[count_]) {
        reduce_each(first, end);
      } else if (mean <= 2) {
        reduce_in_windows<Term, kOp, 4>(first, end);
      } else if (mean <= 4) {
        reduce_in_windows<Term, kOp, 8>(first, end);
      } else {
        reduce_in_windows<Term, kOp, kWidestWindow>(first, end);
      }
    }
  }

  template <class Term, Op kOp, int64_t kWidth>
  void reduce_in_windows(int64_t first, int64_t last) const {
    const auto* in = reinterpret_cast<const Term*>(in_);
    for (int64_t i = first; i < last; ++i) {
      const int64_t count = length(i);
      if (count > kWidth || (count == 0 && kOp != Op::kSum && std::is_floating_point_v<T>)) {
        reduce_each(i, i + 1);
      } else {
        out_[i] =
            static_cast<T>(Window<Term, kOp>::template reduce<kWidth>(in + splits_[i], count));
      }
    }
  }

  [[gnu::noinline]] void reduce_each(int64_t first, int64_t last) const {
    using Limits = std::numeric_limits<T>;
    const int64_t block = width_ == 1 ? kLaneBlock : kRowBlock;
    for (int64_t i = first; i < last; ++i) {
      const T* in = in_ + (splits_[i] * width_);
      T* out = out_ + (i * width_);
      const int64_t rows = length(i);
      if (op_ == Op::kMultiply) {
        multiply(in, rows, out);
      } else if (Limits::has_infinity && op_ != Op::kSum && rows == 0) {
        std::fill_n(out, width_, op_ == Op::kMax ? Limits::lowest() : Limits::max());
      } else if (is_ordered() && rows > block) {
        add_blocks(in, rows, block, out);
      } else {
        kernel_({.out = out, .in = in, .results = width_, .terms = rows, .stride = width_});
      }
    }
  }

  void multiply(const T* in, int64_t rows, T* out) const {
    std::fill_n(out, width_, 1);
    for (const T* row = in; row != in + (rows * width_); row += width_) {
      for (int64_t i = 0; i < width_; ++i) {
        out[i] = static_cast<T>(static_cast<Wrapping<T>>(out[i]) * row[i]);
      }
    }
  }

  void add_blocks(const T* in, int64_t rows, int64_t block, T* out) const {
    constexpr int64_t kColumns = 256;
    for (int64_t column = 0; column < width_; column += kColumns) {
      const int64_t count = std::min(kColumns, width_ - column);
      std::array<double, kColumns> totals;
      std::fill_n(totals.begin(), count, 0);
      for (int64_t row = 0; row < rows; row += block) {
        kernel_({.out = out + column,
                 .in = in + (row * width_) + column,
                 .results = count,
                 .terms = std::min(block, rows - row),
                 .stride = width_});
        for (int64_t i = 0; i < count; ++i) totals[i] += out[column + i];
      }
      std::copy_n(totals.begin(), count, out + column);
    }
  }

  Op op_;
  const T* in_;
  const int64_t* splits_;
  T* out_;
  int64_t count_;
  int64_t width_;
  void (*kernel_)(const simd::Reduction&) = nullptr;
};

}  // namespace

void reduce_segments(const Array& result, Operands operands, const Attributes& attributes) {
  if (result.numel() == 0) return;
  ArrayPtr x = contiguous(*operands[0]);
  const ArrayPtr splits = contiguous(*operands[1]);
  if (x->type().dtype != result.type().dtype) {
    const int64_t count = result.type().extents[0];
    if (result.numel() == count && x->numel() >= 2 * kWidestWindow * count) {
      const int64_t* at = elements<int64_t>(*splits);
      return share(at, 0, count, 1, [&](int64_t i, int64_t end) {
        for (; i < end; ++i)
          elements<int64_t>(result)[i] = wide_sum(elements<int32_t>(*x) + at[i], at[i + 1] - at[i]);
      });
    }
    x = evaluate(Op::kCast, {{&x}}, {static_cast<int64_t>(int64)});
  }
  visit_dtype(x->type().dtype, [&]<class T>(T) {
    SegmentReducer<T>(static_cast<Op>(attributes[0]), *x, elements<int64_t>(*splits), result).run();
  });
}

}  // namespace dy2st::runtime::kernels
