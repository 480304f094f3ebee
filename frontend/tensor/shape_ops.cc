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
using ops::Extents;
using ops::Op;
using ops::type_of;

Extents first_axes(int count) {
  Extents axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

const Extents& first_extents(const Call& call, std::span<const Tensor> tensors) {
  if (tensors.empty()) call.fail("there must be at least one tensor");
  return type_of(tensors[0]).extents;
}

[[noreturn]] void fail_mismatch(const Call& call, std::span<const Tensor> tensors, size_t culprit,
                                const char* rule) {
  call.fail(absl::StrCat("tensor ", culprit, " has shape ", to_string(tensors[culprit].shape()),
                         " and tensor 0 has ", to_string(tensors[0].shape()), ", but ", rule));
}

/// Concatenates tensors whose shapes fit, in the dtype that they promote to.
Tensor join(std::vector<Tensor> parts, int axis) {
  DType dtype = bool_;
  for (const Tensor& part : parts) dtype = std::max(dtype, part.dtype());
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
  if (std::ranges::count(shape, -1) > 1) {
    call.fail(absl::StrCat("the shape ", to_string(shape), " has more than one -1"));
  }
  ops::Type result{x.dtype(), Extents(shape.begin(), shape.end())};
  auto* const open = std::ranges::find(result.extents, -1);
  if (open != result.extents.end()) *open = 1;
  call.require_valid(result.extents);
  const int64_t given = result.numel();
  if (open != result.extents.end() ? given == 0 || x.numel() % given != 0 : given != x.numel()) {
    call.fail(absl::StrCat(x.numel(), " elements do not make the shape ", to_string(shape)));
  }
  if (open != result.extents.end()) *open = x.numel() / given;
  return ops::reshaped(x, result.extents);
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
  Extents extents = type_of(x).extents;
  extents.insert(extents.begin() + call.axis(axis, x.ndim() + 1), 1);
  call.require_valid(extents);
  return ops::reshaped(x, extents);
}

Tensor squeeze(const Tensor& x, Integer axis) {
  const Call call("squeeze", x);
  const int position = call.axis(axis, x.ndim());
  Extents extents = type_of(x).extents;
  if (extents[position] != 1) {
    call.fail(absl::StrCat("axis ", axis.value(), " has extent ", extents[position], ", not 1"));
  }
  extents.erase(extents.begin() + position);
  return ops::reshaped(x, extents);
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  const Call call("broadcast_to", x);
  const Extents extents = call.valid_extents(shape);
  call.require_broadcast(type_of(x).extents, extents);
  return ops::broadcast(x, extents);
}

Tensor concat(std::span<const Tensor> tensors, Integer axis) {
  const Call call("concat", tensors);
  Extents result = first_extents(call, tensors);
  const int position = call.axis(axis, static_cast<int>(result.size()));
  for (size_t i = 1; i < tensors.size(); ++i) {
    Extents grown = type_of(tensors[i]).extents;
    if (grown.size() != result.size()) fail_mismatch(call, tensors, i, "their ranks must agree");
    result[position] = grown[position] += result[position];
    if (grown != result) fail_mismatch(call, tensors, i, "only the joined axis may differ");
    call.require_valid(result);
  }
  return join({tensors.begin(), tensors.end()}, position);
}

Tensor concat(std::initializer_list<Tensor> tensors, Integer axis) {
  return concat(std::span(tensors), axis);
}

Tensor stack(std::span<const Tensor> tensors, Integer axis) {
  const Call call("stack", tensors);
  const Extents each = first_extents(call, tensors);
  const int position = call.axis(axis, static_cast<int>(each.size()) + 1);
  Extents extents = each;
  extents.insert(extents.begin() + position, static_cast<int64_t>(tensors.size()));
  call.require_valid(extents);
  extents[position] = 1;
  std::vector<Tensor> parts;
  parts.reserve(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (type_of(tensors[i]).extents != each) fail_mismatch(call, tensors, i, "they must agree");
    parts.push_back(ops::reshaped(tensors[i], extents));
  }
  return join(std::move(parts), position);
}

Tensor stack(std::initializer_list<Tensor> tensors, Integer axis) {
  return stack(std::span(tensors), axis);
}

Tensor argsort(const Tensor& x, Integer axis) {
  return ops::primitive(Op::kArgSort, {x}, {Call("argsort", x).axis(axis, x.ndim())});
}

}  // namespace dy2st
