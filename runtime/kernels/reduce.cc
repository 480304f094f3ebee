// Cuts reductions into blocks, which threads share, and combines the blocks' results.
#include <algorithm>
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
    const bool ordered = op == Op::kSum && is_float(x.type().dtype);
    along_rows_ = ordered || terms_adjacent == results_adjacent ? is_last : terms_adjacent;
    if (!x.is_contiguous() && !(along_rows_ ? terms_adjacent : results_adjacent)) {
      packed_ = copy(x);
      x_ = packed_.get();
      nest_ = walk(*x_, axis, result);
    }
    term_stride_ = x_->strides()[axis];
    const simd::ReductionKernels kernels = simd::kernel_set().reduction(op, x.type().dtype);
    kernel_ = along_rows_ ? kernels.along_rows : kernels.down_columns;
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
          kernel_({.out = values + ((row_start + at[0]) * element_size(*x_)),
                   .positions = positions == nullptr ? nullptr : positions + row_start + at[0],
                   .in = address(*x_, terms_ == 0 ? 0 : at[1] + (first_term * term_stride_)),
                   .results = length,
                   .terms = std::min(block_, terms_ - first_term),
                   .stride = along_rows_ ? nest_.row().strides[1] : term_stride_});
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

  const Array* x_;
  ArrayPtr packed_;
  LoopNest<2> nest_;
  int64_t terms_;
  int64_t term_stride_ = 0;
  int64_t block_ = 0;
  bool along_rows_ = false;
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
