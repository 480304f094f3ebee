// Ops whose results have as many elements as they find.
#include <vector>

#include "dy2st/creation.h"
#include "dy2st/index.h"
#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {

using ops::Op;
using ops::primitive;

Tensor nonzero(const Tensor& x) {
  if (x.ndim() == 0) ops::Call("nonzero", x).fail("the operand has rank 0");
  const ops::Dims dims = ops::dims_of(x);
  Tensor rest = primitive(Op::kNonzero, {ops::flattened(ops::cast(x, bool_))});
  std::vector<Tensor> indices(dims.size());
  for (size_t axis = dims.size() - 1; axis > 0; --axis) {
    const Tensor extent = ops::constant(Scalar(dims[axis].number()), int64);
    indices[axis] = primitive(Op::kUnsignedMod, {rest, extent});
    rest = primitive(Op::kUnsignedDivide, {rest, extent});
  }
  indices[0] = rest;
  return stack(indices);
}

Tensor argsort(const Tensor& x, detail::Integer axis, SortOrder /*order*/) {
  return primitive(Op::kArgSort, {x}, {ops::Call("argsort", x).axis(axis, x.ndim())});
}

Tensor unique(const Tensor& x) {
  const Tensor flat = ops::flattened(x);
  const Tensor sorted = primitive(Op::kTake, {flat, argsort(flat)}, {0});
  const Tensor places = arange(detail::Integer(flat.staged_numel()));
  const Tensor before = primitive(Op::kTake, {sorted, maximum(places - 1, 0)}, {0});
  return sorted[(places == 0) | ((sorted != before) & ~isnan(before))];
}

}  // namespace dy2st
