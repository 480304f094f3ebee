// Elementwise functions of two operands that are more than one arithmetic primitive.
#include <string_view>

#include "dy2st/ops/elementwise.h"
#include "frontend/tensor/binary.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/formula.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"
#include "runtime/math/sleef.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::Op;

DType float_dtype(const Operand& a, const Operand& b) {
  return ops::floating(ops::promote({&a, &b}));
}

Tensor by_sleef(std::string_view name, const Operand& a, const Operand& b) {
  return ops::binary_in(float_dtype(a, b), Call(name, a, b), Op::kSleef, a, b,
                        {runtime::math::sleef_index(name)});
}

Tensor shift(std::string_view name, Op op, const Operand& x, const Operand& count) {
  const Call call(name, x, count);
  const DType dtype = ops::promote({&x, &count});
  if (!runtime::is_integer(dtype)) call.fail("the operands must be integers");
  return ops::binary_in(dtype, call, op, x, count);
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
  return ops::binary_in(dtype == bool_ ? int32 : dtype, call, Op::kTruncMod, a, b);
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
