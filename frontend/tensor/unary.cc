// Elementwise ops of one operand.
#include <string_view>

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

using ops::float_function;
using ops::formula;
using namespace ops::formulas;

Tensor by_sleef(std::string_view name, const Tensor& x) {
  return float_function(Op::kSleef, x, {runtime::math::sleef_index(name)});
}

Tensor rounded(Op op, const Tensor& x) {
  return runtime::is_float(x.dtype()) ? primitive(op, {x}) : x;
}

Tensor as_tensor(const Operand& x) {
  return x.tensor() != nullptr ? *x.tensor() : ops::constant(x.scalar(), x.scalar().dtype());
}

}  // namespace

Tensor operator-(const Tensor& x) {
  if (x.dtype() == bool_) Call("operator-", x).fail("bools cannot be negated; use ~ or astype");
  return primitive(Op::kNegate, {x});
}

Tensor operator~(const Tensor& x) {
  if (runtime::is_float(x.dtype())) {
    Call("operator~", x).fail("the operand must hold bools or integers");
  }
  return primitive(Op::kNot, {x});
}

Tensor negative(const Operand& x) { return -as_tensor(x); }
Tensor positive(const Operand& x) { return as_tensor(x); }
Tensor bitwise_invert(const Operand& x) { return ~as_tensor(x); }

Tensor abs(const Tensor& x) { return x.dtype() == bool_ ? x : primitive(Op::kAbs, {x}); }

Tensor square(const Tensor& x) {
  return x.dtype() == bool_ ? ops::cast(x, int32) : primitive(Op::kMultiply, {x, x});
}

Tensor sign(const Tensor& x) {
  const DType dtype = x.dtype();
  if (dtype == bool_) Call("sign", x).fail("bools have no sign; use astype");
  return runtime::is_float(dtype) ? formula<Sign>(x) : clip(x, dtype == uint8 ? 0 : -1, 1);
}

Tensor signbit(const Tensor& x) {
  return runtime::is_float(x.dtype()) ? formula<Signbit>(x) : x < 0;
}

Tensor trunc(const Tensor& x) { return runtime::is_float(x.dtype()) ? formula<Trunc>(x) : x; }
Tensor round(const Tensor& x) { return runtime::is_float(x.dtype()) ? formula<Round>(x) : x; }
Tensor floor(const Tensor& x) { return rounded(Op::kFloor, x); }
Tensor ceil(const Tensor& x) { return rounded(Op::kCeil, x); }

Tensor reciprocal(const Tensor& x) { return 1 / x; }
Tensor sqrt(const Tensor& x) { return float_function(Op::kSqrt, x); }
Tensor exp(const Tensor& x) { return float_function(Op::kExp, x); }
Tensor log(const Tensor& x) { return float_function(Op::kLog, x); }
Tensor log1p(const Tensor& x) { return float_function(Op::kLog1p, x); }
Tensor sin(const Tensor& x) { return float_function(Op::kSin, x); }
Tensor cos(const Tensor& x) { return float_function(Op::kCos, x); }
Tensor tanh(const Tensor& x) { return float_function(Op::kTanh, x); }
Tensor erf(const Tensor& x) { return float_function(Op::kErf, x); }
Tensor expm1(const Tensor& x) { return by_sleef("expm1", x); }
Tensor log2(const Tensor& x) { return by_sleef("log2", x); }
Tensor log10(const Tensor& x) { return by_sleef("log10", x); }
Tensor tan(const Tensor& x) { return by_sleef("tan", x); }
Tensor asin(const Tensor& x) { return by_sleef("asin", x); }
Tensor acos(const Tensor& x) { return by_sleef("acos", x); }
Tensor atan(const Tensor& x) { return by_sleef("atan", x); }
Tensor atanh(const Tensor& x) { return by_sleef("atanh", x); }

Tensor sinh(const Tensor& x) { return formula<Sinh>(x); }
Tensor cosh(const Tensor& x) { return formula<Cosh>(x); }
Tensor asinh(const Tensor& x) { return formula<Asinh>(x); }
Tensor acosh(const Tensor& x) { return formula<Acosh>(x); }
Tensor sigmoid(const Tensor& x) { return formula<Sigmoid>(x); }
Tensor gelu(const Tensor& x) { return formula<Gelu>(x); }

// `false` is the zero that widens no dtype.
Tensor relu(const Tensor& x) { return maximum(x, false); }

Tensor isnan(const Tensor& x) { return primitive(Op::kNotEqual, {x, x}); }

Tensor isinf(const Tensor& x) {
  return runtime::is_float(x.dtype()) ? formula<IsInf>(x) : isnan(x);
}

Tensor isfinite(const Tensor& x) {
  return runtime::is_float(x.dtype()) ? formula<IsFinite>(x) : primitive(Op::kEqual, {x, x});
}

Tensor logical_not(const Tensor& x) { return primitive(Op::kNot, {ops::cast(x, bool_)}); }

}  // namespace dy2st
