// Finds elements, and places among them.
#include <vector>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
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

Tensor searchsorted(const Tensor& sorted, const Operand& values, SearchSide side) {
  const ops::Call call("searchsorted", sorted, values);
  if (sorted.ndim() != 1) call.fail("the sorted tensor must have rank 1");
  const Operand elements = sorted;
  const DType dtype = ops::promote({&elements, &values});
  return primitive(Op::kSearchSorted,
                   {ops::cast(sorted, dtype), ops::Input(call, values, dtype).tensor()},
                   {side == SearchSide::kRight ? 1 : 0});
}

Tensor isin(const Tensor& x, const Tensor& values) {
  const DType dtype = result_type(x.dtype(), values.dtype());
  const Tensor keys = ops::cast(x, dtype);
  const Tensor sorted = sort(ops::flattened(ops::cast(values, dtype)));
  const Tensor places = searchsorted(sorted, keys);
  // One more, for the keys that are beyond them all.
  const Tensor padded =
      primitive(Op::kConcat, {sorted, ops::broadcast(ops::constant(0, dtype), {1})}, {0});
  return (ops::gathered(padded, places) == keys) & (places < ops::count_of(sorted).operand());
}

}  // namespace dy2st
