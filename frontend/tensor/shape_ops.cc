// Ops that rearrange elements.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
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
using ops::Op;

Extents first_axes(int count) {
  Extents axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Dims first_dims(const Call& call, std::span<const Tensor> tensors) {
  if (tensors.empty()) call.fail("there must be at least one tensor");
  return dims_of(tensors[0]);
}

void require_match(const Call& call, const ops::Fact& ok, size_t index, const Dims& given,
                   const Dims& first, const char* rule) {
  call.require(ok, "tensor ", static_cast<int64_t>(index), " has shape ", given,
               " and tensor 0 has ", first, ", but ", rule);
}

/// Concatenates tensors whose shapes fit, in the dtype that they promote to.
Tensor join(std::vector<Tensor> parts, int axis) {
  DType dtype = bool_;
  for (const Tensor& part : parts) dtype = result_type(dtype, part.dtype());
  for (Tensor& part : parts) {
    if (part.dtype() != dtype) part = ops::cast(part, dtype);
  }
  ops::Uses operands;
  operands.append(parts);
  return ops::primitive(Op::kConcat, operands, {axis});
}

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

Tensor expand_dims(const Tensor& x, Integer axis) {
  const Call call("expand_dims", x);
  Dims extents = dims_of(x);
  extents.insert(extents.begin() + call.axis(axis, x.ndim() + 1), 1);
  call.require_valid(extents);
  return ops::reshaped(x, extents);
}

Tensor squeeze(const Tensor& x, const Axes& axes) {
  const Integer axis = axes.values()[0];
  const Call call("squeeze", x);
  const int position = call.axis(axis, x.ndim());
  Dims extents = dims_of(x);
  call.require(extents[position] == 1, "axis ", axis.value(), " has extent ", extents[position],
               ", not 1");
  extents.erase(extents.begin() + position);
  return ops::reshaped(x, extents);
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  const Call call("broadcast_to", x);
  const Dims extents = call.valid_dims(shape);
  call.require_broadcast(dims_of(x), extents);
  return ops::broadcast(x, extents);
}

Tensor concat(std::span<const Tensor> tensors, Integer axis) {
  const Call call("concat", tensors);
  const Dims first = first_dims(call, tensors);
  Dims result = first;
  const int position = call.axis(axis, static_cast<int>(result.size()));
  for (size_t i = 1; i < tensors.size(); ++i) {
    const Dims given = dims_of(tensors[i]);
    require_match(call, given.size() == first.size(), i, given, first, "their ranks must agree");
    ops::Fact fits = true;
    for (int other = 0; other < std::ssize(first); ++other) {
      if (other != position) fits = fits & (given[other] == first[other]);
    }
    require_match(call, fits, i, given, first, "only the joined axis may differ");
    result[position] = result[position] + given[position];
    call.require_valid(result);
  }
  return join({tensors.begin(), tensors.end()}, position);
}

Tensor concat(std::initializer_list<Tensor> tensors, Integer axis) {
  return concat(std::span(tensors), axis);
}

Tensor stack(std::span<const Tensor> tensors, Integer axis) {
  const Call call("stack", tensors);
  const Dims each = first_dims(call, tensors);
  const int position = call.axis(axis, static_cast<int>(each.size()) + 1);
  Dims extents = each;
  extents.insert(extents.begin() + position, static_cast<int64_t>(tensors.size()));
  call.require_valid(extents);
  extents[position] = 1;
  std::vector<Tensor> parts;
  parts.reserve(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (i > 0 && !ops::has_dims(tensors[i], each)) {
      const Dims given = dims_of(tensors[i]);
      require_match(call, ops::are_equal(given, each), i, given, each, "they must agree");
    }
    parts.push_back(ops::reshaped(tensors[i], extents));
  }
  return join(std::move(parts), position);
}

Tensor stack(std::initializer_list<Tensor> tensors, Integer axis) {
  return stack(std::span(tensors), axis);
}

}  // namespace dy2st
