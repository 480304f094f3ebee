#include <cstddef>
#include <cstdint>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::Op;

/// The checked extents of a padded tensor.
struct Padding {
  Padding(const Call& call, const Tensor& x, const Shape& front, const Shape& back)
      : before(ops::dims_of(front)), inside(ops::dims_of(x)), after(ops::dims_of(back)) {
    call.require(before.size() == inside.size() && after.size() == inside.size(), "the widths ",
                 before, " and ", after, " must each have one entry for each axis");
    constexpr int64_t kWidest = INT64_MAX / 4;  // So that no sum wraps.
    ops::Fact is_natural = true;
    ops::Fact fits = true;
    for (size_t axis = 0; axis < inside.size(); ++axis) {
      is_natural = is_natural & (before[axis] >= 0) & (after[axis] >= 0);
      fits = fits & (before[axis] <= kWidest) & (after[axis] <= kWidest);
      result.push_back(before[axis] + inside[axis] + after[axis]);
    }
    call.require(is_natural, "the widths ", before, " and ", after, " cannot be negative");
    call.require(fits, "the widths ", before, " and ", after, " are too large");
    call.require_valid(result);
  }

  Dims before;
  Dims inside;
  Dims after;
  Dims result;
};

/// Where each of `places`, which count from the first entry of `extent`, reads.
Tensor sources_of(const Tensor& places, const Dim& extent, PadMode mode) {
  if (mode == PadMode::kEdge) return clip(places, 0, (extent - 1).operand());
  // A mirrored axis turns around at half of `turn`.
  const Dim turn = extent + extent - (mode == PadMode::kReflect ? 2 : 1);
  const Dim period = mode == PadMode::kWrap ? extent : mode == PadMode::kReflect ? turn : turn + 1;
  Tensor phases = ops::primitive(Op::kFloorMod, {places, ops::constant(ops::larger(period, 1))});
  return mode == PadMode::kWrap ? phases : minimum(phases, turn.operand() - phases);
}

/// A margin that is narrower than the axis, and so a view of `x`.
Tensor margin(const Tensor& x, int axis, PadMode mode, bool is_before, const Dim& width) {
  const Dim extent = ops::dim_of(x, axis);
  if (mode == PadMode::kWrap) return ops::sliced(x, axis, is_before ? extent - width : 0, width);
  if (mode == PadMode::kEdge) {
    Dims dims = ops::dims_of(x);
    dims[axis] = width;
    return ops::broadcast(ops::sliced(x, axis, is_before ? 0 : extent - 1, 1), dims);
  }
  const int skipped = mode == PadMode::kReflect ? 1 : 0;
  const Dim first = is_before ? ops::larger(width - 1 + skipped, 0) : extent - 1 - skipped;
  return ops::sliced(x, axis, first, width, -1);
}

Tensor pad_axis(const Tensor& x, int axis, const Padding& padding, PadMode mode) {
  const Dim& before = padding.before[axis];
  const Dim& after = padding.after[axis];
  const Dim& extent = padding.inside[axis];
  if (((before < extent) & (after < extent)).is(true)) {
    return ops::primitive(
        Op::kConcat, {margin(x, axis, mode, true, before), x, margin(x, axis, mode, false, after)},
        {axis});
  }
  const Tensor places = ops::iota(padding.result[axis]) - before.operand();
  return ops::gathered(x, sources_of(places, extent, mode), axis);
}

}  // namespace

Tensor pad(const Tensor& x, const Shape& before, const Shape& after, const Operand& value) {
  const Call call("pad", x);
  const Padding padding(call, x, before, after);
  Tensor fill;
  if (const Tensor* given = value.tensor()) {
    call.require(ops::count_of(*given) == 1, "the value ", *given,
                 " does not have exactly one element");
    fill = ops::cast(ops::reshaped(*given, {}), x.dtype());
  } else {
    fill = ops::from_number(call, value.scalar(), x.dtype());
  }
  if (ops::has_dims(x, padding.result)) return x;
  ops::Sizes window;
  for (size_t axis = 0; axis < padding.inside.size(); ++axis) {
    window.add(padding.before[axis]);
    window.add(1);
    window.add(padding.inside[axis]);
  }
  return window.apply(Op::kUpdate, {ops::broadcast(fill, padding.result), x});
}

Tensor pad(const Tensor& x, const Shape& before, const Shape& after, PadMode mode) {
  const Call call("pad", x);
  call.require(mode <= PadMode::kWrap, "there is no such mode");
  const Padding padding(call, x, before, after);
  for (int axis = 0; axis < x.ndim(); ++axis) {
    call.require((padding.inside[axis] > 0) | (padding.result[axis] == 0), "axis ", axis,
                 " is empty, so only a value can pad it");
  }
  Tensor result = x;
  for (int axis = x.ndim(); axis-- > 0;) {
    if (padding.before[axis].is(0) && padding.after[axis].is(0)) continue;
    result = pad_axis(result, axis, padding, mode);
  }
  return result;
}

}  // namespace dy2st
