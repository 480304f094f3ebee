#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string_view>

#include "dy2st/ops.h"
#include "dy2st/ragged.h"
#include "frontend/ragged/levels.h"
#include "frontend/ragged/partition.h"
#include "frontend/tensor/operands.h"

namespace dy2st {
namespace ops {
namespace {

struct Reduction {
  std::string_view name;
  Op op;  // As kReduceSegments takes it.
  DType (*dtype)(DType operand);
  bool is_mean = false;
};

DType same(DType dtype) { return dtype; }
DType truth(DType /*dtype*/) { return bool_; }
DType for_totals(DType dtype) { return result_type(dtype, int64); }

constexpr Reduction kSum{"sum", Op::kSum, for_totals};
constexpr Reduction kProd{"prod", Op::kMultiply, for_totals};
constexpr Reduction kMean{"mean", Op::kSum, floating, true};
constexpr Reduction kMin{"min", Op::kMin, same};
constexpr Reduction kMax{"max", Op::kMax, same};
constexpr Reduction kAny{"any", Op::kMax, truth};
constexpr Reduction kAll{"all", Op::kMin, truth};

Tensor reduce_segments(Op op, const Tensor& values, const Tensor& splits) {
  return Sizes({static_cast<int64_t>(op), row_count(splits)})
      .apply(Op::kReduceSegments, {values, splits});
}

Tensor with_axis(const Tensor& x, int axis) {
  Dims dims = dims_of(x);
  dims.insert(dims.begin() + axis, 1);
  return reshaped(x, dims);
}

/// One call of a reduction. Its operand is already cast.
class Reducer {
 public:
  explicit Reducer(const Reduction& reduction) : reduction_(&reduction), call_(reduction.name) {}

  const Call& call() const { return call_; }

  Tensor along_dense(const Tensor& values, int axis) const {
    const Op op = reduction_->op;
    const Dim extent = dim_of(values, axis);
    if (op == Op::kMultiply) return as_one_row(values, axis);
    Tensor reduced = primitive(op, {values}, {axis});
    if (reduction_->is_mean) return reduced / extent.operand();
    const Fact is_empty = extent == 0;
    if (op == Op::kSum || !runtime::is_float(values.dtype()) || is_empty.is(false)) return reduced;
    const double highest = dtype_info(values.dtype()).max;
    return where(Operand(is_empty.number()), op == Op::kMin ? highest : -highest, reduced);
  }

  RaggedTensor along(const RaggedTensor& x, int axis, bool keepdims) const {
    if (x.ragged_rank() == 0) {
      const Tensor reduced = along_dense(values_in(x), axis);
      return keepdims ? with_axis(reduced, axis) : reduced;
    }
    const Tensor& splits = splits_in(x).front();
    if (axis == 0) {
      const RaggedTensor one_row = merge(x, broadcast(constant(0, int64), {row_count(splits)}), 1);
      return keepdims ? one_row : inner(one_row);
    }
    const RaggedTensor items = inner(x);
    if (axis > 1) return wrapped(splits, along(items, axis - 1, keepdims));
    if (items.ragged_rank() == 0) {
      const Tensor reduced = along_rows(values_in(x), splits);
      return keepdims ? with_axis(reduced, 1) : reduced;
    }
    const Dim rows = row_count(splits);
    const RaggedTensor merged = merge(items, row_ids(splits, row_count(items)), rows);
    return keepdims ? wrapped(uniform_splits(rows, 1), merged) : merged;
  }

 private:
  Tensor along_rows(const Tensor& values, const Tensor& splits) const {
    Dims dims = dims_of(values);
    dims[0] = row_count(splits);
    call_.require_valid(dims);
    Tensor reduced = reduce_segments(reduction_->op, values, splits);
    if (!reduction_->is_mean) return reduced;
    std::fill(dims.begin() + 1, dims.end(), 1);
    return reduced / reshaped(cast(lengths_of(splits), values.dtype()), dims);
  }

  Tensor as_one_row(const Tensor& values, int axis) const {
    Extents order(values.ndim());
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin(), order.begin() + axis, order.begin() + axis + 1);
    const Tensor reduced =
        along_rows(permuted(values, order), uniform_splits(1, dim_of(values, axis)));
    const Dims dims = dims_of(reduced);
    return reshaped(reduced, {dims.begin() + 1, dims.end()});
  }

  /// Row `i` of the result combines the rows of `x` whose target is `i`, in their order, and is as
  /// long as the longest of them.
  RaggedTensor merge(const RaggedTensor& x, const Tensor& targets, const Dim& rows) const {
    const Tensor order = argsort(targets);
    const Tensor groups = splits_of_ids(gathered(targets, order), rows);
    if (x.ragged_rank() == 0) return along_rows(gathered(values_in(x), order), groups);
    const Tensor& splits = splits_in(x).front();
    const Tensor longest = reduce_segments(Op::kMax, gathered(lengths_of(splits), order), groups);
    const Tensor merged = splits_of_lengths(call_, maximum(longest, 0));
    const RaggedTensor items = inner(x);
    const Tensor item_targets =
        count_along_rows(gathered(merged, targets), splits, row_count(items));
    return wrapped(merged, merge(items, item_targets, item_count(merged)));
  }

  const Reduction* reduction_;
  Call call_;
};

/// The dtype in which to reduce, so that a 16-bit mean is rounded once.
DType working_dtype(const Reduction& reduction, DType operand) {
  const DType dtype = reduction.dtype(operand);
  return reduction.is_mean ? runtime::widened(dtype) : dtype;
}

RaggedTensor over_all(const Reduction& reduction, const RaggedTensor& x) {
  const Tensor values = flattened(cast(values_in(x), working_dtype(reduction, x.dtype())));
  return cast(Reducer(reduction).along_dense(values, 0), reduction.dtype(x.dtype()));
}

RaggedTensor along(const Reduction& reduction, const RaggedTensor& x, const Axes& axis,
                   bool keepdims) {
  const Reducer reducer(reduction);
  reducer.call().require(axis.values().size() == 1,
                         "a ragged tensor is reduced along one axis at a time");
  const int position = reducer.call().axis(axis.values()[0], x.ndim());
  // The sum of a partition's rows widens as it goes.
  const bool widens =
      &reduction == &kSum && x.dtype() == int32 && position > 0 && position == x.ragged_rank();
  return reducer
      .along(widens ? x : x.astype(working_dtype(reduction, x.dtype())), position, keepdims)
      .astype(reduction.dtype(x.dtype()));
}

}  // namespace
}  // namespace ops

RaggedTensor sum(const RaggedTensor& x) { return ops::over_all(ops::kSum, x); }
RaggedTensor sum(const RaggedTensor& x, const Axes& axis, bool keepdims) {
  return ops::along(ops::kSum, x, axis, keepdims);
}

RaggedTensor prod(const RaggedTensor& x) { return ops::over_all(ops::kProd, x); }
RaggedTensor prod(const RaggedTensor& x, const Axes& axis, bool keepdims) {
  return ops::along(ops::kProd, x, axis, keepdims);
}

RaggedTensor mean(const RaggedTensor& x) { return ops::over_all(ops::kMean, x); }
RaggedTensor mean(const RaggedTensor& x, const Axes& axis, bool keepdims) {
  return ops::along(ops::kMean, x, axis, keepdims);
}

RaggedTensor min(const RaggedTensor& x) { return ops::over_all(ops::kMin, x); }
RaggedTensor min(const RaggedTensor& x, const Axes& axis, bool keepdims) {
  return ops::along(ops::kMin, x, axis, keepdims);
}

RaggedTensor max(const RaggedTensor& x) { return ops::over_all(ops::kMax, x); }
RaggedTensor max(const RaggedTensor& x, const Axes& axis, bool keepdims) {
  return ops::along(ops::kMax, x, axis, keepdims);
}

RaggedTensor any(const RaggedTensor& x) { return ops::over_all(ops::kAny, x); }
RaggedTensor any(const RaggedTensor& x, const Axes& axis, bool keepdims) {
  return ops::along(ops::kAny, x, axis, keepdims);
}

RaggedTensor all(const RaggedTensor& x) { return ops::over_all(ops::kAll, x); }
RaggedTensor all(const RaggedTensor& x, const Axes& axis, bool keepdims) {
  return ops::along(ops::kAll, x, axis, keepdims);
}

}  // namespace dy2st
