// Cuts reductions into blocks, which threads share, and combines the blocks' results.
#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "runtime/array.h"
#include "runtime/kernels/blocked_sum.h"
#include "runtime/kernels/kernels.h"
#include "runtime/kernels/loop_nest.h"
#include "runtime/op.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/sum_order.h"
#include "runtime/threads.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {
namespace {

// Up to this many terms leave most of a vector empty, so vectors run across the results instead.
constexpr int64_t kShortRow = 4;
// That pays from about this many results, and takes at most so many at a time.
constexpr int64_t kFewestAcross = 32;
constexpr int64_t kMostAcross = 256;

/// Room for `kRows` rows of results.
template <size_t kRows>
using Scratch = std::array<std::byte, kRows * kMostAcross * sizeof(double)>;

/// One reduction of one array.
class Reducer {
 public:
  Reducer(Op op, const Array& x, int64_t axis, const Array& result)
      : x_(&x), nest_(walk(x, axis, result)), terms_(x.type().extents[axis]) {
    const Extents& extents = x.type().extents;
    const bool is_last = std::all_of(extents.begin() + axis + 1, extents.end(),
                                     [](int64_t extent) { return extent == 1; });
    const bool terms_adjacent = x.strides()[axis] == 1 || terms_ <= 1;
    const bool results_adjacent = nest_.row().strides[1] == 1;
    // A float sum's order is fixed by its shape. The others go whichever way the memory does.
    ordered_ = op == Op::kSum && is_float(x.type().dtype);
    along_rows_ = ordered_ || terms_adjacent == results_adjacent ? is_last : terms_adjacent;
    const bool is_short = terms_ <= kShortRow && !ordered_;
    across_ = along_rows_ && terms_ > 0 && nest_.row().extent >= kFewestAcross &&
              (is_short || (results_adjacent && !terms_adjacent));
    if (!x.is_contiguous() && !across_ && !(along_rows_ ? terms_adjacent : results_adjacent)) {
      packed_ = copy(x);
      x_ = packed_.get();
      nest_ = walk(*x_, axis, result);
    }
    term_stride_ = x_->strides()[axis];
    const simd::ReductionKernels kernels = simd::kernel_set().reduction(op, x.type().dtype);
    kernel_ = along_rows_ && !across_ ? kernels.along_rows : kernels.down_columns;
    block_ = along_rows_ ? kLaneBlock : op == Op::kSum ? kRowBlock : simd::kMostRowsSearched;
  }

  int64_t block_length() const { return block_; }
  int64_t blocks() const { return std::max<int64_t>(ceil_divide(terms_, block_), 1); }

  /// Writes a row of results for each of the blocks [first, first + count).
  void run(std::byte* values, int64_t* positions, int64_t first, int64_t count) const {
    const int64_t results = nest_.size();
    const int64_t work = results * std::min(terms_, count * block_);
    parallel_for(count * results, work, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin / results; row * results < end; ++row) {
        const int64_t row_start = row * results;
        const int64_t first_term = (first + row) * block_;
        const auto reduce_run = [&](const LoopNest<2>::Offsets& at, int64_t length) {
          const simd::Reduction job{
              .out = values + ((row_start + at[0]) * element_size(*x_)),
              .positions = positions == nullptr ? nullptr : positions + row_start + at[0],
              .in = address(*x_, terms_ == 0 ? 0 : at[1] + (first_term * term_stride_)),
              .results = length,
              .terms = std::min(block_, terms_ - first_term),
              .stride = along_rows_ ? nest_.row().strides[1] : term_stride_};
          across_ ? reduce_across(job) : kernel_(job);
        };
        nest_.for_each_run(std::max<int64_t>(begin - row_start, 0),
                           std::min(end - row_start, results), reduce_run);
      }
    });
  }

 private:
  /// Over the results, and the first term of each.
  static LoopNest<2> walk(const Array& x, int64_t axis, const Array& result) {
    const Extents strides = without_axis(x.strides(), axis);
    return {result.type().extents, {&result.strides(), &strides}};
  }

  /// Does the work of `along_rows` with the kernel for columns.
  void reduce_across(const simd::Reduction& job) const {
    const int64_t size = element_size(*x_);
    alignas(64) Scratch<kShortRow> turned;
    for (int64_t first = 0; first < job.results; first += kMostAcross) {
      const std::byte* in = static_cast<const std::byte*>(job.in) + (first * job.stride * size);
      simd::Reduction part{.out = static_cast<std::byte*>(job.out) + (first * size),
                           .positions = job.positions == nullptr ? nullptr : job.positions + first,
                           .in = in,
                           .results = std::min(kMostAcross, job.results - first),
                           .terms = job.terms,
                           .stride = term_stride_};
      if (job.stride != 1) {
        copy_matrix(x_->type().dtype, part.terms, part.results, {turned.data(), kMostAcross, 1},
                    {in, term_stride_, job.stride});
        part.in = turned.data();
        part.stride = kMostAcross;
      }
      ordered_ ? sum_lane_by_lane(part) : kernel_(part);
    }
  }

  /// Sums down columns in the order of a sum along a row.
  void sum_lane_by_lane(const simd::Reduction& job) const {
    const DType dtype = x_->type().dtype;
    const int64_t size = element_size(*x_);
    // Any further lanes would add +0, which changes no sum that began at +0.
    const int64_t lanes = std::min<int64_t>(sum_lanes(dtype), std::bit_ceil<uint64_t>(job.terms));
    static_assert(sum_lanes(float32) * sizeof(float) == sum_lanes(float64) * sizeof(double));
    alignas(64) Scratch<sum_lanes(float64)> sums;
    const auto lane_sums = [&](int64_t lane) { return sums.data() + (lane * job.results * size); };
    for (int64_t lane = 0; lane < lanes; ++lane) {
      kernel_({.out = lane_sums(lane),
               .in = static_cast<const std::byte*>(job.in) +
                     (std::min(lane, job.terms - 1) * job.stride * size),
               .results = job.results,
               .terms = ceil_divide(job.terms - lane, lanes),
               .stride = lanes * job.stride});
    }
    const simd::RunKernel add = simd::kernel_set().elementwise(Op::kAdd, dtype, dtype);
    for (int64_t half = lanes / 2; half > 0; half /= 2) {
      add({.out = sums.data(), .in = {sums.data(), lane_sums(half)}, .count = half * job.results});
    }
    std::copy_n(sums.data(), job.results * size, static_cast<std::byte*>(job.out));
  }

  const Array* x_;
  ArrayPtr packed_;
  LoopNest<2> nest_;
  int64_t terms_;
  int64_t term_stride_ = 0;
  int64_t block_ = 0;
  bool ordered_ = false;
  bool along_rows_ = false;
  bool across_ = false;
  void (*kernel_)(const simd::Reduction&) = nullptr;
};

void reduce_into(Array& out, Op op, const Array& x, int64_t axis) {
  const Reducer reducer(op, x, axis, out);
  const DType dtype = x.type().dtype;
  const int64_t blocks = reducer.blocks();
  const int64_t results = out.numel();
  const auto allocate_rows = [&](DType of) {
    Type type{.dtype = of, .extents = out.type().extents};
    type.extents.insert(type.extents.begin(), blocks);
    return Array::allocate(std::move(type));
  };
  if (op == Op::kSum) {
    blocked_sum(dtype, out.data(), results, blocks,
                [&](std::byte* sums, int64_t first, int64_t count) {
                  reducer.run(sums, nullptr, first, count);
                });
    return;
  }
  const bool wants_positions = op == Op::kArgMax || op == Op::kArgMin;
  if (blocks == 1 && !wants_positions) {
    reducer.run(out.data(), nullptr, 0, 1);
    return;
  }
  const ArrayPtr values = allocate_rows(dtype);
  if (blocks == 1) {
    reducer.run(values->data(), elements<int64_t>(out), 0, 1);
    return;
  }
  const ArrayPtr positions = wants_positions ? allocate_rows(int64) : nullptr;
  reducer.run(values->data(), positions ? elements<int64_t>(*positions) : nullptr, 0, blocks);
  reduce_into(out, op, *values, 0);
  if (!wants_positions) return;
  for (int64_t i = 0; i < results; ++i) {
    const int64_t block = elements<int64_t>(out)[i];
    elements<int64_t>(out)[i] =
        (block * reducer.block_length()) + elements<int64_t>(*positions)[(block * results) + i];
  }
}

}  // namespace

ArrayPtr reduce(Op op, Operands operands, const Attributes& attributes, Type result) {
  ArrayPtr out = Array::allocate(std::move(result));
  if (out->numel() != 0) reduce_into(*out, op, **operands[0], attributes[0]);
  return out;
}

}  // namespace dy2st::runtime::kernels
