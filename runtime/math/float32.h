// float32 tanh, erf, sin and cos, within about 1 ULP, over the policy of runtime/math/policy.h.
#pragma once

#include <array>
#include <limits>
#include <numbers>

#include "runtime/math/exp_log.h"
#include "runtime/math/policy.h"

namespace dy2st::runtime::math {
namespace detail {

// (tanh(x) - x) / x^3, in x^2, on [0, kTanhSplit].
inline constexpr float kTanhSplit = 0.9F;
inline constexpr std::array kTanh = {-0.00045571613F, 0.0025834383F, -0.008265464F, 0.021664094F,
                                     -0.053929474F,   0.13332981F,   -0.33333322F};
// erf(x) / x - 1, in x^2, on [0, 1].
inline constexpr std::array kErfNear = {7.806903e-05F, -0.0007997853F, 0.005187162F, -0.026853347F,
                                        0.11283579F,   -0.37612626F,   0.12837917F};
// log(erfc(x)) / x + 1 on [1, 4].
inline constexpr std::array kErfFar = {-1.41316605e-05F, 0.00035231313F, -0.0037645958F,
                                       0.024025403F,     -0.10654902F,   -0.6349583F,
                                       -0.12869716F};

// pi / 2 in three parts, and how far they reduce an angle well.
inline constexpr std::array kHalfPi = {0x1.921fb6p+0F, -0x1.777a5cp-25F, -0x1.ee59dap-50F};
inline constexpr float kLargestAngle = 0x1p15F;
// Taylor's (sin(r) - r) / r^3 and (cos(r) - 1 + r^2 / 2) / r^4, in r^2.
inline constexpr std::array kSin = {1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6};
inline constexpr std::array kCos = {-1.0F / 3628800, 1.0F / 40320, -1.0F / 720, 1.0F / 24};

/// sin(size + turns * pi / 2) for a size that is not negative; NaN beyond kLargestAngle.
template <class Ops, class Float>
Float turned_sin(Ops& ops, Float size, int turns) {
  const Float zero = ops.constant(0);
  const Float rounded =
      ops.fma(size, ops.constant(2 * std::numbers::inv_pi), ops.constant(kRounder<float>));
  const Float n = ops.sub(ops.constant(kRounder<float>), rounded);  // Minus the quarter turns.
  // The rest of the angle is high + low. The first step is exact, and the second's error is kept.
  const Float coarse = ops.fma(n, ops.constant(kHalfPi[0]), size);
  const Float step = ops.mul(n, ops.constant(kHalfPi[1]));
  const Float high = ops.add(coarse, step);
  const Float lost = ops.fma(n, ops.constant(kHalfPi[1]), ops.sub(coarse, high));
  const Float low = ops.fma(n, ops.constant(kHalfPi[2]), lost);

  const Float square = ops.mul(high, high);
  const Float cube = ops.mul(square, high);
  const Float sine = ops.add(high, ops.fma(cube, polynomial(ops, square, kSin), low));
  const Float minus_half = ops.mul(high, ops.constant(-0.5));
  const Float small = ops.fma(cube, polynomial(ops, square, kCos), ops.sub(zero, low));
  const Float cosine = ops.add(ops.fma(minus_half, high, ops.mul(small, high)), ops.constant(1));

  const auto quarter = ops.int_add(ops.to_bits(rounded), ops.int_constant(turns));
  const Float odd = ops.from_bits(ops.shift_left(ops.bit_and(quarter, ops.int_constant(1)), 30));
  const auto sign = ops.shift_left(ops.shift_right(quarter, 1), 31);
  const Float value = ops.select(ops.less(zero, odd), cosine, sine);
  const Float result = ops.from_bits(ops.int_add(ops.to_bits(value), sign));
  return ops.select(ops.less(size, ops.constant(kLargestAngle)), result,
                    ops.constant(std::numeric_limits<float>::quiet_NaN()));
}

/// exp(x) where that is a normal number, or NaN.
template <class Ops, class Float>
Float moderate_exp(Ops& ops, Float x) {
  const SplitExp<Float> split = split_exp<float>(ops, x);
  return ops.mul(split.fraction, power_of_two<float>(ops, ops.to_bits(split.rounded)));
}

}  // namespace detail

template <class Ops, class Float>
Float tanh(Ops& ops, Float x) {
  const Float one = ops.constant(1);
  const Float size = at_most(ops, ops.abs(x), 10);
  const Float square = ops.mul(size, size);
  const Float near = ops.fma(size, ops.mul(square, polynomial(ops, square, detail::kTanh)), size);
  const Float growth = detail::moderate_exp(ops, ops.add(size, size));
  const Float far = ops.sub(one, ops.div(ops.constant(2), ops.add(growth, one)));
  return ops.copysign(ops.select(ops.less(size, ops.constant(detail::kTanhSplit)), near, far), x);
}

template <class Ops, class Float>
Float erf(Ops& ops, Float x) {
  const Float one = ops.constant(1);
  const Float size = at_most(ops, ops.abs(x), 4);
  const Float near = ops.fma(size, polynomial(ops, ops.mul(size, size), detail::kErfNear), size);
  const Float negated = ops.sub(ops.constant(0), size);
  const Float log_erfc = ops.fma(size, polynomial(ops, size, detail::kErfFar), negated);
  const Float far = ops.sub(one, detail::moderate_exp(ops, log_erfc));
  return ops.copysign(ops.select(ops.less(size, one), near, far), x);
}

// These two give NaN for a large angle, which is SLEEF's to reduce.

template <class Ops, class Float>
Float sin(Ops& ops, Float x) {
  const Float value = detail::turned_sin(ops, ops.abs(x), 0);
  return ops.mul(value, ops.copysign(ops.constant(1), x));
}

template <class Ops, class Float>
Float cos(Ops& ops, Float x) {
  return detail::turned_sin(ops, ops.abs(x), 1);
}

}  // namespace dy2st::runtime::math
