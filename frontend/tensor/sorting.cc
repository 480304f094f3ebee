// Sorts along an axis.
#include <cstdint>
#include <utility>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using detail::Integer;
using ops::Call;
using ops::Dim;
using ops::Op;

int64_t is_descending(SortOrder order) { return order == SortOrder::kDescending ? 1 : 0; }

Tensor first_positions(const Tensor& x, int axis, SortOrder order, const Dim& count) {
  return ops::Sizes({axis, is_descending(order), count}).apply(Op::kArgSort, {x});
}

}  // namespace

Tensor sort(const Tensor& x, Integer axis, SortOrder order) {
  const int position = Call("sort", x).axis(axis, x.ndim());
  return ops::primitive(Op::kSort, {x}, {position, is_descending(order)});
}

Tensor argsort(const Tensor& x, Integer axis, SortOrder order) {
  const int position = Call("argsort", x).axis(axis, x.ndim());
  return first_positions(x, position, order, ops::dim_of(x, position));
}

std::pair<Tensor, Tensor> top_k(const Tensor& x, Integer k, Integer axis, SortOrder order) {
  const Call call("top_k", x);
  const int position = call.axis(axis, x.ndim());
  const Dim count(k.number());
  const Dim extent = ops::dim_of(x, position);
  call.require((count >= 0) & (count <= extent), "k is ", count, ", but must be from 0 to ",
               extent);
  Tensor positions = first_positions(x, position, order, count);
  return {ops::primitive(Op::kTakeAlong, {x, positions}, {position}), std::move(positions)};
}

}  // namespace dy2st
