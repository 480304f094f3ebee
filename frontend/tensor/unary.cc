// Elementwise ops of one operand.
#include <limits>
#include <numbers>
#include <string_view>

#include "dy2st/ops/elementwise.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"
#include "frontend/tensor/tiles.h"
#include "runtime/math/sleef.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::Op;
using ops::primitive;

using ops::float_composition;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Tensor float_function(Op op, const Tensor& x, const ops::Attributes& attributes = {}) {
  if (runtime::is_float(x.dtype())) return primitive(op, {x}, attributes);
  return primitive(op, {ops::cast(x, float64)}, attributes);
}

Tensor by_sleef(std::string_view name, const Tensor& x) {
  return float_function(Op::kSleef, x, {runtime::math::sleef_index(name)});
}

Tensor rounded(Op op, const Tensor& x) {
  return runtime::is_float(x.dtype()) ? primitive(op, {x}) : x;
}

/// SLEEF's sinh and cosh overflow a little early. Out there, both are half of exp(|x|).
Tensor hyperbolic(std::string_view name, const Tensor& x) {
  const Tensor size = abs(x);
  const Tensor root = exp(size * 0.5);
  const Tensor far = (name == "sinh" ? copysign(0.5, x) * root : 0.5 * root) * root;
  return where(size > (x.dtype() == float32 ? 88 : 709), far, by_sleef(name, x));
}

/// log(1 + near), or log(2 * size) where `near` could have overflowed.
Tensor inverse_hyperbolic(const Tensor& size, const Tensor& near) {
  const Tensor is_far = size > 0x1p54;
  const Tensor logarithm = log1p(where(is_far, size, near));
  return where(is_far, logarithm + std::numbers::ln2, logarithm);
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
  return ops::in_tiles(x, 0, [&](const Tensor& tile) {
    // Adding 0 takes the sign from a zero, and leaves NaN.
    if (runtime::is_float(dtype)) return where(abs(tile) > 0, copysign(1, tile), tile + 0);
    return clip(tile, dtype == uint8 ? 0 : -1, 1);
  });
}

Tensor signbit(const Tensor& x) {
  if (!runtime::is_float(x.dtype())) return x < 0;
  return ops::in_tiles(x, 0, [](const Tensor& tile) { return copysign(1, tile) < 0; });
}

Tensor trunc(const Tensor& x) { return runtime::is_float(x.dtype()) ? by_sleef("trunc", x) : x; }
Tensor round(const Tensor& x) { return runtime::is_float(x.dtype()) ? by_sleef("rint", x) : x; }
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

Tensor sinh(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) { return hyperbolic("sinh", v); });
}

Tensor cosh(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) { return hyperbolic("cosh", v); });
}

Tensor asinh(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) {
    const Tensor size = abs(v);
    const Tensor squared = square(v);
    return copysign(inverse_hyperbolic(size, size + (squared / (1 + sqrt(1 + squared)))), v);
  });
}

Tensor acosh(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) {
    const Tensor excess = v - 1;
    // Far below -1 the product is positive, and its root would cancel the excess.
    return inverse_hyperbolic(v, excess + sqrt(excess * maximum(v + 1, 1)));
  });
}

// Where exp overflows, the quotient is the 0 that it should be.
Tensor sigmoid(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) { return 1 / (1 + exp(-v)); });
}

// `false` is the zero that widens no dtype.
Tensor relu(const Tensor& x) { return maximum(x, false); }

Tensor gelu(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) {
    const Tensor gate = 1 + erf(v * (std::numbers::sqrt2 / 2));
    return 0.5 * v * gate;
  });
}

Tensor isnan(const Tensor& x) { return primitive(Op::kNotEqual, {x, x}); }

Tensor isinf(const Tensor& x) {
  if (!runtime::is_float(x.dtype())) return isnan(x);
  return ops::in_tiles(x, 0, [](const Tensor& tile) { return abs(tile) == kInfinity; });
}

Tensor isfinite(const Tensor& x) {
  if (!runtime::is_float(x.dtype())) return primitive(Op::kEqual, {x, x});
  return ops::in_tiles(x, 0, [](const Tensor& tile) { return abs(tile) < kInfinity; });
}

Tensor logical_not(const Tensor& x) { return primitive(Op::kNot, {ops::cast(x, bool_)}); }

}  // namespace dy2st
