// Elementwise ops of several operands.
#include "frontend/tensor/binary.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "dy2st/ops.h"
#include "frontend/tensor/formula.h"
#include "frontend/tensor/operands.h"

namespace dy2st::ops {
namespace {

/// The primitive that does an op's work, and the dtype of its operands.
struct Plan {
  Op op;
  DType dtype;
  std::optional<DType> rounded_to = std::nullopt;
};

bool exceeds(const Operand& operand, DType dtype) {
  return operand.tensor() == nullptr && may_exceed(operand.scalar(), dtype);
}

/// Whether it is a C++ number that a 16-bit float might round, or take for 0 or infinity.
bool needs_float32(const Operand& operand) {
  if (operand.tensor() != nullptr) return false;
  const Number& number = operand.scalar().number();
  if (!number.known()) return true;
  const float size = std::abs(number.as<float>());
  const bool has_few_digits = std::bit_cast<uint32_t>(size) % (1U << 16U) == 0;
  return size != 0 && !(has_few_digits && size >= 0x1p-14F && size < 0x1p16F);
}

Plan make_plan(const Call& call, Op op, const Operand& a, const Operand& b) {
  const DType dtype = promote({&a, &b});
  const bool is_arithmetic = op >= Op::kAdd && op <= Op::kPow;
  if (is_arithmetic && runtime::is_float(dtype) && runtime::is_narrow(dtype) &&
      (needs_float32(a) || needs_float32(b))) {
    return {op, float32, dtype};
  }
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
      return {op, dtype == bool_ ? int32 : dtype};
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
      if (runtime::is_float(dtype)) call.fail("the operands must be bools or integers");
      return {op, dtype};
    default:  // A comparison, which is exact for a number that the dtype cannot hold.
      return {op, exceeds(a, dtype) || exceeds(b, dtype) ? int64 : dtype};
  }
}

/// Integers cannot be divided by zero or raised to a negative power.
void check_right_operand(const Call& call, Plan plan, const Operand& operand, const Tensor& left,
                         const Tensor& right) {
  const bool divides =
      plan.op == Op::kFloorDivide || plan.op == Op::kFloorMod || plan.op == Op::kTruncMod;
  if (!runtime::is_integer(plan.dtype) || (!divides && plan.op != Op::kPow)) return;
  const auto is_allowed = [&] {
    if (operand.tensor() != nullptr) {
      const Op test = divides ? Op::kNotEqual : Op::kLessEqual;
      return Fact(reduce_all(Op::kMin, primitive(test, {constant(0, plan.dtype), right})));
    }
    const Dim value(staged::convert(operand.scalar().number(), staged::Kind::kI64));
    return divides ? value != 0 : value >= 0;
  }();
  if (is_allowed.is(true)) return;
  call.require(is_allowed | (count_of(left) == 0),
               divides ? "integer division by zero" : "an integer cannot have a negative power");
}

Tensor named_binary(std::string_view name, Op op, const Operand& a, const Operand& b) {
  return binary(Call(name, a, b), op, a, b);
}

Tensor& named_compound(std::string_view name, Op op, Tensor& x, const Operand& y) {
  compound(Call(name, x, y), op, x, y);
  return x;
}

}  // namespace

Tensor binary_in(DType dtype, const Call& call, Op op, const Operand& a, const Operand& b,
                 const Attributes& attributes) {
  const std::optional<Dims> dims = stretch_for(call, {&a, &b});
  Input left(call, a, dtype);
  Input right(call, b, dtype);
  const Tensor& first = left.stretched(dims);
  check_right_operand(call, {op, dtype}, b, first, right.tensor());
  return primitive(op, {first, right.stretched(dims)}, attributes);
}

Tensor binary(const Call& call, Op op, const Operand& a, const Operand& b) {
  const Plan plan = make_plan(call, op, a, b);
  if (plan.rounded_to) return cast(binary_in(plan.dtype, call, plan.op, a, b), *plan.rounded_to);
  return binary_in(plan.dtype, call, plan.op, a, b);
}

void compound(const Call& call, Op op, Tensor& x, const Operand& y) {
  const DType dtype = x.dtype();
  const Plan plan = make_plan(call, op, x, y);
  if (category(plan.dtype) != category(dtype)) {
    call.fail(absl::StrCat("the ", text(plan.dtype), " result cannot be stored as ", text(dtype)));
  }
  std::optional<Dims> dims;
  if (y.tensor() != nullptr && y.tensor()->ndim() > 0) {
    dims = dims_of(x);
    call.require_broadcast(dims_of(y), *dims);
  }
  Input right(call, y, plan.dtype);
  check_right_operand(call, plan, y, x, right.tensor());
  if (plan.dtype == dtype) return primitive_in_place(x, plan.op, {x, right.stretched(dims)});
  x = cast(primitive(plan.op, {cast(x, plan.dtype), right.stretched(dims)}), dtype);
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

Tensor add(const Operand& a, const Operand& b) { return a + b; }
Tensor subtract(const Operand& a, const Operand& b) { return a - b; }
Tensor multiply(const Operand& a, const Operand& b) { return a * b; }
Tensor divide(const Operand& a, const Operand& b) { return a / b; }
Tensor remainder(const Operand& a, const Operand& b) { return a % b; }
Tensor equal(const Operand& a, const Operand& b) { return a == b; }
Tensor not_equal(const Operand& a, const Operand& b) { return a != b; }
Tensor less(const Operand& a, const Operand& b) { return a < b; }
Tensor less_equal(const Operand& a, const Operand& b) { return a <= b; }
Tensor greater(const Operand& a, const Operand& b) { return a > b; }
Tensor greater_equal(const Operand& a, const Operand& b) { return a >= b; }
Tensor bitwise_and(const Operand& a, const Operand& b) { return a & b; }
Tensor bitwise_or(const Operand& a, const Operand& b) { return a | b; }
Tensor bitwise_xor(const Operand& a, const Operand& b) { return a ^ b; }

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

Tensor logical_and(const Operand& a, const Operand& b) {
  return ops::binary_in(bool_, Call("logical_and", a, b), Op::kAnd, a, b);
}
Tensor logical_or(const Operand& a, const Operand& b) {
  return ops::binary_in(bool_, Call("logical_or", a, b), Op::kOr, a, b);
}
Tensor logical_xor(const Operand& a, const Operand& b) {
  return ops::binary_in(bool_, Call("logical_xor", a, b), Op::kXor, a, b);
}

Tensor where(const Operand& condition, const Operand& if_true, const Operand& if_false) {
  const Call call("where", condition, if_true, if_false);
  const DType dtype = ops::promote({&if_true, &if_false});
  const auto dims = ops::stretch_for(call, {&condition, &if_true, &if_false});
  ops::Input mask(call, condition, bool_);
  ops::Input first(call, if_true, dtype);
  ops::Input second(call, if_false, dtype);
  return ops::primitive(Op::kSelect,
                        {mask.stretched(dims), first.stretched(dims), second.stretched(dims)});
}

Tensor clip(const Tensor& x, const Operand& low, const Operand& high) {
  const Call call("clip", x, low, high);
  const Operand values = x;
  const DType dtype = ops::promote({&values, &low, &high});
  if (runtime::is_float(dtype)) return ops::formula<ops::formulas::Clip>(call, dtype, x, low, high);
  const ops::Input promoted(call, values, dtype);
  return ops::binary(call, Op::kMinimum, ops::binary(call, Op::kMaximum, promoted.tensor(), low),
                     high);
}

}  // namespace dy2st
