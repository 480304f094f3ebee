#include "frontend/tensor/primitives.h"

#include <algorithm>

namespace dy2st::ops {

void Sizes::add(Tensor value) {
  attributes_.push_back(runtime::kDynamic);
  operands_.push_back(std::move(value));
}

void Sizes::add_unknown(const Dim& dim) { add(constant(Scalar(dim.number()), int64)); }

Tensor Sizes::apply(Op op, Uses operands) const {
  operands.append(operands_);
  return primitive(op, operands, attributes_);
}

void Sizes::apply_in_place(Tensor& target, Op op, Uses operands) const {
  operands.append(operands_);
  primitive_in_place(target, op, operands, attributes_);
}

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

Tensor reshaped(const Tensor& x, const Dims& dims) {
  if (has_dims(x, dims)) return x;
  return Sizes(dims).apply(Op::kReshape, {x});
}

Tensor flattened(const Tensor& x) {
  if (type_of(x).rank() == 1) return x;
  return reshaped(x, {count_of(x)});
}

Tensor broadcast(const Tensor& x, const Dims& dims) {
  if (has_dims(x, dims)) return x;
  return Sizes(dims).apply(Op::kBroadcast, {x});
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
