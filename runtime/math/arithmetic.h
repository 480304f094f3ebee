// kMaximum, kMinimum, kFloorDivide and kFloorMod on either float dtype, over the policy of
// runtime/math/policy.h.
#pragma once

#include <limits>

namespace dy2st::runtime::math {
namespace detail {

/// `then` where the remainder of a truncated division is not 0 and has the wrong sign for a floored
/// one, and `otherwise` elsewhere.
template <class Ops, class Float>
Float where_signs_differ(Ops& ops, Float remainder, Float divisor, Float then, Float otherwise) {
  const Float aligned = ops.mul(remainder, ops.copysign(ops.constant(1), divisor));
  return ops.select(ops.less(aligned, ops.constant(0)), then, otherwise);
}

}  // namespace detail

// Each of these two takes a choice both ways round. The choices differ only between +0 and -0, and
// where there is a NaN, which one of them then is; or-ing the bits keeps a NaN, and prefers -0.

template <class Ops, class Float>
Float minimum(Ops& ops, Float a, Float b) {
  const auto first = ops.to_bits(ops.select(ops.less(a, b), a, b));
  const auto second = ops.to_bits(ops.select(ops.less(b, a), b, a));
  return ops.from_bits(ops.bit_or(first, second));
}

/// The two forms give the same bits. The first is for scalars, and for vectors with ternary logic.
template <bool kByBits, class Ops, class Float>
Float maximum(Ops& ops, Float a, Float b) {
  if constexpr (kByBits) {
    const auto first = ops.to_bits(ops.select(ops.less(b, a), a, b));
    const auto second = ops.to_bits(ops.select(ops.less(a, b), b, a));
    const Float sign = ops.from_bits(ops.bit_and(first, second));  // Here +0 is preferred.
    return ops.copysign(ops.from_bits(ops.bit_or(first, second)), sign);
  } else {
    const Float first = ops.negate(a);
    return ops.negate(minimum(ops, first, ops.negate(b)));
  }
}

/// C's fmod where the quotient has few enough digits for a float, and NaN elsewhere.
template <class T, class Ops, class Float>
Float quick_fmod(Ops& ops, Float a, Float b) {
  const Float dividend = ops.abs(a);
  const Float divisor = ops.abs(b);
  const Float zero = ops.constant(0);
  // It may have rounded up to the next integer. Either way the rest is exact.
  const Float quotient = ops.floor(ops.div(dividend, divisor));
  const Float rest = ops.fma(ops.sub(zero, quotient), divisor, dividend);
  const Float restored = ops.add(rest, divisor);
  const Float remainder = ops.copysign(ops.select(ops.less(rest, zero), restored, rest), a);
  return ops.select(ops.less(quotient, ops.constant(1 / std::numeric_limits<T>::epsilon())),
                    remainder, ops.constant(std::numeric_limits<T>::quiet_NaN()));
}

/// NumPy's `remainder`: it has the divisor's sign, and is NaN if that is 0.
template <class Ops, class Float>
Float floor_mod(Ops& ops, Float a, Float b) {
  const Float remainder = ops.fmod(a, b);
  return ops.copysign(
      detail::where_signs_differ(ops, remainder, b, ops.add(remainder, b), remainder), b);
}

/// NumPy's `floor_divide`, which agrees with floor_mod where floor(a / b) would not.
template <class Ops, class Float>
Float floor_divide(Ops& ops, Float a, Float b) {
  const Float zero = ops.constant(0);
  const Float one = ops.constant(1);
  const Float remainder = ops.fmod(a, b);
  const Float truncated = ops.div(ops.sub(a, remainder), b);
  const Float nearly =
      detail::where_signs_differ(ops, remainder, b, ops.sub(truncated, one), truncated);
  // The division may have rounded to just under the integer.
  const Float below = ops.floor(nearly);
  const Float above = ops.add(below, one);
  const Float whole = ops.select(ops.less(ops.constant(0.5), ops.sub(nearly, below)), above, below);
  const Float quotient = ops.div(a, b);
  const Float signed_whole = ops.copysign(whole, quotient);
  return ops.select(ops.equal(b, zero), quotient, signed_whole);
}

}  // namespace dy2st::runtime::math
