#include "frontend/tensor/primitives.h"
#include "runtime/windows.h"

#include <algorithm>
#include <vector>

namespace dy2st::ops {

namespace {

bool takes_narrow(Op op) {
  const runtime::OpInfo& info = runtime::info(op);
  if (info.op_class != runtime::OpClass::kOther)
    return info.op_class != runtime::OpClass::kReduction;
  return info.fill == nullptr && op != Op::kMatmul;
}

/// Where a reduction had no terms, it gave a limit of the widened dtype.
Tensor with_limits_of(DType dtype, Tensor wide) {
  const DType widened = wide.dtype();
  for (const auto limit : {&DTypeInfo::min, &DTypeInfo::max}) {
    const Tensor is_limit =
        primitive(Op::kEqual, {wide, constant(dtype_info(widened).*limit, widened)});
    wide = primitive(Op::kSelect, {is_limit, constant(dtype_info(dtype).*limit, widened), wide});
  }
  return wide;
}

Tensor apply_widened(Op op, trace::Handles operands, const Attributes& attributes) {
  const DType dtype = trace::type_of(*operands[0]).dtype;
  std::vector<Tensor> wide(operands.size());
  for (size_t i = 0; i < wide.size(); ++i) {
    const DType widened = runtime::widened(trace::type_of(*operands[i]).dtype);
    trace::apply(wide[i].handle(), Op::kCast, operands.subspan(i, 1), as_attributes(widened));
  }
  Uses uses;
  uses.append(wide);
  Tensor result = primitive(op, uses, attributes);
  if (result.dtype() != runtime::widened(dtype)) return result;
  const auto is_extremum = [](Op reduction) {
    return reduction == Op::kMax || reduction == Op::kMin;
  };
  const bool may_give_limits =
      is_extremum(op) ||
      (op == Op::kReduceSegments && is_extremum(static_cast<Op>(attributes[0]))) ||
      (op == Op::kPool && is_extremum(static_cast<Op>(attributes[runtime::kPoolReduction])));
  return cast(may_give_limits ? with_limits_of(dtype, result) : result, dtype);
}

}  // namespace

void Sizes::add(Tensor value) {
  attributes_.push_back(runtime::kDynamic);
  operands_.push_back(std::move(value));
}

void Sizes::add_unknown(const Dim& dim) { add(constant(dim)); }

Tensor Sizes::apply(Op op, Uses operands) const {
  operands.append(operands_);
  return primitive(op, operands, attributes_);
}

void Sizes::apply_in_place(Tensor& target, Op op, Uses operands) const {
  operands.append(operands_);
  primitive_in_place(target, op, operands, attributes_);
}

Tensor primitive(Op op, const Uses& operands, const Attributes& attributes) {
  if (!takes_narrow(op) && runtime::is_narrow(trace::type_of(*operands.handles()[0]).dtype)) {
    return apply_widened(op, operands.handles(), attributes);
  }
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

Tensor iota(const Dim& count) { return Sizes({count}).apply(Op::kIota, {}); }

Tensor sliced(const Tensor& x, int axis, const Dim& start, const Dim& length, int64_t step) {
  Sizes ranges;
  for (int each = 0, rank = x.ndim(); each < rank; ++each) {
    ranges.add(each == axis ? start : Dim(0));
    ranges.add(Dim(each == axis ? step : 1));
    ranges.add(each == axis ? length : dim_of(x, each));
  }
  return ranges.apply(Op::kSlice, {x});
}

Tensor gathered(const Tensor& x, const Tensor& positions, int axis) {
  return primitive(Op::kTake, {x, positions}, {axis});
}

Tensor reduce_all(Op op, const Tensor& x) {
  if (type_of(x).rank() == 0) return x;
  return primitive(op, {flattened(x)}, {0});
}

}  // namespace dy2st::ops
