// Ops that give the same elements other axes.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "dy2st/creation.h"
#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using detail::Integer;
using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::dims_of;
using ops::Extents;
using ops::first_axes;

}  // namespace

Tensor reshape(const Tensor& x, const Shape& shape) {
  const Call call("reshape", x);
  const Dims wanted = dims_of(shape);
  Dims dims = wanted;
  Dim open = 0;
  for (Dim& dim : dims) {
    open = open + ops::pick(dim == -1, 1, 0);
    dim = ops::pick(dim == -1, 1, dim);
  }
  call.require(open <= 1, "the shape ", wanted, " has more than one -1");
  call.require_valid(dims);
  const Dim count = ops::count_of(x);
  const Dim given = ops::count_of(dims);
  const Dim rest = open.is(0) ? 1 : ops::pick(open == 0, 1, count / ops::larger(given, 1));
  call.require((given * rest == count) & ((open == 0) | (given != 0)), count,
               " elements do not make the shape ", wanted);
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    dims[axis] = ops::pick(wanted[axis] == -1, rest, dims[axis]);
  }
  return ops::reshaped(x, dims);
}

Tensor transpose(const Tensor& x) {
  Extents axes = first_axes(x.ndim());
  std::ranges::reverse(axes);
  return ops::permuted(x, axes);
}

Tensor permute_dims(const Tensor& x, const Shape& axes) {
  const Call call("permute_dims", x);
  Extents order;
  for (const int64_t axis : axes) order.push_back(call.axis(axis, x.ndim()));
  if (!std::ranges::is_permutation(order, first_axes(x.ndim()))) {
    call.fail(absl::StrCat("the axes ", to_string(axes), " must name each axis once"));
  }
  return ops::permuted(x, order);
}

Tensor matrix_transpose(const Tensor& x) {
  Call("matrix_transpose", x).require(x.ndim() >= 2, "the operand must have at least two axes");
  Extents axes = first_axes(x.ndim());
  std::swap(axes.end()[-2], axes.back());
  return ops::permuted(x, axes);
}

Tensor moveaxis(const Tensor& x, const Axes& source, const Axes& destination) {
  const Call call("moveaxis", x);
  const Extents from = call.axes(source, x.ndim());
  const Extents to = call.axes(destination, x.ndim());
  call.require(from.size() == to.size(), "the source has ", std::ssize(from),
               " axes and the destination has ", std::ssize(to));
  Extents order(x.ndim(), -1);
  for (size_t i = 0; i < from.size(); ++i) order[to[i]] = from[i];
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (std::ranges::find(from, axis) == from.end()) *std::ranges::find(order, -1) = axis;
  }
  return ops::permuted(x, order);
}

Tensor expand_dims(const Tensor& x, Integer axis) {
  const Call call("expand_dims", x);
  Dims extents = dims_of(x);
  extents.insert(extents.begin() + call.axis(axis, x.ndim() + 1), 1);
  call.require_valid(extents);
  return ops::reshaped(x, extents);
}

Tensor squeeze(const Tensor& x, const Axes& axes) {
  const Call call("squeeze", x);
  Extents positions = call.axes(axes, x.ndim());
  Dims extents = dims_of(x);
  for (size_t i = 0; i < positions.size(); ++i) {
    const Dim& extent = extents[positions[i]];
    call.require(extent == 1, "axis ", axes.values()[i], " has extent ", extent, ", not 1");
  }
  std::ranges::sort(positions, std::greater());
  for (const int64_t position : positions) extents.erase(extents.begin() + position);
  return ops::reshaped(x, extents);
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  const Call call("broadcast_to", x);
  const Dims extents = call.valid_dims(shape);
  call.require_broadcast(dims_of(x), extents);
  return ops::broadcast(x, extents);
}

std::vector<Tensor> broadcast_arrays(const std::vector<Tensor>& tensors) {
  const Call call("broadcast_arrays", tensors);
  Dims common;
  for (const Tensor& x : tensors) common = call.common_dims(common, dims_of(x));
  std::vector<Tensor> stretched;
  stretched.reserve(tensors.size());
  for (const Tensor& x : tensors) stretched.push_back(ops::broadcast(x, common));
  return stretched;
}

std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors, GridIndexing indexing) {
  const bool swaps = indexing == GridIndexing::kCartesian && vectors.size() > 1;
  Dims dims;
  for (const Tensor& vector : vectors) dims.push_back(ops::count_of(vector));
  if (swaps) std::swap(dims[0], dims[1]);
  Call("meshgrid", vectors).require_valid(dims);
  std::vector<Tensor> grids;
  grids.reserve(vectors.size());
  for (size_t i = 0; i < vectors.size(); ++i) {
    const size_t axis = swaps && i < 2 ? 1 - i : i;
    Dims along(dims.size() - axis, 1);
    along[0] = dims[axis];
    grids.push_back(ops::broadcast(ops::reshaped(vectors[i], along), dims));
  }
  return grids;
}

}  // namespace dy2st
