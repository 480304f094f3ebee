// Ops that reverse, rotate or repeat the entries along an axis.
#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using detail::Integer;
using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::dims_of;
using ops::Op;

Tensor reversed(const Tensor& x, const ops::Extents& axes) {
  if (axes.empty()) return x;
  ops::Sizes ranges;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const Dim extent = ops::dim_of(x, axis);
    const bool turns = std::ranges::find(axes, axis) != axes.end();
    ranges.add(turns ? ops::larger(extent - 1, 0) : 0);
    ranges.add(turns ? -1 : 1);
    ranges.add(extent);
  }
  return ranges.apply(Op::kSlice, {x});
}

/// With the shape `dims`.
Tensor rotated(const Tensor& x, const Dim& shift, int axis, const Dims& dims) {
  const Dim extent = ops::dim_of(x, axis);
  const Dim period = ops::larger(extent, 1);
  const Dim rest = shift - (shift / period * period);
  const Dim moved = ops::pick(rest < 0, rest + period, rest);
  if (moved.is(0)) return ops::reshaped(x, dims);
  const Dim stay = extent - moved;
  const Tensor joined = ops::primitive(
      Op::kConcat, {ops::sliced(x, axis, stay, moved), ops::sliced(x, axis, 0, stay)}, {axis});
  return ops::reshaped(joined, dims);
}

void require_count(const Call& call, const Dim& count) {
  call.require(count >= 0, "the number of repeats, ", count, ", is negative");
}

Tensor repeat_all(const Call& call, const Tensor& x, const Dim& count, int axis) {
  require_count(call, count);
  Dims stretched = dims_of(x);
  Dims result = stretched;
  result[axis] = call.product(result[axis], count);
  call.require_valid(result);
  if (count.is(1)) return x;
  // With nothing to repeat, any count is valid, but not as an extent.
  const Dim copies = ops::smaller(count, result[axis]);
  stretched.insert(stretched.begin() + axis + 1, 1);
  const Tensor single = ops::reshaped(x, stretched);
  stretched[axis + 1] = copies;
  return ops::reshaped(ops::broadcast(single, stretched), result);
}

Tensor repeat_each(const Call& call, const Tensor& x, const Tensor& repeats, int axis) {
  Dims dims = dims_of(x);
  const Dim given = ops::dim_of(repeats, 0);
  call.require((given == 1) | (given == dims[axis]), "there are ", given, " counts for ",
               dims[axis], " entries");
  const Tensor counts = ops::broadcast(ops::cast(repeats, int64), {dims[axis]});
  require_count(call, Dim(ops::reduce_all(Op::kMin, counts)));
  // So that their sum cannot wrap.
  call.product(dims[axis], ops::larger(Dim(ops::reduce_all(Op::kMax, counts)), 0));
  dims[axis] = Dim(ops::reduce_all(Op::kSum, counts));
  call.require_valid(dims);
  // An entry's source is the number of those whose last copy comes before it.
  const Tensor last_copies = ops::primitive(Op::kCumulativeSum, {counts}, {0}) - 1;
  const Tensor sources =
      ops::primitive(Op::kSearchSorted, {last_copies, ops::iota(dims[axis])}, {0});
  return ops::gathered(x, sources, axis);
}

Tensor repeated(const Call& call, const Tensor& x, const Operand& repeats, int axis) {
  const Tensor* counts = repeats.tensor();
  call.require(runtime::is_integer(counts != nullptr ? counts->dtype() : repeats.scalar().dtype()),
               "the repeats must be integers");
  if (counts == nullptr) {
    return repeat_all(call, x, Dim(Integer(repeats.scalar().number()).number()), axis);
  }
  call.require(counts->ndim() <= 1, "the repeats must have rank 0 or 1");
  if (counts->ndim() == 1) return repeat_each(call, x, *counts, axis);
  return repeat_all(call, x, Dim(ops::cast(*counts, int64)), axis);
}

}  // namespace

Tensor flip(const Tensor& x) { return reversed(x, ops::first_axes(x.ndim())); }
Tensor flip(const Tensor& x, const Axes& axes) {
  return reversed(x, Call("flip", x).axes(axes, x.ndim()));
}

Tensor roll(const Tensor& x, Integer shift) {
  return rotated(ops::flattened(x), Dim(shift.number()), 0, dims_of(x));
}
Tensor roll(const Tensor& x, Integer shift, Integer axis) {
  return rotated(x, Dim(shift.number()), Call("roll", x).axis(axis, x.ndim()), dims_of(x));
}

Tensor repeat(const Tensor& x, const Operand& repeats) {
  return repeated(Call("repeat", x, repeats), ops::flattened(x), repeats, 0);
}
Tensor repeat(const Tensor& x, const Operand& repeats, Integer axis) {
  const Call call("repeat", x, repeats);
  return repeated(call, x, repeats, call.axis(axis, x.ndim()));
}

Tensor tile(const Tensor& x, const Shape& repetitions) {
  const Call call("tile", x);
  Dims counts = dims_of(repetitions);
  Dims dims = dims_of(x);
  const size_t rank = std::max(counts.size(), dims.size());
  counts.insert(counts.begin(), rank - counts.size(), 1);
  dims.insert(dims.begin(), rank - dims.size(), 1);
  Dims single;
  Dims stretched;
  for (size_t axis = 0; axis < rank; ++axis) {
    const Dim extent = dims[axis];
    require_count(call, counts[axis]);
    dims[axis] = call.product(extent, counts[axis]);
    if (!counts[axis].is(1)) {
      single.emplace_back(1);
      stretched.push_back(ops::smaller(counts[axis], dims[axis]));
    }
    single.push_back(extent);
    stretched.push_back(extent);
  }
  call.require_valid(dims);
  return ops::reshaped(ops::broadcast(ops::reshaped(x, single), stretched), dims);
}

}  // namespace dy2st
