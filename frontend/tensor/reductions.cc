#include <cstdint>
#include <string_view>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using detail::Integer;
using ops::Call;
using ops::Op;

/// Reduces a valid axis, and drops it.
using Reducer = Tensor (*)(const Call& call, const Tensor& x, int axis);

Tensor reduce(Op op, const Tensor& x, int axis) { return ops::primitive(op, {x}, {axis}); }

/// Gives `reduced` back the axis that was dropped from `x`.
Tensor keep_axis(const Tensor& reduced, const Tensor& x, int axis) {
  ops::Dims dims = ops::dims_of(x);
  dims[axis] = 1;
  return ops::reshaped(reduced, dims);
}

Tensor reduce_sum(const Call& /*call*/, const Tensor& x, int axis) {
  if (runtime::is_float(x.dtype())) return reduce(Op::kSum, x, axis);
  return reduce(Op::kSum, ops::cast(x, int64), axis);
}

Tensor reduce_mean(const Call& /*call*/, const Tensor& x, int axis) {
  return reduce(Op::kSum, ops::cast(x, ops::floating(x.dtype())), axis) /
         ops::dim_of(x, axis).operand();
}

template <Op kOp>
Tensor reduce_extreme(const Call& call, const Tensor& x, int axis) {
  call.require(ops::dim_of(x, axis) != 0, "there are no elements to choose from");
  return reduce(kOp, x, axis);
}

template <Op kOp>
Tensor reduce_truth(const Call& /*call*/, const Tensor& x, int axis) {
  return reduce(kOp, ops::cast(x, bool_), axis);
}

Tensor reduce_logsumexp(const Call& /*call*/, const Tensor& x, int axis) {
  const Tensor values = ops::cast(x, ops::floating(x.dtype()));
  const Tensor peak = reduce(Op::kMax, values, axis);
  // Subtracting an infinite peak would give NaN.
  const Tensor shift = where(isfinite(peak), peak, 0);
  return log(reduce(Op::kSum, exp(values - keep_axis(shift, x, axis)), axis)) + shift;
}

Tensor over_all(std::string_view name, Reducer reducer, const Tensor& x) {
  return reducer(Call(name, x), ops::flattened(x), 0);
}

Tensor along(std::string_view name, Reducer reducer, const Tensor& x, Integer axis, bool keepdims) {
  const Call call(name, x);
  const int position = call.axis(axis, x.ndim());
  if (!keepdims) return reducer(call, x, position);
  return keep_axis(reducer(call, x, position), x, position);
}

}  // namespace

Tensor sum(const Tensor& x) { return over_all("sum", reduce_sum, x); }
Tensor sum(const Tensor& x, const Axes& axes, bool keepdims) {
  return along("sum", reduce_sum, x, axes.values()[0], keepdims);
}

Tensor mean(const Tensor& x) { return over_all("mean", reduce_mean, x); }
Tensor mean(const Tensor& x, const Axes& axes, bool keepdims) {
  return along("mean", reduce_mean, x, axes.values()[0], keepdims);
}

Tensor max(const Tensor& x) { return over_all("max", reduce_extreme<Op::kMax>, x); }
Tensor max(const Tensor& x, const Axes& axes, bool keepdims) {
  return along("max", reduce_extreme<Op::kMax>, x, axes.values()[0], keepdims);
}

Tensor min(const Tensor& x) { return over_all("min", reduce_extreme<Op::kMin>, x); }
Tensor min(const Tensor& x, const Axes& axes, bool keepdims) {
  return along("min", reduce_extreme<Op::kMin>, x, axes.values()[0], keepdims);
}

Tensor argmax(const Tensor& x) { return over_all("argmax", reduce_extreme<Op::kArgMax>, x); }
Tensor argmax(const Tensor& x, Integer axis, bool keepdims) {
  return along("argmax", reduce_extreme<Op::kArgMax>, x, axis, keepdims);
}

Tensor argmin(const Tensor& x) { return over_all("argmin", reduce_extreme<Op::kArgMin>, x); }
Tensor argmin(const Tensor& x, Integer axis, bool keepdims) {
  return along("argmin", reduce_extreme<Op::kArgMin>, x, axis, keepdims);
}

Tensor any(const Tensor& x) { return over_all("any", reduce_truth<Op::kMax>, x); }
Tensor any(const Tensor& x, const Axes& axes, bool keepdims) {
  return along("any", reduce_truth<Op::kMax>, x, axes.values()[0], keepdims);
}

Tensor all(const Tensor& x) { return over_all("all", reduce_truth<Op::kMin>, x); }
Tensor all(const Tensor& x, const Axes& axes, bool keepdims) {
  return along("all", reduce_truth<Op::kMin>, x, axes.values()[0], keepdims);
}

Tensor logsumexp(const Tensor& x) { return over_all("logsumexp", reduce_logsumexp, x); }
Tensor logsumexp(const Tensor& x, const Axes& axes, bool keepdims) {
  return along("logsumexp", reduce_logsumexp, x, axes.values()[0], keepdims);
}

Tensor softmax(const Tensor& x, Integer axis) {
  const int position = Call("softmax", x).axis(axis, x.ndim());
  const Tensor values = ops::cast(x, ops::floating(x.dtype()));
  const Tensor weights = exp(values - keep_axis(reduce(Op::kMax, values, position), x, position));
  return weights / keep_axis(reduce(Op::kSum, weights, position), x, position);
}

}  // namespace dy2st
