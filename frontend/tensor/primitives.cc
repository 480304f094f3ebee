#include "frontend/tensor/primitives.h"

#include <algorithm>

namespace dy2st::ops {

Tensor primitive(Op op, const Uses& operands, const Attributes& attributes) {
  Tensor result;
  trace::apply(result.handle(), op, operands.handles(), attributes);
  return result;
}

void primitive_in_place(Tensor& target, Op op, const Uses& operands, const Attributes& attributes) {
  trace::apply_in_place(target.handle(), op, operands.handles(), attributes);
}

Tensor constant(const Scalar& value, DType dtype) {
  Tensor result;
  trace::make_scalar(result.handle(), value, dtype);
  return result;
}

Attributes as_attributes(const Extents& values) { return {values.begin(), values.end()}; }

Tensor cast(const Tensor& x, DType dtype) {
  if (type_of(x).dtype == dtype) return x;
  return primitive(Op::kCast, {x}, as_attributes(dtype));
}

Tensor reshaped(const Tensor& x, const Extents& extents) {
  if (type_of(x).extents == extents) return x;
  return primitive(Op::kReshape, {x}, as_attributes(extents));
}

Tensor flattened(const Tensor& x) { return reshaped(x, {type_of(x).numel()}); }

Tensor broadcast(const Tensor& x, const Extents& extents) {
  if (type_of(x).extents == extents) return x;
  return primitive(Op::kBroadcast, {x}, as_attributes(extents));
}

Tensor permuted(const Tensor& x, const Extents& axes) {
  if (std::ranges::is_sorted(axes)) return x;
  return primitive(Op::kPermute, {x}, as_attributes(axes));
}

Tensor reduce_all(Op op, const Tensor& x) {
  if (type_of(x).rank() == 0) return x;
  return primitive(op, {flattened(x)}, {0});
}

}  // namespace dy2st::ops
