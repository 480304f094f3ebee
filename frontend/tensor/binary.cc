// Elementwise ops of several operands.
#include "frontend/tensor/binary.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "dy2st/ops.h"
#include "frontend/tensor/operands.h"

namespace dy2st::ops {
namespace {

/// The primitive that does an op's work, and the dtype of its operands.
struct Plan {
  Op op;
  DType dtype;
};

bool is_wide_number(const Operand& operand) {
  return operand.tensor() == nullptr && may_exceed_int32(operand.scalar());
}

Plan make_plan(const Call& call, Op op, const Operand& a, const Operand& b) {
  const DType dtype = promote({&a, &b});
  switch (op) {
    case Op::kAdd:
    case Op::kMaximum:
      return {dtype == bool_ ? Op::kOr : op, dtype};
    case Op::kMultiply:
    case Op::kMinimum:
      return {dtype == bool_ ? Op::kAnd : op, dtype};
    case Op::kSubtract:
      if (dtype == bool_) call.fail("bools cannot be subtracted; use ^ or astype");
      return {op, dtype};
    case Op::kDivide:
      return {op, floating(dtype)};
    case Op::kFloorDivide:
    case Op::kFloorMod:
    case Op::kPow:
      return {op, std::max(dtype, int32)};
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
      if (runtime::is_float(dtype)) call.fail("the operands must be bools or integers");
      return {op, dtype};
    default:  // A comparison, which is exact for a number that int32 cannot hold.
      return {op, dtype == int32 && (is_wide_number(a) || is_wide_number(b)) ? int64 : dtype};
  }
}

/// Integers cannot be divided by zero or raised to a negative power.
void check_right_operand(const Call& call, Plan plan, const Operand& operand, const Tensor& right,
                         const Extents& result) {
  const bool divides = plan.op == Op::kFloorDivide || plan.op == Op::kFloorMod;
  if (!runtime::is_integer(plan.dtype) || (!divides && plan.op != Op::kPow)) return;
  if (std::ranges::find(result, 0) != result.end()) return;
  const char* const cause =
      divides ? "integer division by zero" : "an integer cannot have a negative power";
  if (operand.tensor() == nullptr && operand.scalar().number().known()) {
    const auto value = operand.scalar().number().as<int64_t>();
    if (divides ? value == 0 : value < 0) call.fail(cause);
    return;
  }
  const Tensor ok =
      primitive(divides ? Op::kNotEqual : Op::kLessEqual, {constant(0, plan.dtype), right});
  call.check(reduce_all(Op::kMin, ok), {}, cause);
}

Tensor run(const Call& call, Plan plan, const Operand& a, const Operand& b,
           const Extents& extents) {
  Input left(call, a, plan.dtype);
  Input right(call, b, plan.dtype);
  check_right_operand(call, plan, b, right.tensor(), extents);
  return primitive(plan.op, {left.stretched(extents), right.stretched(extents)});
}

Tensor named_binary(std::string_view name, Op op, const Operand& a, const Operand& b) {
  return binary(Call(name, a, b), op, a, b);
}

Tensor& named_compound(std::string_view name, Op op, Tensor& x, const Operand& y) {
  compound(Call(name, x, y), op, x, y);
  return x;
}

}  // namespace

Tensor binary(const Call& call, Op op, const Operand& a, const Operand& b) {
  const Plan plan = make_plan(call, op, a, b);
  return run(call, plan, a, b, call.common_extents(extents_of(a), extents_of(b)));
}

void compound(const Call& call, Op op, Tensor& x, const Operand& y) {
  const Type type = type_of(x);
  const Plan plan = make_plan(call, op, x, y);
  if (category(plan.dtype) != category(type.dtype)) {
    call.fail(
        absl::StrCat("the ", text(plan.dtype), " result cannot be stored as ", text(type.dtype)));
  }
  call.require_broadcast(extents_of(y), type.extents);
  if (plan.dtype != type.dtype) {
    x = cast(run(call, plan, x, y, type.extents), type.dtype);
    return;
  }
  Input right(call, y, plan.dtype);
  check_right_operand(call, plan, y, right.tensor(), type.extents);
  primitive_in_place(x, plan.op, {x, right.stretched(type.extents)});
}

}  // namespace dy2st::ops

namespace dy2st {

using ops::Call;
using ops::named_binary;
using ops::named_compound;
using ops::Op;

Tensor operator+(const Operand& a, const Operand& b) {
  return named_binary("operator+", Op::kAdd, a, b);
}
Tensor operator-(const Operand& a, const Operand& b) {
  return named_binary("operator-", Op::kSubtract, a, b);
}
Tensor operator*(const Operand& a, const Operand& b) {
  return named_binary("operator*", Op::kMultiply, a, b);
}
Tensor operator/(const Operand& a, const Operand& b) {
  return named_binary("operator/", Op::kDivide, a, b);
}
Tensor operator%(const Operand& a, const Operand& b) {
  return named_binary("operator%", Op::kFloorMod, a, b);
}
Tensor operator&(const Operand& a, const Operand& b) {
  return named_binary("operator&", Op::kAnd, a, b);
}
Tensor operator|(const Operand& a, const Operand& b) {
  return named_binary("operator|", Op::kOr, a, b);
}
Tensor operator^(const Operand& a, const Operand& b) {
  return named_binary("operator^", Op::kXor, a, b);
}

Tensor operator==(const Operand& a, const Operand& b) {
  return named_binary("operator==", Op::kEqual, a, b);
}
Tensor operator!=(const Operand& a, const Operand& b) {
  return named_binary("operator!=", Op::kNotEqual, a, b);
}
Tensor operator<(const Operand& a, const Operand& b) {
  return named_binary("operator<", Op::kLess, a, b);
}
Tensor operator<=(const Operand& a, const Operand& b) {
  return named_binary("operator<=", Op::kLessEqual, a, b);
}
Tensor operator>(const Operand& a, const Operand& b) {
  return ops::binary(Call("operator>", a, b), Op::kLess, b, a);
}
Tensor operator>=(const Operand& a, const Operand& b) {
  return ops::binary(Call("operator>=", a, b), Op::kLessEqual, b, a);
}

Tensor& operator+=(Tensor& x, const Operand& y) {
  return named_compound("operator+=", Op::kAdd, x, y);
}
Tensor& operator-=(Tensor& x, const Operand& y) {
  return named_compound("operator-=", Op::kSubtract, x, y);
}
Tensor& operator*=(Tensor& x, const Operand& y) {
  return named_compound("operator*=", Op::kMultiply, x, y);
}
Tensor& operator/=(Tensor& x, const Operand& y) {
  return named_compound("operator/=", Op::kDivide, x, y);
}
Tensor& operator%=(Tensor& x, const Operand& y) {
  return named_compound("operator%=", Op::kFloorMod, x, y);
}
Tensor& operator&=(Tensor& x, const Operand& y) {
  return named_compound("operator&=", Op::kAnd, x, y);
}
Tensor& operator|=(Tensor& x, const Operand& y) {
  return named_compound("operator|=", Op::kOr, x, y);
}
Tensor& operator^=(Tensor& x, const Operand& y) {
  return named_compound("operator^=", Op::kXor, x, y);
}

Tensor pow(const Operand& base, const Operand& exponent) {
  const staged::Number& number = exponent.scalar().number();
  if (base.tensor() == nullptr || exponent.tensor() != nullptr || !number.known() ||
      number.as<double>() != 2) {
    return named_binary("pow", Op::kPow, base, exponent);
  }
  const ops::Input converted(Call("pow", base, exponent), base, ops::promote({&base, &exponent}));
  return square(converted.tensor());
}
Tensor floor_divide(const Operand& a, const Operand& b) {
  return named_binary("floor_divide", Op::kFloorDivide, a, b);
}
Tensor maximum(const Operand& a, const Operand& b) {
  return named_binary("maximum", Op::kMaximum, a, b);
}
Tensor minimum(const Operand& a, const Operand& b) {
  return named_binary("minimum", Op::kMinimum, a, b);
}

Tensor where(const Operand& condition, const Operand& if_true, const Operand& if_false) {
  const Call call("where", condition, if_true, if_false);
  const DType dtype = ops::promote({&if_true, &if_false});
  const ops::Extents extents =
      call.common_extents(ops::extents_of(condition),
                          call.common_extents(ops::extents_of(if_true), ops::extents_of(if_false)));
  ops::Input mask(call, condition, bool_);
  ops::Input first(call, if_true, dtype);
  ops::Input second(call, if_false, dtype);
  return ops::primitive(
      Op::kSelect, {mask.stretched(extents), first.stretched(extents), second.stretched(extents)});
}

Tensor clip(const Tensor& x, const Operand& low, const Operand& high) {
  const Call call("clip", x, low, high);
  const Operand values = x;
  const ops::Input promoted(call, values, ops::promote({&values, &low, &high}));
  return ops::binary(call, Op::kMinimum, ops::binary(call, Op::kMaximum, promoted.tensor(), low),
                     high);
}

}  // namespace dy2st
