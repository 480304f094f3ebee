// The policy of runtime/math/policy.h behind operators, so that a formula reads as one.
#pragma once

#include "runtime/math/policy.h"
#include "runtime/op.h"

namespace dy2st::runtime::math {

/// Lanes of `T`. Beyond the policy, `Ops` has sqrt, maximum, minimum and transcendental<Op>.
template <class T, class Ops, class Float>
struct Real {
  using Element = T;

  Real with(Float other) const { return {ops, other}; }
  Real of(double number) const { return with(ops->constant(number)); }
  Real of(Real other) const { return other; }

  template <Op kOp>
  Real through() const {
    return with(ops->template transcendental<kOp>(value));
  }

  // The right operand is a Real or a number.
  Real operator+(auto other) const { return with(ops->add(value, of(other).value)); }
  Real operator-(auto other) const { return with(ops->sub(value, of(other).value)); }
  Real operator*(auto other) const { return with(ops->mul(value, of(other).value)); }
  Real operator/(auto other) const { return with(ops->div(value, of(other).value)); }
  Real operator-() const { return with(ops->negate(value)); }
  auto operator<(auto other) const { return ops->less(value, of(other).value); }
  auto operator>(auto other) const { return ops->less(of(other).value, value); }
  auto equals(auto other) const { return ops->equal(value, of(other).value); }

  /// This where the mask holds, and `other` elsewhere.
  Real where(auto mask, auto other) const {
    return with(ops->select(mask, value, of(other).value));
  }
  Real signed_as(Real sign) const { return with(ops->copysign(value, sign.value)); }
  Real at_least(auto low) const { return with(ops->maximum(value, of(low).value)); }
  Real at_most(auto high) const { return with(ops->minimum(value, of(high).value)); }
  Real fmod(Real divisor) const { return with(ops->fmod(value, divisor.value)); }
  Real polynomial(const auto& coefficients) const {
    return with(math::polynomial(*ops, value, coefficients));
  }

  Real abs() const { return with(ops->abs(value)); }
  Real floor() const { return with(ops->floor(value)); }
  Real sqrt() const { return with(ops->sqrt(value)); }
  Real exp() const { return through<Op::kExp>(); }
  Real log1p() const { return through<Op::kLog1p>(); }
  Real erf() const { return through<Op::kErf>(); }

  Ops* ops;
  Float value;
};

}  // namespace dy2st::runtime::math
