// The functions of kFormula. Each is one pass in eager code, and is written out in generated code.
// To add one, write its struct and list it in `Formulas`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <tuple>
#include <type_traits>
#include <utility>

#include "runtime/math/exp_log.h"
#include "runtime/math/real.h"

namespace dy2st::runtime::math {
namespace detail {

/// 1 / kFirst!, 1 / (kFirst + kStep)!, ..., highest first: enough for arguments up to 1 in size.
template <class T, int kFirst, int kStep>
inline constexpr auto kTaylor = [] {
  constexpr int kLast = std::is_same_v<T, float> ? 11 : 19;
  std::array<T, ((kLast - kFirst) / kStep) + 1> coefficients{};
  double factorial = 1;
  for (int n = 1; n <= kLast; ++n) {
    factorial *= n;
    if (n >= kFirst && (n - kFirst) % kStep == 0)
      coefficients.rbegin()[(n - kFirst) / kStep] = 1 / factorial;
  }
  return coefficients;
}();

template <class R>
R expm1(R x) {
  return (x + (x * x * x.polynomial(kTaylor<typename R::Element, 2, 1>)))
      .where(x.abs() < 1, x.exp() - 1);
}

/// (exp(size) + sign * exp(-size)) / 2, which is finite for a while after exp(size) is not.
template <class R>
R half_exps(R size, double sign) {
  const auto is_far = size > 64;
  const R e = (size * 0.5).where(is_far, size).exp();
  return (e * 0.5 * e).where(is_far, (e * 0.5) + (e.of(0.5 * sign) / e));
}

/// log(1 + near), or log(2 * size) where `near` could have overflowed.
template <class R>
R inverse_hyperbolic(R size, R near) {
  const auto is_far = size > 0x1p54;
  const R logarithm = size.where(is_far, near).log1p();
  return (logarithm + std::numbers::ln2).where(is_far, logarithm);
}

/// What softplus adds to relu.
template <class R>
R softening(R x) {
  return (-x.abs()).exp().log1p();
}

/// `value` times the sigmoid of `gate`. Where exp overflows, the quotient is the 0 that it should
/// be.
template <class R>
R gated(R value, R gate) {
  return value / ((-gate).exp() + 1);
}

}  // namespace detail

struct FormulaInfo {
  int arity;
  /// Roughly, in instructions.
  int cost;
  /// Whether it gives bools.
  bool is_test;
};

namespace formulas {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <int kArity, int kCost, bool kIsTest = false>
struct Traits {
  static constexpr FormulaInfo kInfo = {kArity, kCost, kIsTest};
};

struct Sign : Traits<1, 4> {
  template <class R>
  static R of(R x) {
    // Adding 0 takes the sign from a zero, and leaves NaN.
    return x.of(1).signed_as(x).where(x.abs() > 0, x + 0);
  }
};

// A NaN's sign is not the same in both modes, so these two take it to be positive.

struct Copysign : Traits<2, 4> {
  template <class R>
  static R of(R x, R sign) {
    return x.signed_as(sign.where(sign.equals(sign), 0));
  }
};

struct Signbit : Traits<1, 2, true> {
  template <class R>
  static auto of(R x) {
    return Copysign::of(x.of(1), x) < 0;
  }
};

struct IsInf : Traits<1, 2, true> {
  template <class R>
  static auto of(R x) {
    return x.abs().equals(kInfinity);
  }
};

struct IsFinite : Traits<1, 2, true> {
  template <class R>
  static auto of(R x) {
    return x.abs() < kInfinity;
  }
};

struct Trunc : Traits<1, 3> {
  template <class R>
  static R of(R x) {
    return x.abs().floor().signed_as(x);
  }
};

struct Round : Traits<1, 6> {
  template <class R>
  static R of(R x) {
    constexpr double kWhole = detail::kLeastInteger<typename R::Element>;
    const R size = x.abs();
    return ((size + kWhole) - kWhole).where(size < kWhole, size).signed_as(x);
  }
};

struct Fmod : Traits<2, 20> {
  template <class R>
  static R of(R x, R divisor) {
    return x.fmod(divisor);
  }
};

struct Clip : Traits<3, 6> {
  template <class R>
  static R of(R x, R low, R high) {
    return x.at_least(low).at_most(high);
  }
};

/// Rounded twice.
struct MultiplyAdd : Traits<3, 2> {
  template <class R>
  static R of(R x, R factor, R offset) {
    return (x * factor) + offset;
  }
};

struct Sinh : Traits<1, 45> {
  template <class R>
  static R of(R x) {
    const R size = x.abs();
    const R square = x * x;
    const R near =
        size + (size * square * square.polynomial(detail::kTaylor<typename R::Element, 3, 2>));
    return near.where(size < 1, detail::half_exps(size, -1)).signed_as(x);
  }
};

struct Cosh : Traits<1, 35> {
  template <class R>
  static R of(R x) {
    return detail::half_exps(x.abs(), 1);
  }
};

struct Asinh : Traits<1, 45> {
  template <class R>
  static R of(R x) {
    const R size = x.abs();
    const R square = x * x;
    return detail::inverse_hyperbolic(size, size + (square / ((square + 1).sqrt() + 1)))
        .signed_as(x);
  }
};

struct Acosh : Traits<1, 40> {
  template <class R>
  static R of(R x) {
    const R excess = x - 1;
    // Far below -1 the product would be positive, and its root would cancel the excess.
    return detail::inverse_hyperbolic(x, excess + (excess * (x + 1).at_least(1)).sqrt());
  }
};

struct LogAddExp : Traits<2, 60> {
  template <class R>
  static R of(R a, R b) {
    // Equal infinities have no difference.
    return a.at_least(b) + detail::softening(a.of(0).where(a.equals(b), a - b));
  }
};

struct Sigmoid : Traits<1, 33> {
  template <class R>
  static R of(R x) {
    return detail::gated(x.of(1), x);
  }
};

struct Silu : Traits<1, 33> {
  template <class R>
  static R of(R x) {
    return detail::gated(x, x);
  }
};

struct Gelu : Traits<1, 30> {
  template <class R>
  static R of(R x) {
    return x * 0.5 * ((x * (std::numbers::sqrt2 / 2)).erf() + 1);
  }
};

struct GeluTanh : Traits<1, 37> {
  template <class R>
  static R of(R x) {
    // Half of 1 + tanh(u) is the sigmoid of 2u.
    constexpr double kSlope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return detail::gated(x, x * ((x * x * (kSlope * 0.044715)) + kSlope));
  }
};

struct Mish : Traits<1, 37> {
  template <class R>
  static R of(R x) {
    // tanh(log(1 + e)) is n / (n + 2), and is 1 long before n overflows.
    const R e = x.at_most(30).exp();
    const R n = e * (e + 2);
    return x * (n / (n + 2));
  }
};

struct Softplus : Traits<1, 55> {
  template <class R>
  static R of(R x) {
    return x.at_least(0) + detail::softening(x);
  }
};

struct LogSigmoid : Traits<1, 55> {
  template <class R>
  static R of(R x) {
    return x.at_most(0) - detail::softening(x);
  }
};

struct Softsign : Traits<1, 8> {
  template <class R>
  static R of(R x) {
    return x / (x.abs() + 1);
  }
};

struct LeakyRelu : Traits<2, 3> {
  template <class R>
  static R of(R x, R slope) {
    return (x * slope).where(x < 0, x);
  }
};

struct Elu : Traits<2, 40> {
  template <class R>
  static R of(R x, R alpha) {
    return x.where(x > 0, alpha * detail::expm1(x));
  }
};

struct Celu : Traits<2, 46> {
  template <class R>
  static R of(R x, R alpha) {
    return x.where(x > 0, alpha * detail::expm1(x / alpha));
  }
};

struct Selu : Traits<1, 40> {
  template <class R>
  static R of(R x) {
    return Elu::of(x, x.of(1.6732632423543772)) * 1.0507009873554805;
  }
};

struct HardSigmoid : Traits<3, 6> {
  template <class R>
  static R of(R x, R slope, R offset) {
    return ((x * slope) + offset).at_least(0).at_most(1);
  }
};

struct HardSwish : Traits<1, 7> {
  template <class R>
  static R of(R x) {
    return x * ((x + 3).at_least(0).at_most(6) * (1.0 / 6));
  }
};

using Formulas =
    std::tuple<Sign, Signbit, IsInf, IsFinite, Trunc, Round, Copysign, Fmod, Clip, MultiplyAdd,
               Sinh, Cosh, Asinh, Acosh, LogAddExp, Sigmoid, Silu, Gelu, GeluTanh, Mish, Softplus,
               LogSigmoid, Softsign, LeakyRelu, Elu, Celu, Selu, HardSigmoid, HardSwish>;

}  // namespace formulas

/// Calls `make.operator()<Formula>()` for each, and gives the results in an array.
template <class Make>
constexpr auto for_each_formula(Make make) {
  return [&]<class... Formula>(std::type_identity<std::tuple<Formula...>>) {
    return std::array{make.template operator()<Formula>()...};
  }(std::type_identity<formulas::Formulas>());
}

inline constexpr auto kFormulas = for_each_formula([]<class Formula>() { return Formula::kInfo; });

/// The attribute of kFormula.
template <class Wanted>
inline constexpr int64_t kFormulaIndex = [] {
  const auto matches =
      for_each_formula([]<class Formula>() { return std::is_same_v<Formula, Wanted>; });
  int64_t index = 0;
  while (!matches.at(index)) ++index;
  return index;
}();

}  // namespace dy2st::runtime::math
