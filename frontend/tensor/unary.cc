// Elementwise ops of one operand.
#include <limits>
#include <numbers>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::Op;
using ops::primitive;

Tensor as_float(const Tensor& x) { return ops::cast(x, ops::floating(x.dtype())); }

Tensor float_function(Op op, const Tensor& x) {
  if (runtime::is_float(x.dtype())) return primitive(op, {x});
  return primitive(op, {as_float(x)});
}

Tensor rounded(Op op, const Tensor& x) {
  return runtime::is_float(x.dtype()) ? primitive(op, {x}) : x;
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

Tensor abs(const Tensor& x) { return x.dtype() == bool_ ? x : primitive(Op::kAbs, {x}); }

Tensor square(const Tensor& x) {
  return x.dtype() == bool_ ? ops::cast(x, int32) : primitive(Op::kMultiply, {x, x});
}

Tensor sign(const Tensor& x) {
  const DType dtype = x.dtype();
  if (dtype == bool_) Call("sign", x).fail("bools have no sign; use astype");
  const Tensor direction = ops::cast(x > 0, dtype) - ops::cast(x < 0, dtype);
  return runtime::is_float(dtype) ? where(isnan(x), x, direction) : direction;
}

Tensor floor(const Tensor& x) { return rounded(Op::kFloor, x); }
Tensor ceil(const Tensor& x) { return rounded(Op::kCeil, x); }

Tensor sqrt(const Tensor& x) { return float_function(Op::kSqrt, x); }
Tensor exp(const Tensor& x) { return float_function(Op::kExp, x); }
Tensor log(const Tensor& x) { return float_function(Op::kLog, x); }
Tensor log1p(const Tensor& x) { return float_function(Op::kLog1p, x); }
Tensor sin(const Tensor& x) { return float_function(Op::kSin, x); }
Tensor cos(const Tensor& x) { return float_function(Op::kCos, x); }
Tensor tanh(const Tensor& x) { return float_function(Op::kTanh, x); }
Tensor erf(const Tensor& x) { return float_function(Op::kErf, x); }

// Where exp overflows, the quotient is the 0 that it should be.
Tensor sigmoid(const Tensor& x) { return 1 / (1 + exp(-as_float(x))); }

// `false` is the zero that widens no dtype.
Tensor relu(const Tensor& x) { return maximum(x, false); }

Tensor gelu(const Tensor& x) {
  const Tensor values = as_float(x);
  const Tensor gate = 1 + erf(values * (std::numbers::sqrt2 / 2));
  return 0.5 * values * gate;
}

Tensor isnan(const Tensor& x) { return primitive(Op::kNotEqual, {x, x}); }

Tensor isfinite(const Tensor& x) {
  if (!runtime::is_float(x.dtype())) return primitive(Op::kEqual, {x, x});
  return abs(x) < std::numeric_limits<double>::infinity();
}

Tensor logical_not(const Tensor& x) { return primitive(Op::kNot, {ops::cast(x, bool_)}); }

}  // namespace dy2st
