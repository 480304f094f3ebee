#include "frontend/tensor/reduced_axes.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "frontend/tensor/tiles.h"

namespace dy2st::ops {
namespace {

/// `axes` are ascending axes of the result, and count from its end if they are negative.
Tensor with_ones(const Tensor& x, const Extents& axes) {
  Dims dims = dims_of(x);
  const int64_t rank = std::ssize(dims) + std::ssize(axes);
  for (const int64_t axis : axes) dims.insert(dims.begin() + (axis < 0 ? axis + rank : axis), 1);
  return reshaped(x, dims);
}

}  // namespace

ReducedAxes::ReducedAxes(Extents axes, int rank) : axes_(std::move(axes)) {
  if (axes_.size() > 1) std::ranges::sort(axes_);
  for (size_t i = 0; i < axes_.size(); ++i) {
    if (i > 0 && axes_[i] == axes_[i - 1] + 1) continue;
    runs_.push_back(axes_[i] - static_cast<int64_t>(i - runs_.size()));
  }
  if (runs_.empty()) runs_.push_back(rank);
  const int64_t merged_rank = rank - std::ssize(axes_) + std::ssize(runs_);
  for (int64_t& run : runs_) run -= merged_rank;
}

Tensor ReducedAxes::merged(const Tensor& x) const {
  if (axes_.size() == runs_.size()) return x;
  if (axes_.empty()) return with_ones(x, runs_);
  Dims dims = dims_of(x);
  for (size_t i = axes_.size() - 1; i > 0; --i) {
    const int64_t axis = axes_[i];
    if (axis != axes_[i - 1] + 1) continue;
    dims[axis - 1] = dims[axis - 1] * dims[axis];
    dims.erase(dims.begin() + axis);
  }
  return reshaped(x, dims);
}

Tensor ReducedAxes::kept(const Tensor& result) const { return with_ones(result, axes_); }

Tensor ReducedAxes::reduce(Op op, const Tensor& x) const {
  const int rank = x.ndim();
  Tensor result = primitive(op, {x}, {rank + runs_.back()});
  for (size_t i = runs_.size() - 1; i-- > 0;) result = primitive(op, {result}, {rank + runs_[i]});
  return result;
}

Tensor ReducedAxes::dot(const Tensor& a, const Tensor& b) const {
  if (a.ndim() > 1) return reduce(Op::kSum, primitive(Op::kMultiply, {a, b}));
  const Dim length = dim_of(a, 0);
  return reshaped(primitive(Op::kMatmul, {reshaped(a, {1, length}), reshaped(b, {length, 1})}), {});
}

Dim ReducedAxes::terms(const Tensor& x) const {
  Dim count = 1;
  for (const int64_t run : runs_) count = count * dim_of(x, x.ndim() + static_cast<int>(run));
  return count;
}

Tensor ReducedAxes::spread(const Tensor& result) const {
  const bool is_leading = runs_.size() == 1 && runs_[0] == -1 - result.ndim();
  return is_leading ? result : with_ones(result, runs_);
}

Tensor ReducedAxes::in_tiles(const Tensor& x,
                             absl::FunctionRef<Tensor(const Tensor&)> compute) const {
  return ops::in_tiles(x, static_cast<int>(-runs_.front()), compute);
}

Tensor reduction(std::string_view name, Reducer reducer, const Tensor& x) {
  return reducer(Call(name, x), ReducedAxes({0}, 1), flattened(x));
}

Tensor reduction(std::string_view name, Reducer reducer, const Tensor& x, const Axes& axes,
                 bool keepdims) {
  const Call call(name, x);
  const int rank = x.ndim();
  const ReducedAxes reduced(call.axes(axes, rank), rank);
  if (!keepdims) return reducer(call, reduced, reduced.merged(x));
  return reduced.kept(reducer(call, reduced, reduced.merged(x)));
}

void require_terms(const Call& call, const ReducedAxes& axes, const Tensor& x) {
  call.require(axes.terms(x) != 0, "there are no elements to choose from");
}

}  // namespace dy2st::ops
