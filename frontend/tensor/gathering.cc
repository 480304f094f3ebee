// Reads and combines elements by tensors of indices.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"
#include "frontend/tensor/subscript.h"

namespace dy2st {
namespace {

using detail::Integer;
using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::dims_of;
using ops::joined;
using ops::Op;
using ops::primitive;

Dims with_extent(Dims dims, int axis, const Dim& extent) {
  dims[axis] = extent;
  return dims;
}

/// `length`, and then extents of 1.
Dims upright(const Dim& length, int64_t rank) {
  Dims dims(rank, 1);
  dims[0] = length;
  return dims;
}

/// The axis along which `indices` index `x`.
int indexed_axis(const Call& call, const Tensor& x, const Tensor& indices, const Integer& axis) {
  if (indices.ndim() != x.ndim()) call.fail("the indices must have the rank of the tensor");
  return call.axis(axis, x.ndim());
}

/// What the last axis of some indices selects: rows of `x`, once its leading axes are merged.
struct Rows {
  Rows(const Call& call, const Tensor& x, const Tensor& indices, int64_t batch_axes) {
    if (indices.ndim() == 0) call.fail("the indices have rank 0");
    if (batch_axes < 0 || batch_axes >= indices.ndim()) {
      call.fail(absl::StrCat("batch_axes is ", batch_axes, ", but must be from 0 to ",
                             indices.ndim() - 1));
    }
    const int last = indices.ndim() - 1;
    const Dims extents = dims_of(x);
    Dims tuples = dims_of(indices);
    const int64_t depth = ops::on_host(tuples.back(), "the number of coordinates");
    tuples.pop_back();
    if (depth > x.ndim() - batch_axes) {
      call.fail(absl::StrCat("too many indices: ", batch_axes + depth, " for rank ", x.ndim()));
    }
    const Dims batch(extents.begin(), extents.begin() + batch_axes);
    const Dims given(tuples.begin(), tuples.begin() + batch_axes);
    call.require(ops::are_equal(batch, given), "the batch shapes ", batch, " and ", given,
                 " differ");
    row = Dims(extents.begin() + batch_axes + depth, extents.end());
    selected = joined(tuples, row);
    call.require_valid(selected);

    count = ops::count_of(batch);
    if (batch_axes > 0 || depth == 0) {
      Dims spread = batch;
      spread.resize(last + 1, 1);
      positions = ops::broadcast(ops::reshaped(ops::iota(count), spread), joined(tuples, {1}));
    }
    for (int i = 0; i < depth; ++i) {
      const int axis = static_cast<int>(batch_axes) + i;
      // A copy, which is faster to read twice than a strided view.
      Tensor coordinates = ops::checked_positions(
          call, depth == 1 ? indices : ops::sliced(indices, last, i, 1).copy(), axis,
          extents[axis]);
      if (axis == 0) {
        positions = std::move(coordinates);
      } else {
        positions *= extents[axis].operand();
        positions += coordinates;
      }
      count = count * extents[axis];
    }
    positions = ops::reshaped(positions, tuples);
  }

  Tensor of(const Tensor& x) const { return ops::reshaped(x, joined({count}, row)); }

  Dim count;
  Dims row;
  Tensor positions;
  Dims selected;
};

/// In the dtype of `x`, and of rank 0 or else the shape `selected`.
Tensor fit_updates(const Call& call, const Tensor& x, const Operand& updates,
                   const Dims& selected) {
  if (ops::category(ops::promote({&updates})) > ops::category(x.dtype())) {
    call.fail(
        absl::StrCat("the updates are of a kind that ", ops::text(x.dtype()), " cannot hold"));
  }
  call.require_broadcast(dims_of(updates), selected);
  return ops::Input(call, updates, x.dtype()).stretched(selected);
}

Op combiner(ScatterMode mode, DType dtype) {
  switch (mode) {
    case ScatterMode::kAdd:
      return dtype == bool_ ? Op::kMaximum : Op::kAdd;
    case ScatterMode::kMultiply:
      return dtype == bool_ ? Op::kMinimum : Op::kMultiply;
    case ScatterMode::kMax:
      return Op::kMaximum;
    case ScatterMode::kMin:
      return Op::kMinimum;
    default:
      return Op::kPut;
  }
}

/// Combines `updates[i]`, or the only update, into row `positions[i]` of `x`.
Tensor scatter_rows(const Tensor& x, const Tensor& positions, const Tensor& updates, Op op) {
  const ops::Attributes attributes = {0, static_cast<int64_t>(op)};
  if (x.ndim() == 1 && positions.ndim() == 1)
    return primitive(Op::kScatter, {x, positions, updates}, attributes);
  const Tensor column = ops::reshaped(positions, upright(ops::count_of(positions), x.ndim()));
  return primitive(Op::kScatter, {x, column, updates}, attributes);
}

/// Integers that name bins or segments, as int64. None is negative.
struct Labels {
  Labels(const Call& call, const Tensor& given, const char* name) {
    if (runtime::is_float(given.dtype()) || given.ndim() != 1) {
      call.fail(absl::StrCat("the ", name, " must be integers of rank 1"));
    }
    values = ops::cast(given, int64);
    const Dim lowest(primitive(Op::kMin, {values}, {0}));
    call.require(lowest >= 0, "the ", name, " include ", lowest, ", which is negative");
    highest = Dim(primitive(Op::kMax, {values}, {0}));
  }

  /// Combines the rows of `x`, or its only element, into `dims[0]` rows that start as `initial`.
  Tensor combine(Op op, const Scalar& initial, const Tensor& x, const Dims& dims) const {
    return scatter_rows(ops::broadcast(ops::constant(initial, x.dtype()), dims), values, x, op);
  }
  Tensor counts(const Dims& dims) const { return combine(Op::kAdd, 0, ops::constant(1), dims); }

  Tensor values;
  Dim highest;  // Negative if there are none.
};

class Segments {
 public:
  Segments(const Call& call, const Tensor& x, const Tensor& ids, const Integer& count)
      : ids_(call, ids, "ids"), dims_(dims_of(x)) {
    if (dims_.empty()) call.fail("the operand has rank 0");
    const Dim given = ops::dim_of(ids, 0);
    call.require(given == dims_[0], "there are ", given, " ids for ", dims_[0], " rows");
    dims_[0] = Dim(count.number());
    call.require_valid(dims_);
    call.require(ids_.highest < dims_[0], "id ", ids_.highest, " is out of range for ", dims_[0],
                 " segments");
  }

  Tensor sum(const Tensor& x) const { return ids_.combine(Op::kAdd, 0, summable(x), dims_); }
  Tensor product(const Tensor& x) const {
    return ids_.combine(Op::kMultiply, 1, summable(x), dims_);
  }

  /// Only an empty segment gives the finite limit; one of infinities gives those.
  Tensor extreme(Op op, const Tensor& x) const {
    const bool is_max = op == Op::kMaximum;
    if (x.dtype() == int64) return ids_.combine(op, is_max ? INT64_MIN : INT64_MAX, x, dims_);
    const double limit = is_max ? dtype_info(x.dtype()).min : dtype_info(x.dtype()).max;
    if (!runtime::is_float(x.dtype())) return ids_.combine(op, limit, x, dims_);
    const double infinity = limit * std::numeric_limits<double>::infinity();
    const Tensor has_rows =
        ids_.combine(Op::kPut, false, ops::constant(true, bool_), upright(dims_[0], x.ndim()));
    return where(has_rows, ids_.combine(op, infinity, x, dims_), limit);
  }

  /// Broadcasts against the results.
  Tensor sizes() const { return ids_.counts(upright(dims_[0], std::ssize(dims_))); }

 private:
  static Tensor summable(const Tensor& x) { return ops::cast(x, result_type(x.dtype(), int64)); }

  Labels ids_;
  Dims dims_;
};

Dims bins_for(const Call& call, const Labels& labels, const Integer& min_length) {
  const Dim least(min_length.number());
  call.require(least >= 0, "min_length is ", least, ", which is negative");
  Dims bins = {ops::larger(ops::smaller(labels.highest, INT64_MAX - 1) + 1, least)};
  call.require_valid(bins);
  return bins;
}

}  // namespace

Tensor take_along_axis(const Tensor& x, const Tensor& indices, Integer axis) {
  const Call call("take_along_axis", x, indices);
  const int along = indexed_axis(call, x, indices, axis);
  const Dim extent = ops::dim_of(x, along);
  const Dims result = call.common_dims(with_extent(dims_of(x), along, ops::dim_of(indices, along)),
                                       dims_of(indices));
  call.require_valid(result);
  const Dims stretched = with_extent(result, along, extent);
  call.require_valid(stretched);
  const Tensor positions = ops::checked_indices(call, indices, along, extent);
  return primitive(Op::kTakeAlong, {ops::broadcast(x, stretched), positions}, {along});
}

Tensor gather_nd(const Tensor& x, const Tensor& indices, Integer batch_axes) {
  const Rows rows(Call("gather_nd", x, indices), x, indices, batch_axes.value());
  return ops::gathered(rows.of(x), rows.positions);
}

Tensor scatter(const Tensor& x, const Tensor& indices, const Operand& updates, Integer axis,
               ScatterMode mode) {
  const Call call("scatter", x, indices, updates);
  const int along = indexed_axis(call, x, indices, axis);
  const Dims selected = with_extent(dims_of(x), along, ops::dim_of(indices, along));
  call.require_broadcast(dims_of(indices), selected);
  call.require_valid(selected);
  const Tensor values = fit_updates(call, x, updates, selected);
  const Tensor positions = ops::checked_indices(call, indices, along, ops::dim_of(x, along));
  return primitive(Op::kScatter, {x, positions, values},
                   {along, static_cast<int64_t>(combiner(mode, x.dtype()))});
}

Tensor scatter_nd(const Tensor& x, const Tensor& indices, const Operand& updates,
                  ScatterMode mode) {
  const Call call("scatter_nd", x, indices, updates);
  const Rows rows(call, x, indices, 0);
  Tensor values = fit_updates(call, x, updates, rows.selected);
  if (values.ndim() > 0) {
    values = ops::reshaped(values, joined({ops::count_of(rows.positions)}, rows.row));
  }
  return ops::reshaped(scatter_rows(rows.of(x), rows.positions, values, combiner(mode, x.dtype())),
                       dims_of(x));
}

Tensor segment_sum(const Tensor& x, const Tensor& ids, Integer count) {
  return Segments(Call("segment_sum", x, ids), x, ids, count).sum(x);
}

Tensor segment_prod(const Tensor& x, const Tensor& ids, Integer count) {
  return Segments(Call("segment_prod", x, ids), x, ids, count).product(x);
}

Tensor segment_mean(const Tensor& x, const Tensor& ids, Integer count) {
  const Segments segments(Call("segment_mean", x, ids), x, ids, count);
  return ops::in_float(
      x, [&](const Tensor& values) { return segments.sum(values) / segments.sizes(); });
}

Tensor segment_max(const Tensor& x, const Tensor& ids, Integer count) {
  return Segments(Call("segment_max", x, ids), x, ids, count).extreme(Op::kMaximum, x);
}

Tensor segment_min(const Tensor& x, const Tensor& ids, Integer count) {
  return Segments(Call("segment_min", x, ids), x, ids, count).extreme(Op::kMinimum, x);
}

Tensor bincount(const Tensor& x, Integer min_length) {
  const Call call("bincount", x);
  const Labels labels(call, x, "elements");
  return labels.counts(bins_for(call, labels, min_length));
}

Tensor bincount(const Tensor& x, const Tensor& weights, Integer min_length) {
  const Call call("bincount", x, weights);
  const Labels labels(call, x, "elements");
  call.require(ops::are_equal(dims_of(x), dims_of(weights)), "there must be one weight an element");
  return labels.combine(Op::kAdd, 0, ops::cast(weights, float64),
                        bins_for(call, labels, min_length));
}

Tensor one_hot(const Tensor& indices, Integer depth, DType dtype) {
  const Call call("one_hot", indices);
  const Dim classes(depth.number());
  const Dims dims = joined(dims_of(indices), {classes});
  call.require_valid(dims);
  const Tensor positions = ops::checked_positions(call, indices, indices.ndim(), classes);
  const Tensor starts = ops::iota(ops::count_of(indices)) * classes.operand();
  const Tensor blank = ops::broadcast(ops::constant(0, dtype), {ops::count_of(dims)});
  return ops::reshaped(
      primitive(Op::kPut, {blank, starts + ops::flattened(positions), ops::constant(1, dtype)},
                {0}),
      dims);
}

}  // namespace dy2st
