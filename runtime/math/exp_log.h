// exp, log and log1p on either float type `T`, within about 1 ULP, over the policy of
// runtime/math/policy.h.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

#include "runtime/math/policy.h"

namespace dy2st::runtime::math {
namespace detail {

template <class T>
struct Format;

template <>
struct Format<float> {
  using Bits = int32_t;
  // ln 2 in two parts. The first is short, so that its product with any exponent is exact.
  static constexpr float kLn2High = 0x1.62e4p-1F;
  static constexpr float kLn2Low = static_cast<float>(std::numbers::ln2 - kLn2High);
  // Outside these, exp is 0 or infinite.
  static constexpr float kLeastExponent = -104;
  static constexpr float kMostExponent = 89;
  // exp(r) on [-ln 2 / 2, ln 2 / 2].
  static constexpr std::array kExp = {0.0013820739F, 0.008368676F, 0.041668266F, 0.16666521F,
                                      0.49999994F,   1.0F,         1.0F};
  // (log(1 + f) - f) / f^2 on [sqrt(1/2) - 1, sqrt(2) - 1].
  static constexpr std::array kLog = {-0.07622856F, 0.129085F,    -0.1324469F,
                                      0.14181219F,  -0.16608763F, 0.20002F,
                                      -0.250016F,   0.33333325F,  -0.49999988F};
};

template <>
struct Format<double> {
  using Bits = int64_t;
  static constexpr double kLn2High = 0x1.62e42fefa3p-1;
  static constexpr double kLn2Low = 2.8235290563031577e-13;
  static constexpr double kLeastExponent = -746;
  static constexpr double kMostExponent = 710;
  static constexpr std::array kExp = {2.5005889517786066e-08,
                                      2.7630541091781705e-07,
                                      2.75575682794048e-06,
                                      2.480149225461789e-05,
                                      0.00019841269526586227,
                                      0.001388888894448314,
                                      0.00833333333348526,
                                      0.04166666666652666,
                                      0.16666666666666427,
                                      0.5000000000000011,
                                      1.0,
                                      1.0};
  // (log(1 + f) / s - 2) / s^2, in s^2, where s = f / (2 + f). It needs a third of the terms.
  static constexpr std::array kLog = {0.14797725396473896, 0.1531387987889585, 0.18183570732816817,
                                      0.22222198454861644, 0.285714287434959,  0.3999999999940986,
                                      0.6666666666666735};
};

template <class T>
inline constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
template <class T>
inline constexpr T kLeastInteger = static_cast<T>(int64_t{1} << kFractionBits<T>);
/// Adding this rounds a small number to an integer, which the low bits of the sum then hold.
template <class T>
inline constexpr T kRounder = kLeastInteger<T> / 2 * 3;

/// Horner's rule is one chain of dependent steps, which is what a scalar loop waits for. A double's
/// many high terms matter little to the rounding, so they take two chains, in x^2.
template <class Ops, class Float, class T, size_t N>
Float series(Ops& ops, Float x, const std::array<T, N>& coefficients) {
  if constexpr (std::is_same_v<T, float>) {
    return polynomial(ops, x, coefficients);
  } else {
    constexpr size_t kHigh = (N - 1) / 2 * 2;
    const Float square = ops.mul(x, x);
    std::array<Float, 2> chains = {ops.constant(coefficients[0]), ops.constant(coefficients[1])};
#pragma GCC unroll 16
    for (size_t i = 2; i < kHigh; ++i) {
      chains[i % 2] = ops.fma(chains[i % 2], square, ops.constant(coefficients[i]));
    }
    Float sum = ops.fma(chains[0], x, chains[1]);
#pragma GCC unroll 2
    for (size_t i = kHigh; i < N; ++i) sum = ops.fma(sum, x, ops.constant(coefficients[i]));
    return sum;
  }
}

template <class T, class Ops>
auto bits_of(Ops& ops, T value) {
  return ops.int_constant(std::bit_cast<typename Format<T>::Bits>(value));
}

/// exp(x) = fraction * 2^n, where `rounded` is kRounder + n.
template <class Float>
struct SplitExp {
  Float fraction;
  Float rounded;
};

template <class T, class Ops, class Float>
SplitExp<Float> split_exp(Ops& ops, Float x) {
  const Float rounded =
      ops.fma(x, ops.constant(std::numbers::log2e_v<T>), ops.constant(kRounder<T>));
  const Float n = ops.sub(rounded, ops.constant(kRounder<T>));
  const Float coarse = ops.fma(n, ops.constant(-Format<T>::kLn2High), x);
  const Float rest = ops.fma(n, ops.constant(-Format<T>::kLn2Low), coarse);
  return {series(ops, rest, Format<T>::kExp), rounded};
}

/// Only as many low bits of `n` count as an exponent and a sign have.
template <class T, class Ops, class Int>
auto power_of_two(Ops& ops, Int n) {
  const Int biased = ops.int_add(n, ops.int_constant(std::numeric_limits<T>::max_exponent - 1));
  return ops.from_bits(ops.shift_left(biased, kFractionBits<T>));
}

/// x = 2^n (1 + f), with 1 + f in [sqrt(1/2), sqrt(2)).
template <class Float>
struct SplitLog {
  Float n;
  Float f;
};

/// Of a normal number.
template <class T, class Ops, class Float>
SplitLog<Float> split_log(Ops& ops, Float x) {
  const auto bits = ops.to_bits(x);
  const auto above_root_half = ops.int_sub(bits, bits_of(ops, std::numbers::sqrt2_v<T> / 2));
  const auto exponent = ops.shift_right(above_root_half, kFractionBits<T>);
  const Float fraction =
      ops.from_bits(ops.int_sub(bits, ops.shift_left(exponent, kFractionBits<T>)));
  const Float rounded = ops.from_bits(ops.int_add(exponent, bits_of(ops, kRounder<T>)));
  return {ops.sub(rounded, ops.constant(kRounder<T>)), ops.sub(fraction, ops.constant(1))};
}

/// n * kLn2High + log(1 + f) + low, where `low` is small.
template <class T, class Ops, class Float>
Float join_log(Ops& ops, const SplitLog<Float>& split, Float low) {
  const auto [n, f] = split;
  const Float ln2 = ops.constant(Format<T>::kLn2High);
  if constexpr (std::is_same_v<T, float>) {
    const Float slope = ops.mul(f, polynomial(ops, f, Format<T>::kLog));
    return ops.fma(n, ln2, ops.add(f, ops.fma(f, slope, low)));
  } else {
    const Float head = ops.fma(n, ln2, f);
    const Float lost = ops.add(ops.sub(ops.mul(n, ln2), head), f);
    const Float s = ops.div(f, ops.add(f, ops.constant(2)));
    const Float square = ops.mul(s, s);
    const Float half = ops.mul(f, ops.constant(0.5));
    const Float terms = series(ops, square, Format<T>::kLog);
    const Float factor = ops.fma(square, terms, ops.mul(half, f));
    const Float small = ops.fma(s, factor, ops.add(low, lost));
    return ops.add(head, ops.fma(ops.mul(f, ops.constant(-0.5)), f, small));
  }
}

/// `finite` where `x` is positive and finite, and else its logarithm.
template <class Ops, class Float>
Float with_special_logs(Ops& ops, Float x, Float finite) {
  using Limits = std::numeric_limits<double>;
  const Float zero = ops.constant(0);
  const Float positive = ops.select(ops.less(x, ops.constant(Limits::infinity())), finite, x);
  const Float other = ops.select(ops.equal(x, zero), ops.constant(-Limits::infinity()),
                                 ops.constant(Limits::quiet_NaN()));
  return ops.select(ops.less(zero, x), positive, other);
}

}  // namespace detail

template <class T, class Ops, class Float>
Float exp(Ops& ops, Float x) {
  using Format = detail::Format<T>;
  // Lanes that give 0 compute on 0: masked inputs are common, and underflowing products are slow.
  const Float zero = ops.constant(0);
  const auto vanishes = ops.less(x, ops.constant(Format::kLeastExponent));
  const auto split =
      detail::split_exp<T>(ops, ops.select(vanishes, zero, at_most(ops, x, Format::kMostExponent)));
  // 2^n is applied in halves, since it may be out of range where the result is not.
  const auto n = ops.int_sub(ops.to_bits(split.rounded), detail::bits_of(ops, detail::kRounder<T>));
  const auto half = ops.shift_right(n, 1);
  const Float halfway = ops.mul(split.fraction, detail::power_of_two<T>(ops, half));
  const Float result = ops.mul(halfway, detail::power_of_two<T>(ops, ops.int_sub(n, half)));
  return ops.select(vanishes, zero, result);
}

template <class T, class Ops, class Float>
Float log(Ops& ops, Float x) {
  const auto subnormal = ops.less(x, ops.constant(std::numeric_limits<T>::min()));
  const Float scale =
      ops.select(subnormal, ops.constant(detail::kLeastInteger<T>), ops.constant(1));
  auto split = detail::split_log<T>(ops, ops.mul(x, scale));
  split.n = ops.sub(split.n,
                    ops.select(subnormal, ops.constant(detail::kFractionBits<T>), ops.constant(0)));
  const Float low = ops.mul(split.n, ops.constant(detail::Format<T>::kLn2Low));
  return detail::with_special_logs(ops, x, detail::join_log<T>(ops, split, low));
}

template <class T, class Ops, class Float>
Float log1p(Ops& ops, Float x) {
  const Float zero = ops.constant(0);
  const Float one = ops.constant(1);
  const Float sum = ops.add(x, one);
  auto split = detail::split_log<T>(ops, sum);
  // Near 0, x is f itself. Elsewhere the logarithm's slope makes up for the rounding of the sum.
  const auto is_near = ops.equal(split.n, zero);
  split.f = ops.select(is_near, x, split.f);
  const Float missed = ops.div(ops.sub(x, ops.sub(sum, one)), sum);
  const Float far_low = ops.fma(split.n, ops.constant(detail::Format<T>::kLn2Low), missed);
  const Float finite = detail::join_log<T>(ops, split, ops.select(is_near, zero, far_low));
  return ops.select(ops.equal(x, zero), x, detail::with_special_logs(ops, sum, finite));
}

}  // namespace dy2st::runtime::math
