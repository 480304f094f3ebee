// Totals and extremes.
#include <cstdint>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"
#include "frontend/tensor/reduced_axes.h"
#include "runtime/kernels/count.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::cast;
using ops::Op;
using ops::ReducedAxes;
using ops::reduction;

/// The reduction `op` of `x` as `dtype`, without a converted copy of all of it.
Tensor reduce_as(DType dtype, Op op, const ReducedAxes& axes, const Tensor& x) {
  if (x.dtype() == dtype) return axes.reduce(op, x);
  return axes.in_tiles(x, [&](const Tensor& tile) { return axes.reduce(op, cast(tile, dtype)); });
}

/// The narrowest dtype to sum in. A sum of integers is the same in any that holds it, so this may
/// depend on whether the extents are known.
DType dtype_for_sum(const ReducedAxes& axes, const Tensor& x) {
  constexpr int64_t kMostBytes = INT32_MAX / UINT8_MAX;
  if (runtime::is_float(x.dtype())) return runtime::widened(x.dtype());
  if (x.dtype() >= int32) return int64;
  const ops::Dim terms = axes.terms(x);
  return terms.known() && terms.value() <= kMostBytes ? int32 : int64;
}

Tensor count_eagerly(const Tensor& flags) {
  return ops::constant(runtime::kernels::count_true(*trace::host_array(flags.handle(), "")), int64);
}

template <Op kOp>
Tensor total(const Call& /*call*/, const ReducedAxes& axes, const Tensor& x) {
  if (kOp == Op::kSum && x.dtype() == bool_ && x.ndim() == 1 && !detail::recording)
    return count_eagerly(x);
  const DType dtype = result_type(x.dtype(), int64);
  const DType computed = kOp == Op::kSum ? dtype_for_sum(axes, x) : runtime::widened(dtype);
  if (computed == dtype) return reduce_as(dtype, kOp, axes, x);
  return cast(reduce_as(computed, kOp, axes, x), dtype);
}

Tensor count(const Call& call, const ReducedAxes& axes, const Tensor& x) {
  return total<Op::kSum>(call, axes, cast(x, bool_));
}

Tensor average(const Call& /*call*/, const ReducedAxes& axes, const Tensor& x) {
  // A sum of int64 may wrap.
  const DType summed = x.dtype() == int64 ? float64 : dtype_for_sum(axes, x);
  return cast(reduce_as(summed, Op::kSum, axes, x) / axes.terms(x).operand(),
              ops::floating(x.dtype()));
}

template <Op kOp>
Tensor extreme(const Call& call, const ReducedAxes& axes, const Tensor& x) {
  ops::require_terms(call, axes, x);
  return axes.reduce(kOp, x);
}

template <Op kOp>
Tensor truth(const Call& /*call*/, const ReducedAxes& axes, const Tensor& x) {
  return axes.reduce(kOp, cast(x, bool_));
}

}  // namespace

Tensor sum(const Tensor& x) { return reduction("sum", total<Op::kSum>, x); }
Tensor sum(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduction("sum", total<Op::kSum>, x, axes, keepdims);
}

Tensor prod(const Tensor& x) { return reduction("prod", total<Op::kProduct>, x); }
Tensor prod(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduction("prod", total<Op::kProduct>, x, axes, keepdims);
}

Tensor count_nonzero(const Tensor& x) {
  if (!detail::recording) return count_eagerly(cast(x, bool_));
  return reduction("count_nonzero", count, x);
}
Tensor count_nonzero(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduction("count_nonzero", count, x, axes, keepdims);
}

Tensor mean(const Tensor& x) { return reduction("mean", average, x); }
Tensor mean(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduction("mean", average, x, axes, keepdims);
}

Tensor max(const Tensor& x) { return reduction("max", extreme<Op::kMax>, x); }
Tensor max(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduction("max", extreme<Op::kMax>, x, axes, keepdims);
}

Tensor min(const Tensor& x) { return reduction("min", extreme<Op::kMin>, x); }
Tensor min(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduction("min", extreme<Op::kMin>, x, axes, keepdims);
}

Tensor any(const Tensor& x) { return reduction("any", truth<Op::kMax>, x); }
Tensor any(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduction("any", truth<Op::kMax>, x, axes, keepdims);
}

Tensor all(const Tensor& x) { return reduction("all", truth<Op::kMin>, x); }
Tensor all(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduction("all", truth<Op::kMin>, x, axes, keepdims);
}

Tensor argmax(const Tensor& x) { return reduction("argmax", extreme<Op::kArgMax>, x); }
Tensor argmax(const Tensor& x, detail::Integer axis, bool keepdims) {
  return reduction("argmax", extreme<Op::kArgMax>, x, {axis}, keepdims);
}

Tensor argmin(const Tensor& x) { return reduction("argmin", extreme<Op::kArgMin>, x); }
Tensor argmin(const Tensor& x, detail::Integer axis, bool keepdims) {
  return reduction("argmin", extreme<Op::kArgMin>, x, {axis}, keepdims);
}

}  // namespace dy2st
