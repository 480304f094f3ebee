#include "runtime/kernels/scalar_loops.h"

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "dy2st/dtype.h"
#include "runtime/element.h"
#include "runtime/libm.h"
#include "runtime/math/integer.h"
#include "runtime/op.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/simd/plain_ops.h"

namespace dy2st::runtime::kernels {
namespace {

template <class T>
T trunc_divide(T a, T b) {
  if (b == 0) return 0;
  if constexpr (std::is_signed_v<T>) {
    if (b == -1) return simd::plain::negate(a);
  }
  return a / b;
}

template <class T>
T trunc_mod(T a, T b) {
  return b == 0 || (std::is_signed_v<T> && b == static_cast<T>(-1)) ? 0 : a % b;
}

/// Whether truncation, which left `remainder`, went up. It has no branch to mispredict.
template <class T>
T rounded_up(T remainder, T divisor) {
  return static_cast<T>(remainder != 0) & static_cast<T>((remainder ^ divisor) < 0);
}

template <class T>
T floor_divide(T a, T b) {
  return trunc_divide(a, b) - rounded_up(trunc_mod(a, b), b);
}

template <class T>
T floor_mod(T a, T b) {
  const T remainder = trunc_mod(a, b);
  return remainder + (rounded_up(remainder, b) * b);
}

template <class T>
T integer_pow(T base, T exponent) {
  return static_cast<T>(math::integer_pow(base, exponent));
}

/// Stores `function(a, b)`, where b is the input `second`.
template <class T, class Function>
void for_each_pair(const simd::Run& run, size_t second, Function function) {
  auto* out = static_cast<std::invoke_result_t<Function, T, T>*>(run.out);
  const auto* a = static_cast<const T*>(run.in[0]);
  const auto* b = static_cast<const T*>(run.in[second]);
  const int64_t a_step = run.repeats[0] ? 0 : 1;
  const int64_t b_step = run.repeats[second] ? 0 : 1;
  const int64_t count = run.count;
  for (int64_t i = 0; i < count; ++i) out[i] = function(a[i * a_step], b[i * b_step]);
}

template <class T, auto Function>
void binary(const simd::Run& run) {
  for_each_pair<T>(run, 1, [](T a, T b) { return Function(a, b); });
}

template <class T, auto Function>
void unary(const simd::Run& run) {
  for_each_pair<T>(run, 0, [](T a, T /*again*/) { return Function(a); });
}

template <class T>
void call_libm(const simd::Run& run) {
  const LibmFunction& function = libm_functions()[static_cast<size_t>(run.attribute)];
  const auto last = static_cast<size_t>(function.arity - 1);
  if constexpr (std::is_same_v<T, float>) {
    for_each_pair<T>(run, last, function.on_float);
  } else {
    for_each_pair<T>(run, last, function.on_double);
  }
}

template <class T>
simd::RunKernel for_floats(Op op) {
  // clang-format off
  switch (op) {
    case Op::kUnsignedCast: return unary<T, math::float_to_unsigned>;
    case Op::kLibm: return call_libm<T>;
    default: return nullptr;
  }
  // clang-format on
}

template <class T>
simd::RunKernel for_integers(Op op, DType result) {
  using U = Wrapping<T>;
  // clang-format off
  switch (op) {
    case Op::kFloorDivide: return binary<T, floor_divide<T>>;
    case Op::kFloorMod: return binary<T, floor_mod<T>>;
    case Op::kPow: return binary<T, integer_pow<T>>;
    case Op::kTruncDivide: return binary<T, trunc_divide<T>>;
    case Op::kTruncMod: return binary<T, trunc_mod<T>>;
    case Op::kUnsignedDivide: return binary<U, trunc_divide<U>>;
    case Op::kUnsignedMod: return binary<U, trunc_mod<U>>;
    case Op::kUnsignedCast:
      if (result == float32) return unary<U, simd::plain::cast<float, U>>;
      return unary<U, simd::plain::cast<double, U>>;
    default: return nullptr;
  }
  // clang-format on
}

}  // namespace

simd::RunKernel find_scalar_loop(Op op, DType operand, DType result) {
  if (operand == float32) return for_floats<float>(op);
  if (operand == float64) return for_floats<double>(op);
  return operand == int32 ? for_integers<int32_t>(op, result) : for_integers<int64_t>(op, result);
}

}  // namespace dy2st::runtime::kernels
