// Between float32 and the bits of a 16-bit float, over the policy of runtime/math/policy.h. Those
// are the low half of an integer. Rounding is to the nearest, and of two to the even one.
#pragma once

#include "runtime/math/exp_log.h"
#include "runtime/math/policy.h"

namespace dy2st::runtime::math {
namespace detail {

inline constexpr int kDroppedBits = 13;  // Of the fraction, by float16.
inline constexpr int64_t kExponentMask = 0x7f800000;
inline constexpr int64_t kHalfSign = 0x8000;
inline constexpr double kSmallestNormalHalf = 0x1p-14;
inline constexpr double kBeyondHalf = 0x1p16;

template <class Ops, class Float, class Bits>
Bits unless_nan(Ops& ops, Float x, Bits bits, int64_t nan) {
  const Float number = ops.from_bits(bits);
  return ops.to_bits(ops.select(ops.equal(x, x), number, ops.from_bits(ops.int_constant(nan))));
}

}  // namespace detail

template <class Ops, class Float>
auto to_float16(Ops& ops, Float x) {
  using namespace detail;
  const Float size = at_most(ops, ops.abs(x), kBeyondHalf);
  const Float smallest = ops.constant(kSmallestNormalHalf);
  const Float normal = ops.select(ops.less(size, smallest), smallest, size);
  // A power of two whose last place is float16's at this size. Adding it rounds, and leaves the
  // number of such places in the fraction.
  const auto power = ops.int_add(ops.bit_and(ops.to_bits(normal), ops.int_constant(kExponentMask)),
                                 ops.int_constant(kDroppedBits << kFractionBits<float>));
  const auto places = ops.int_sub(ops.to_bits(ops.add(size, ops.from_bits(power))), power);
  const auto exponent =
      ops.int_sub(ops.shift_right(power, kDroppedBits), ops.int_constant(126 << 10));
  const auto magnitude = unless_nan(ops, x, ops.int_add(exponent, places), 0x7e00);
  const auto sign = ops.bit_and(ops.shift_right(ops.to_bits(x), 16), ops.int_constant(kHalfSign));
  return ops.bit_or(magnitude, sign);
}

template <class Ops, class Bits>
auto from_float16(Ops& ops, Bits bits) {
  using namespace detail;
  const auto moved = ops.shift_left(ops.bit_and(bits, ops.int_constant(0x7fff)), kDroppedBits);
  const auto rebiased = ops.int_add(moved, ops.int_constant((127 - 15) << kFractionBits<float>));
  const auto normal = ops.from_bits(rebiased);
  const auto smallest = ops.constant(kSmallestNormalHalf);
  // A subnormal has been given a leading 1, at half its scale.
  const auto subnormal = ops.sub(ops.add(normal, normal), smallest);
  const auto special = ops.from_bits(ops.bit_or(rebiased, ops.int_constant(kExponentMask)));
  const auto finite = ops.select(ops.less(normal, smallest), subnormal, normal);
  const auto size =
      ops.to_bits(ops.select(ops.less(normal, ops.constant(kBeyondHalf)), finite, special));
  const auto sign = ops.shift_left(ops.bit_and(bits, ops.int_constant(kHalfSign)), 16);
  return ops.from_bits(ops.bit_or(size, sign));
}

/// The high half of the integer is not cleared.
template <class Ops, class Float>
auto to_bfloat16(Ops& ops, Float x) {
  const auto bits = ops.to_bits(x);
  const auto is_odd = ops.bit_and(ops.shift_right(bits, 16), ops.int_constant(1));
  const auto rounded = ops.int_add(bits, ops.int_add(is_odd, ops.int_constant(0x7fff)));
  return ops.shift_right(detail::unless_nan(ops, x, rounded, 0x7fc00000), 16);
}

template <class Ops, class Bits>
auto from_bfloat16(Ops& ops, Bits bits) {
  return ops.from_bits(ops.shift_left(bits, 16));
}

}  // namespace dy2st::runtime::math
