// Sums of products over axes that are given by number.
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/contraction.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using detail::Integer;
using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::Extents;
using ops::Label;
using ops::Labels;
using ops::Term;

Labels labels_from(int first, int count) {
  Labels labels(count);
  std::iota(labels.begin(), labels.end(), first);
  return labels;
}

/// Sums the product over the labels that are not kept, in the dtype in which the terms meet.
Tensor promoted_product(const Call& call, Term a, Term b, const ops::LabelSet& kept) {
  const DType dtype = result_type(a.values.dtype(), b.values.dtype());
  const DType computed = runtime::widened(dtype);
  for (Tensor* values : {&a.values, &b.values}) {
    if (values->dtype() != computed) *values = ops::cast(*values, computed);
  }
  return ops::cast(ops::contracted(call, std::move(a), std::move(b), kept).values, dtype);
}

void require_equal(const Call& call, const Dim& a, const Dim& b) {
  call.require(a == b, "the summed extents ", a, " and ", b, " differ");
}

Tensor dot_over(const Call& call, const Tensor& a, const Tensor& b, const Extents& a_axes,
                const Extents& b_axes) {
  Term left{a, labels_from(0, a.ndim())};
  Term right{b, labels_from(a.ndim(), b.ndim())};
  ops::LabelSet kept = ~ops::LabelSet();
  for (size_t i = 0; i < a_axes.size(); ++i) {
    require_equal(call, ops::dim_of(a, static_cast<int>(a_axes[i])),
                  ops::dim_of(b, static_cast<int>(b_axes[i])));
    right.labels[b_axes[i]] = left.labels[a_axes[i]];
    kept[left.labels[a_axes[i]]] = false;
  }
  return promoted_product(call, std::move(left), std::move(right), kept);
}

/// `x`, with its other axes broadcast to `batch`. They are labelled in order, and then `axis`.
Term vectors_of(const Tensor& x, int axis, Dims batch) {
  const auto rank = static_cast<int>(batch.size());
  const int place = axis + rank + 1 - x.ndim();
  Labels labels = labels_from(0, rank);
  labels.insert(labels.begin() + place, static_cast<Label>(rank));
  batch.insert(batch.begin() + place, ops::dim_of(x, axis));
  return {ops::broadcast(x, batch), std::move(labels)};
}

}  // namespace

Tensor vecdot(const Tensor& a, const Tensor& b, Integer axis) {
  const Call call("vecdot", a, b);
  const int a_axis = call.axis(axis, a.ndim());
  const int b_axis = call.axis(axis, b.ndim());
  Dims left = ops::dims_of(a);
  Dims right = ops::dims_of(b);
  const Dim length = left[a_axis];
  require_equal(call, length, right[b_axis]);
  left.erase(left.begin() + a_axis);
  right.erase(right.begin() + b_axis);
  const Dims batch = call.common_dims(left, right);
  call.product(ops::count_of(batch), length);
  return promoted_product(call, vectors_of(a, a_axis, batch), vectors_of(b, b_axis, batch),
                          ops::LabelSet().set().reset(batch.size()));
}

Tensor tensordot(const Tensor& a, const Tensor& b, Integer count) {
  const Call call("tensordot", a, b);
  const int64_t axes = count.value();
  call.require(axes >= 0 && axes <= a.ndim() && axes <= b.ndim(), "there are not ", axes,
               " axes in each operand to sum over");
  const Extents leading = ops::first_axes(static_cast<int>(axes));
  Extents trailing = leading;
  for (int64_t& axis : trailing) axis += a.ndim() - axes;
  return dot_over(call, a, b, trailing, leading);
}

Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& a_axes, const Axes& b_axes) {
  const Call call("tensordot", a, b);
  const Extents left = call.axes(a_axes, a.ndim());
  const Extents right = call.axes(b_axes, b.ndim());
  call.require(left.size() == right.size(), "a_axes has ", std::ssize(left),
               " axes and b_axes has ", std::ssize(right));
  return dot_over(call, a, b, left, right);
}

}  // namespace dy2st
