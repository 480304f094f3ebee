// Running totals, and the differences that undo them.
#include <algorithm>
#include <cstdint>
#include <string_view>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using detail::Integer;
using ops::Call;
using ops::Dim;
using ops::Op;

Tensor running_total(const Call& call, Op op, const Tensor& x, const Integer& axis,
                     bool include_initial) {
  const int position = call.axis(axis, x.ndim());
  const DType dtype = result_type(x.dtype(), int64);
  Tensor totals = ops::primitive(op, {ops::cast(x, dtype)}, {position});
  if (!include_initial) return totals;
  ops::Dims dims = ops::dims_of(x);
  dims[position] = 1;
  const Tensor initial = ops::constant(op == Op::kCumulativeSum ? 0 : 1, dtype);
  return ops::primitive(Op::kConcat, {ops::broadcast(initial, dims), totals}, {position});
}

Tensor vector_total(const Call& call, Op op, const Tensor& x) {
  call.require(x.ndim() == 1, "the operand must have rank 1, unless an axis is given");
  return running_total(call, op, x, 0, false);
}

}  // namespace

Tensor cumulative_sum(const Tensor& x, Integer axis, bool include_initial) {
  return running_total(Call("cumulative_sum", x), Op::kCumulativeSum, x, axis, include_initial);
}
Tensor cumulative_sum(const Tensor& x) {
  return vector_total(Call("cumulative_sum", x), Op::kCumulativeSum, x);
}

Tensor cumulative_prod(const Tensor& x, Integer axis, bool include_initial) {
  return running_total(Call("cumulative_prod", x), Op::kCumulativeProduct, x, axis,
                       include_initial);
}
Tensor cumulative_prod(const Tensor& x) {
  return vector_total(Call("cumulative_prod", x), Op::kCumulativeProduct, x);
}

Tensor diff(const Tensor& x, Integer axis, Integer n) {
  // Each round is a part of the graph.
  constexpr int64_t kMostRounds = 1024;
  const Call call("diff", x);
  const int position = call.axis(axis, x.ndim());
  const int64_t rounds = n.value();
  call.require(rounds >= 0 && rounds <= kMostRounds, "n is ", rounds, ", but must be from 0 to ",
               kMostRounds);
  const Op op = x.dtype() == bool_ ? Op::kNotEqual : Op::kSubtract;
  Dim length = ops::dim_of(x, position);
  Tensor result = x;
  for (int64_t round = 0; round < rounds; ++round) {
    length = ops::larger(length - 1, 0);
    result = ops::primitive(
        op, {ops::sliced(result, position, 1, length), ops::sliced(result, position, 0, length)});
  }
  return result;
}

}  // namespace dy2st
