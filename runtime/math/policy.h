// The templates in this folder are the one statement of each float formula. Eager kernels
// instantiate them on native vectors and the code generator on LLVM values, so both get the same
// bits (a NaN's sign and payload aside).
//
// They compute through a policy object, `ops`, which stands for some number of lanes of one float
// dtype. Its values are floats, integers of the same width, and masks; all three may be one C++
// type. Every float operation is IEEE 754's, rounded once, with no fast-math flag.
//
//   constants  constant(double), int_constant(int64_t): in every lane, exactly representable
//   floats     add(a, b), sub(a, b), mul(a, b), div(a, b), fma(a, b, c) = a * b + c,
//              negate(a), abs(a), floor(a), copysign(magnitude, sign), fmod(a, b) as C's
//   masks      less(a, b), equal(a, b): false on NaN; select(mask, a, b) on floats
//   bits       to_bits(a), from_bits(i): reinterpret
//   integers   int_add(i, j), int_sub(i, j): wrap; bit_and(i, j), bit_or(i, j);
//              shift_left(i, int), shift_right(i, int): arithmetic
//
// A call's arguments hold at most one call that emits an instruction, so that generated code does
// not depend on the order in which a compiler evaluates them.
#pragma once

#include <array>
#include <cstddef>

namespace dy2st::runtime::math {

/// The polynomial at `x`, by Horner's rule. The highest coefficient comes first. Each in this
/// folder is a minimax fit of the result's relative error, with each coefficient rounded before the
/// higher ones were fitted again.
template <class Ops, class Float, class T, size_t N>
Float polynomial(Ops& ops, Float x, const std::array<T, N>& coefficients) {
  Float sum = ops.constant(coefficients[0]);
#pragma GCC unroll 16
  for (size_t i = 1; i < N; ++i) sum = ops.fma(sum, x, ops.constant(coefficients[i]));
  return sum;
}

/// The lesser of `x` and `limit`, or NaN if `x` is.
template <class Ops, class Float>
Float at_most(Ops& ops, Float x, double limit) {
  const Float bound = ops.constant(limit);
  return ops.select(ops.less(bound, x), bound, x);
}

}  // namespace dy2st::runtime::math
