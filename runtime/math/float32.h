// float32 tanh and erf, within about 1 ULP, over the policy of runtime/math/policy.h.
#pragma once

#include <array>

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

}  // namespace dy2st::runtime::math
