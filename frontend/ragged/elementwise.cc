// Ops on each value, which are those of tensors once the operands are lined up.
#include <string_view>

#include "dy2st/creation.h"
#include "dy2st/ops.h"
#include "dy2st/ragged.h"
#include "frontend/ragged/alignment.h"
#include "frontend/ragged/levels.h"

namespace dy2st {
namespace {

using ops::Alignment;
using Any = detail::RaggedOperand;

RaggedTensor unary(Tensor (*op)(const Tensor&), const RaggedTensor& x) {
  return ops::partitioned(ops::splits_in(x), op(ops::values_in(x)));
}

RaggedTensor binary(std::string_view name, Tensor (*op)(const Operand&, const Operand&),
                    const Any& a, const Any& b) {
  const Alignment aligned(name, {&a, &b});
  return aligned.partitioned(op(aligned[0], aligned[1]));
}

RaggedTensor& compound(std::string_view name, Tensor& (*op)(Tensor&, const Operand&),
                       RaggedTensor& x, const Any& y) {
  const Any target = x;
  ops::Call(name).require(y.splits().size() <= target.splits().size(),
                          "the right operand has ragged rank ", std::ssize(y.splits()),
                          ", and the left one only ", x.ragged_rank());
  op(detail::RaggedParts::values(x), Alignment(name, {&target, &y})[1]);
  return x;
}

}  // namespace

RaggedTensor operator+(const Any& a, const Any& b) { return binary("operator+", operator+, a, b); }
RaggedTensor operator-(const Any& a, const Any& b) { return binary("operator-", operator-, a, b); }
RaggedTensor operator*(const Any& a, const Any& b) { return binary("operator*", operator*, a, b); }
RaggedTensor operator/(const Any& a, const Any& b) { return binary("operator/", operator/, a, b); }
RaggedTensor operator%(const Any& a, const Any& b) { return binary("operator%", operator%, a, b); }
RaggedTensor operator&(const Any& a, const Any& b) { return binary("operator&", operator&, a, b); }
RaggedTensor operator|(const Any& a, const Any& b) { return binary("operator|", operator|, a, b); }
RaggedTensor operator^(const Any& a, const Any& b) { return binary("operator^", operator^, a, b); }
RaggedTensor operator==(const Any& a, const Any& b) {
  return binary("operator==", operator==, a, b);
}
RaggedTensor operator!=(const Any& a, const Any& b) {
  return binary("operator!=", operator!=, a, b);
}
RaggedTensor operator<(const Any& a, const Any& b) { return binary("operator<", operator<, a, b); }
RaggedTensor operator<=(const Any& a, const Any& b) {
  return binary("operator<=", operator<=, a, b);
}
RaggedTensor operator>(const Any& a, const Any& b) { return binary("operator>", operator>, a, b); }
RaggedTensor operator>=(const Any& a, const Any& b) {
  return binary("operator>=", operator>=, a, b);
}
RaggedTensor operator-(const RaggedTensor& x) { return unary(operator-, x); }
RaggedTensor operator~(const RaggedTensor& x) { return unary(operator~, x); }

RaggedTensor& operator+=(RaggedTensor& x, const Any& y) {
  return compound("operator+=", operator+=, x, y);
}
RaggedTensor& operator-=(RaggedTensor& x, const Any& y) {
  return compound("operator-=", operator-=, x, y);
}
RaggedTensor& operator*=(RaggedTensor& x, const Any& y) {
  return compound("operator*=", operator*=, x, y);
}
RaggedTensor& operator/=(RaggedTensor& x, const Any& y) {
  return compound("operator/=", operator/=, x, y);
}
RaggedTensor& operator%=(RaggedTensor& x, const Any& y) {
  return compound("operator%=", operator%=, x, y);
}
RaggedTensor& operator&=(RaggedTensor& x, const Any& y) {
  return compound("operator&=", operator&=, x, y);
}
RaggedTensor& operator|=(RaggedTensor& x, const Any& y) {
  return compound("operator|=", operator|=, x, y);
}
RaggedTensor& operator^=(RaggedTensor& x, const Any& y) {
  return compound("operator^=", operator^=, x, y);
}

RaggedTensor abs(const RaggedTensor& x) { return unary(abs, x); }
RaggedTensor square(const RaggedTensor& x) { return unary(square, x); }
RaggedTensor sign(const RaggedTensor& x) { return unary(sign, x); }
RaggedTensor floor(const RaggedTensor& x) { return unary(floor, x); }
RaggedTensor ceil(const RaggedTensor& x) { return unary(ceil, x); }
RaggedTensor sqrt(const RaggedTensor& x) { return unary(sqrt, x); }
RaggedTensor exp(const RaggedTensor& x) { return unary(exp, x); }
RaggedTensor log(const RaggedTensor& x) { return unary(log, x); }
RaggedTensor log1p(const RaggedTensor& x) { return unary(log1p, x); }
RaggedTensor sin(const RaggedTensor& x) { return unary(sin, x); }
RaggedTensor cos(const RaggedTensor& x) { return unary(cos, x); }
RaggedTensor tanh(const RaggedTensor& x) { return unary(tanh, x); }
RaggedTensor erf(const RaggedTensor& x) { return unary(erf, x); }
RaggedTensor sigmoid(const RaggedTensor& x) { return unary(sigmoid, x); }
RaggedTensor relu(const RaggedTensor& x) { return unary(relu, x); }
RaggedTensor gelu(const RaggedTensor& x) { return unary(gelu, x); }
RaggedTensor isnan(const RaggedTensor& x) { return unary(isnan, x); }
RaggedTensor isfinite(const RaggedTensor& x) { return unary(isfinite, x); }
RaggedTensor logical_not(const RaggedTensor& x) { return unary(logical_not, x); }
RaggedTensor signbit(const RaggedTensor& x) { return unary(signbit, x); }
RaggedTensor trunc(const RaggedTensor& x) { return unary(trunc, x); }
RaggedTensor round(const RaggedTensor& x) { return unary(round, x); }
RaggedTensor reciprocal(const RaggedTensor& x) { return unary(reciprocal, x); }
RaggedTensor expm1(const RaggedTensor& x) { return unary(expm1, x); }
RaggedTensor log2(const RaggedTensor& x) { return unary(log2, x); }
RaggedTensor log10(const RaggedTensor& x) { return unary(log10, x); }
RaggedTensor tan(const RaggedTensor& x) { return unary(tan, x); }
RaggedTensor asin(const RaggedTensor& x) { return unary(asin, x); }
RaggedTensor acos(const RaggedTensor& x) { return unary(acos, x); }
RaggedTensor atan(const RaggedTensor& x) { return unary(atan, x); }
RaggedTensor sinh(const RaggedTensor& x) { return unary(sinh, x); }
RaggedTensor cosh(const RaggedTensor& x) { return unary(cosh, x); }
RaggedTensor asinh(const RaggedTensor& x) { return unary(asinh, x); }
RaggedTensor acosh(const RaggedTensor& x) { return unary(acosh, x); }
RaggedTensor atanh(const RaggedTensor& x) { return unary(atanh, x); }
RaggedTensor isinf(const RaggedTensor& x) { return unary(isinf, x); }
RaggedTensor zeros_like(const RaggedTensor& x) { return unary(zeros_like, x); }
RaggedTensor ones_like(const RaggedTensor& x) { return unary(ones_like, x); }

RaggedTensor full_like(const RaggedTensor& x, const Scalar& value) {
  return ops::partitioned(x.splits_, full_like(x.values_, value));
}

RaggedTensor pow(const Any& a, const Any& b) { return binary("pow", pow, a, b); }
RaggedTensor floor_divide(const Any& a, const Any& b) {
  return binary("floor_divide", floor_divide, a, b);
}
RaggedTensor maximum(const Any& a, const Any& b) { return binary("maximum", maximum, a, b); }
RaggedTensor minimum(const Any& a, const Any& b) { return binary("minimum", minimum, a, b); }
RaggedTensor operator<<(const Any& a, const Any& b) {
  return binary("operator<<", operator<<, a, b);
}
RaggedTensor operator>>(const Any& a, const Any& b) {
  return binary("operator>>", operator>>, a, b);
}
RaggedTensor fmod(const Any& a, const Any& b) { return binary("fmod", fmod, a, b); }
RaggedTensor atan2(const Any& a, const Any& b) { return binary("atan2", atan2, a, b); }
RaggedTensor hypot(const Any& a, const Any& b) { return binary("hypot", hypot, a, b); }
RaggedTensor copysign(const Any& a, const Any& b) { return binary("copysign", copysign, a, b); }
RaggedTensor nextafter(const Any& a, const Any& b) { return binary("nextafter", nextafter, a, b); }
RaggedTensor logaddexp(const Any& a, const Any& b) { return binary("logaddexp", logaddexp, a, b); }
RaggedTensor logical_and(const Any& a, const Any& b) {
  return binary("logical_and", logical_and, a, b);
}
RaggedTensor logical_or(const Any& a, const Any& b) {
  return binary("logical_or", logical_or, a, b);
}
RaggedTensor logical_xor(const Any& a, const Any& b) {
  return binary("logical_xor", logical_xor, a, b);
}

RaggedTensor where(const Any& condition, const Any& if_true, const Any& if_false) {
  const Alignment aligned("where", {&condition, &if_true, &if_false});
  return aligned.partitioned(where(aligned[0], aligned[1], aligned[2]));
}

RaggedTensor clip(const Any& x, const Any& low, const Any& high) {
  const Alignment aligned("clip", {&x, &low, &high});
  const Operand values = aligned[0];
  return aligned.partitioned(
      clip(values.tensor() != nullptr ? *values.tensor() : scalar(values.scalar()), aligned[1],
           aligned[2]));
}

}  // namespace dy2st
