// Which functions are polynomials of this folder. The others are SLEEF's.
#pragma once

#include <type_traits>

#include "dy2st/dtype.h"
#include "runtime/math/exp_log.h"
#include "runtime/math/float32.h"
#include "runtime/op.h"

namespace dy2st::runtime::math {

/// Whether SLEEF has to fill in where the polynomial gives NaN.
constexpr bool is_partial(Op op) { return op == Op::kSin || op == Op::kCos; }

constexpr bool has_polynomial(Op op, DType dtype) {
  return op == Op::kExp || op == Op::kLog || op == Op::kLog1p ||
         (dtype == float32 && (op == Op::kTanh || op == Op::kErf || is_partial(op)));
}

template <class T, class Ops, class Float>
Float by_polynomial(Op op, Ops& ops, Float x) {
  if constexpr (std::is_same_v<T, float>) {
    if (op == Op::kTanh) return tanh(ops, x);
    if (op == Op::kErf) return erf(ops, x);
    if (op == Op::kSin) return sin(ops, x);
    if (op == Op::kCos) return cos(ops, x);
  }
  if (op == Op::kExp) return exp<T>(ops, x);
  return op == Op::kLog ? log<T>(ops, x) : log1p<T>(ops, x);
}

}  // namespace dy2st::runtime::math
