// Elementwise functions of two operands that are more than one arithmetic primitive.
#include <optional>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "dy2st/ops/elementwise.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/formula.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"
#include "runtime/math/sleef.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::Op;
using ops::primitive;

/// `function` gets the operands in `dtype`, each with the common shape or rank 0.
Tensor combine(const Call& call, const Operand& a, const Operand& b, DType dtype,
               absl::FunctionRef<Tensor(const Tensor&, const Tensor&)> function) {
  const std::optional<ops::Dims> dims = ops::stretch_for(call, {&a, &b});
  ops::Input left(call, a, dtype);
  ops::Input right(call, b, dtype);
  return function(left.stretched(dims), right.stretched(dims));
}

DType float_dtype(const Operand& a, const Operand& b) {
  return ops::floating(ops::promote({&a, &b}));
}

Tensor by_sleef(std::string_view name, const Operand& a, const Operand& b) {
  return combine(Call(name, a, b), a, b, float_dtype(a, b), [&](const Tensor& x, const Tensor& y) {
    return primitive(Op::kSleef, {x, y}, {runtime::math::sleef_index(name)});
  });
}

Tensor shift(std::string_view name, Op op, const Operand& x, const Operand& count) {
  const Call call(name, x, count);
  const DType dtype = ops::promote({&x, &count});
  if (!runtime::is_integer(dtype)) call.fail("the operands must be integers");
  return combine(call, x, count, dtype,
                 [&](const Tensor& a, const Tensor& b) { return primitive(op, {a, b}); });
}

}  // namespace

Tensor atan2(const Operand& y, const Operand& x) { return by_sleef("atan2", y, x); }
Tensor hypot(const Operand& a, const Operand& b) { return by_sleef("hypot", a, b); }
Tensor copysign(const Operand& magnitude, const Operand& sign) {
  return ops::formula<ops::formulas::Copysign>(Call("copysign", magnitude, sign),
                                               float_dtype(magnitude, sign), magnitude, sign);
}

Tensor nextafter(const Operand& from, const Operand& toward) {
  if (runtime::is_narrow(float_dtype(from, toward))) {
    Call("nextafter", from, toward).fail("it takes no 16-bit floats; use astype");
  }
  return by_sleef("nextafter", from, toward);
}

Tensor fmod(const Operand& a, const Operand& b) {
  const Call call("fmod", a, b);
  const DType dtype = ops::promote({&a, &b});
  if (runtime::is_float(dtype)) return ops::formula<ops::formulas::Fmod>(call, dtype, a, b);
  return combine(call, a, b, dtype == bool_ ? int32 : dtype, [&](const Tensor& x, const Tensor& y) {
    call.require(ops::Fact(ops::reduce_all(Op::kMin, y != 0)) | (ops::count_of(x) == 0),
                 "integer division by zero");
    return primitive(Op::kTruncMod, {x, y});
  });
}

Tensor logaddexp(const Operand& a, const Operand& b) {
  return ops::formula<ops::formulas::LogAddExp>(Call("logaddexp", a, b), float_dtype(a, b), a, b);
}

Tensor operator<<(const Operand& x, const Operand& count) {
  return shift("operator<<", Op::kShiftLeft, x, count);
}
Tensor operator>>(const Operand& x, const Operand& count) {
  return shift("operator>>", Op::kShiftRight, x, count);
}
Tensor bitwise_left_shift(const Operand& a, const Operand& b) {
  return shift("bitwise_left_shift", Op::kShiftLeft, a, b);
}
Tensor bitwise_right_shift(const Operand& a, const Operand& b) {
  return shift("bitwise_right_shift", Op::kShiftRight, a, b);
}

}  // namespace dy2st
