// float32 exp, log, tanh and erf, within about 1 ULP, over the policy of runtime/math/policy.h.
// The polynomials are minimax fits of the result's relative error, with each coefficient rounded to
// float32 before the higher ones were fitted again.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include "runtime/math/policy.h"

namespace dy2st::runtime::math {
namespace detail {

inline constexpr int kFractionBits = 23;
// ln 2 in two parts. The first is short, so that its product with any exponent is exact.
inline constexpr float kLn2High = 0x1.62e4p-1F;
inline constexpr float kLn2Low = static_cast<float>(std::numbers::ln2 - kLn2High);
// Adding this rounds a small number to an integer, which the low bits of the sum then hold.
inline constexpr float kRounder = 0x1.8p23F;

// exp(r) on [-ln 2 / 2, ln 2 / 2].
inline constexpr std::array kExp = {0.0013820739F, 0.008368676F, 0.041668266F, 0.16666521F,
                                    0.49999994F,   1.0F,         1.0F};
// (log(1 + f) - f) / f^2 on [sqrt(1/2) - 1, sqrt(2) - 1].
inline constexpr std::array kLog = {-0.07622856F, 0.129085F,    -0.1324469F,
                                    0.14181219F,  -0.16608763F, 0.20002F,
                                    -0.250016F,   0.33333325F,  -0.49999988F};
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

/// exp(x) = fraction * 2^n, where `rounded` is kRounder + n.
template <class Float>
struct SplitExp {
  Float fraction;
  Float rounded;
};

template <class Ops, class Float>
SplitExp<Float> split_exp(Ops& ops, Float x) {
  const Float rounded =
      ops.fma(x, ops.constant(std::numbers::log2e_v<float>), ops.constant(kRounder));
  const Float n = ops.sub(rounded, ops.constant(kRounder));
  const Float coarse = ops.fma(n, ops.constant(-kLn2High), x);
  const Float rest = ops.fma(n, ops.constant(-kLn2Low), coarse);
  return {polynomial(ops, rest, kExp), rounded};
}

/// Only the low 9 bits of `n` count.
template <class Ops, class Int>
auto power_of_two(Ops& ops, Int n) {
  return ops.from_bits(ops.shift_left(ops.int_add(n, ops.int_constant(127)), kFractionBits));
}

/// exp(x) where that is a normal number, or NaN.
template <class Ops, class Float>
Float moderate_exp(Ops& ops, Float x) {
  const SplitExp<Float> split = split_exp(ops, x);
  return ops.mul(split.fraction, power_of_two(ops, ops.to_bits(split.rounded)));
}

}  // namespace detail

template <class Ops, class Float>
Float exp(Ops& ops, Float x) {
  // Lanes that give 0 compute on 0: masked inputs are common, and underflowing products are slow.
  const Float zero = ops.constant(0);
  const auto vanishes = ops.less(x, ops.constant(-104));
  const auto split = detail::split_exp(ops, ops.select(vanishes, zero, at_most(ops, x, 89)));
  // 2^n is applied in halves, since it may be out of range where the result is not.
  const auto n = ops.int_sub(ops.to_bits(split.rounded),
                             ops.int_constant(std::bit_cast<int32_t>(detail::kRounder)));
  const auto half = ops.shift_right(n, 1);
  const Float halfway = ops.mul(split.fraction, detail::power_of_two(ops, half));
  const Float result = ops.mul(halfway, detail::power_of_two(ops, ops.int_sub(n, half)));
  return ops.select(vanishes, zero, result);
}

template <class Ops, class Float>
Float log(Ops& ops, Float x) {
  using Limits = std::numeric_limits<float>;
  const Float zero = ops.constant(0);
  const Float one = ops.constant(1);
  const auto subnormal = ops.less(x, ops.constant(Limits::min()));
  const auto bits = ops.to_bits(ops.mul(x, ops.select(subnormal, ops.constant(0x1p23), one)));

  // x = 2^n (1 + f), with 1 + f in [sqrt(1/2), sqrt(2)).
  const auto root_half = ops.int_constant(std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2));
  const auto exponent = ops.shift_right(ops.int_sub(bits, root_half), detail::kFractionBits);
  const Float f = ops.sub(
      ops.from_bits(ops.int_sub(bits, ops.shift_left(exponent, detail::kFractionBits))), one);
  const Float scaling = ops.select(subnormal, ops.constant(23), zero);
  const Float n = ops.sub(ops.int_to_float(exponent), scaling);

  const Float slope = ops.mul(f, polynomial(ops, f, detail::kLog));
  const Float tail = ops.fma(f, slope, ops.mul(n, ops.constant(detail::kLn2Low)));
  const Float rest = ops.add(f, tail);
  const Float finite = ops.fma(n, ops.constant(detail::kLn2High), rest);

  const Float positive = ops.select(ops.less(x, ops.constant(Limits::infinity())), finite, x);
  const Float other = ops.select(ops.equal(x, zero), ops.constant(-Limits::infinity()),
                                 ops.constant(Limits::quiet_NaN()));
  return ops.select(ops.less(zero, x), positive, other);
}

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

}  // namespace dy2st::runtime::math
