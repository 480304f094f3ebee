// Rows, slices, gathers and masks.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

#include "dy2st/ops.h"
#include "dy2st/ragged.h"
#include "frontend/ragged/levels.h"
#include "frontend/ragged/partition.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/subscript.h"

namespace dy2st {
namespace ops {
namespace {

using Indices = std::span<const Index>;

Tensor read_dense(const Call& call, const Tensor& x, Indices indices) {
  return Subscript(call, dims_of(x), indices).read(x);
}

bool is_whole(const Slice& slice) { return !slice.start() && !slice.stop() && slice.step() == 1; }

/// Whether it picks one entry, and so takes its axis away.
bool is_single(const Index& index) {
  const Tensor* tensor = index.tensor();
  return index.integer() != nullptr ||
         (tensor != nullptr && tensor->ndim() == 0 && tensor->dtype() != bool_);
}

void require_dense_axis(const Call& call, bool is_dense, int axis) {
  call.require(is_dense, "axis ", axis,
               " is ragged, so it can be sliced but has no fixed column to take");
}

RaggedTensor take_rows(const Call& call, const RaggedTensor& x, const RaggedTensor& indices) {
  const Tensor positions =
      checked_positions(call, values_in(indices), 0, checked_row_count(call, x));
  if (x.ragged_rank() == 0) return partitioned(splits_in(indices), take(values_in(x), positions));
  if (positions.ndim() == 0) return x[positions];
  // The axes in front of a ragged one need partitions too.
  const RaggedTensor flat =
      deepened(partitioned(splits_in(indices), positions), indices.ndim() - 1);
  return partitioned(splits_in(flat), gathered_rows(call, x, values_in(flat)));
}

RaggedTensor masked(const Call& call, const RaggedTensor& x, const RaggedTensor& mask) {
  const int axis = mask.ndim() - 1;
  call.require(axis >= 0 && axis < x.ndim(), "a mask of rank ", mask.ndim(), " does not fit rank ",
               x.ndim());
  const RaggedTensor data = deepened(x, axis);
  const RaggedTensor flags = deepened(mask, axis);
  require_same_count(call, row_count(data), row_count(flags));
  for (int level = 0; level < axis; ++level) {
    require_same_rows(call, splits_in(data)[level], splits_in(flags)[level], level + 1);
  }
  const Tensor kept = primitive(Op::kNonzero, {values_in(flags)});
  RaggedTensor items = gathered_rows(call, inner(data, axis), kept);
  if (axis == 0) return items;
  const std::span<const Tensor> splits = splits_in(data);
  return partitioned(splits.first(axis - 1),
                     wrapped(primitive(Op::kSearchSorted, {kept, splits[axis - 1]}, {0}), items));
}

/// `x[:, slice]`, where each row resolves the bounds against its own length.
RaggedTensor slice_each_row(const Call& call, const RaggedTensor& x, const Slice& slice) {
  if (is_whole(slice)) return x;
  call.require(slice.step() != 0, "the step of a slice cannot be 0");
  constexpr int64_t kLongest = int64_t{1} << 60;
  const int64_t step = std::clamp(slice.step(), -kLongest, kLongest);
  const Tensor& splits = splits_in(x).front();
  const Tensor lengths = lengths_of(splits);
  const Tensor lowest = constant(step > 0 ? 0 : -1, int64);
  const Tensor highest = lengths + lowest;
  const auto resolve = [&](const Slice::Bound& bound, const Tensor& omitted) {
    if (!bound) return omitted;
    const Tensor given = constant(Scalar(bound->number()), int64);
    return where(given < 0, maximum(given + lengths, lowest), minimum(given, highest));
  };
  const Tensor start = resolve(slice.start(), step > 0 ? lowest : highest);
  const Tensor stop = resolve(slice.stop(), step > 0 ? highest : lowest);
  const int64_t stride = std::abs(step);
  const Tensor distances = maximum(step > 0 ? stop - start : start - stop, 0);
  const Tensor counts = stride == 1 ? distances : floor_divide(distances + (stride - 1), stride);
  return gathered_runs(call, inner(x), starts_of(splits) + start, counts, step);
}

RaggedTensor slice_rows(const Call& call, const RaggedTensor& x, const Index& slice) {
  if (is_whole(*slice.slice())) return x;
  const Tensor& splits = splits_in(x).front();
  const Tensor starts = read_dense(call, starts_of(splits), {&slice, 1});
  const Tensor limits = read_dense(call, limits_of(splits), {&slice, 1});
  if (slice.slice()->step() != 1)
    return gathered_runs(call, inner(x), starts, primitive(Op::kSubtract, {limits, starts}));
  const Dim first = entry_or_zero(starts, 0);
  const Tensor own = splits_of_limits(limits - first.operand());
  return wrapped(own, consecutive_rows(inner(x), first, item_count(own)));
}

RaggedTensor one_row(const Call& call, const RaggedTensor& x, const Index& index) {
  const Tensor& splits = splits_in(x).front();
  const Tensor given =
      index.tensor() != nullptr ? *index.tensor() : from_number(call, *index.integer(), int64);
  const Dim row(checked_positions(call, given, 0, row_count(splits)));
  const Dim start = entry(splits, row);
  return consecutive_rows(inner(x), start, entry(splits, row + 1) - start);
}

/// `x[:, indices...]`. `axis` is the one that the user gave the first of them for.
RaggedTensor read_inside(const Call& call, const RaggedTensor& x, Indices indices, int axis) {
  if (indices.empty()) return x;
  if (x.ragged_rank() == 0) {
    std::vector<Index> all = {Slice()};
    for (const Index& index : indices) {
      call.require(index.slice() != nullptr || is_single(index),
                   "an index tensor or a mask has to come first; use take for an inner axis");
      all.push_back(index);
    }
    return read_dense(call, values_in(x), all);
  }
  require_dense_axis(call, indices.front().slice() != nullptr, axis);
  const RaggedTensor sliced = slice_each_row(call, x, *indices.front().slice());
  return wrapped(splits_in(sliced).front(),
                 read_inside(call, inner(sliced), indices.subspan(1), axis + 1));
}

RaggedTensor read(const Call& call, const RaggedTensor& x, Indices indices, int axis) {
  if (indices.empty()) return x;
  if (x.ragged_rank() == 0) return read_dense(call, values_in(x), indices);
  const Index& first = indices.front();
  const Indices rest = indices.subspan(1);
  if (is_single(first)) return read(call, one_row(call, x, first), rest, axis + 1);
  if (first.slice() != nullptr)
    return read_inside(call, slice_rows(call, x, first), rest, axis + 1);
  const Tensor& tensor = *first.tensor();
  call.require(rest.empty() || tensor.ndim() == 1, "the index ", tensor,
               " has to have rank 1 if others follow it");
  return read_inside(call, x[RaggedTensor(tensor)], rest, axis + 1);
}

RaggedTensor read(const RaggedTensor& x, Indices indices) {
  const Call call("operator[]");
  call.require(x.ragged_rank() == 0 || std::ssize(indices) <= x.ndim(),
               "too many indices: ", std::ssize(indices), " for rank ", x.ndim());
  return read(call, x, indices, 0);
}

}  // namespace
}  // namespace ops

RaggedTensor RaggedTensor::operator[](const Index& index) const {
  return ops::read(*this, {&index, 1});
}

RaggedTensor RaggedTensor::operator[](std::initializer_list<Index> indices) const {
  return ops::read(*this, indices);
}

RaggedTensor RaggedTensor::operator[](const RaggedTensor& index) const {
  if (splits_.empty() && index.splits_.empty()) return values_[index.values_];
  const ops::Call call("operator[]");
  return index.dtype() == bool_ ? ops::masked(call, *this, index)
                                : ops::take_rows(call, *this, index);
}

RaggedTensor take(const RaggedTensor& x, const RaggedTensor& indices) {
  return ops::take_rows(ops::Call("take"), x, indices);
}

RaggedTensor take(const RaggedTensor& x, const Tensor& indices, const detail::Integer& axis) {
  const ops::Call call("take");
  const int position = call.axis(axis, x.ndim());
  if (position == 0) return ops::take_rows(call, x, indices);
  ops::require_dense_axis(call, position > x.ragged_rank(), position);
  return ops::partitioned(x.splits_, take(x.values_, indices, position - x.ragged_rank()));
}

}  // namespace dy2st
