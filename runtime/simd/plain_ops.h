// Elementwise ops that compilers vectorise well from their scalar form, mixed widths included.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "runtime/element.h"

namespace dy2st::runtime::simd::plain {

template <class To, class From>
To cast(From x) {
  if constexpr (std::is_same_v<To, Bool>) {
    return x != 0;
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    constexpr auto kLowest = static_cast<From>(std::numeric_limits<To>::min());
    return static_cast<To>(std::abs(x) < -kLowest ? x : kLowest);
  } else {
    return static_cast<To>(x);
  }
}

template <class T>
T negate(T x) {
  return static_cast<T>(-static_cast<Wrapping<T>>(x));
}

template <class T>
T abs(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::abs(x);
  } else {
    return x < 0 ? negate(x) : x;
  }
}

template <class T>
T invert(T x) {
  return static_cast<T>(std::is_same_v<T, Bool> ? x ^ 1 : ~x);
}

// clang-format off
template <class T> T add(T a, T b) { return a + b; }
template <class T> T subtract(T a, T b) { return a - b; }
template <class T> T multiply(T a, T b) { return a * b; }
template <class T> T divide(T a, T b) { return a / b; }
template <class T> T maximum(T a, T b) { return std::max(a, b); }
template <class T> T minimum(T a, T b) { return std::min(a, b); }
template <class T> T bit_and(T a, T b) { return a & b; }
template <class T> T bit_or(T a, T b) { return a | b; }
template <class T> T bit_xor(T a, T b) { return a ^ b; }
template <class T> Bool equal(T a, T b) { return a == b; }
template <class T> Bool not_equal(T a, T b) { return a != b; }
template <class T> Bool less(T a, T b) { return a < b; }
template <class T> Bool less_equal(T a, T b) { return a <= b; }
// clang-format on

/// Vectors cannot shift bytes by different counts, so those move by one bit of the count at a time.
template <bool kLeft, class T>
T shift(T a, T count) {
  constexpr Wrapping<T> kTop = (8 * sizeof(T)) - 1;
  const auto wanted = static_cast<Wrapping<T>>(count);
  const Wrapping<T> steps = wanted < kTop ? wanted : kTop;
  if constexpr (sizeof(T) == 1) {
    a = (steps & 4) != 0 ? static_cast<T>(kLeft ? a << 4 : a >> 4) : a;
    a = (steps & 2) != 0 ? static_cast<T>(kLeft ? a << 2 : a >> 2) : a;
    a = (steps & 1) != 0 ? static_cast<T>(kLeft ? a << 1 : a >> 1) : a;
  } else {
    a = kLeft ? a << steps : a >> steps;
  }
  return std::is_signed_v<T> ? a : a & static_cast<T>(-static_cast<T>(wanted <= kTop));
}

/// Vectors have no integer division, but a double holds any such quotient closely enough. It has
/// no branch, which would keep the loop from being vectorised.
inline int32_t floor_divide(int32_t a, int32_t b) {
  const int32_t is_special = -static_cast<int32_t>(static_cast<uint32_t>(b) + 1 <= 1);  // 0 or -1.
  const int32_t divisor = (b & ~is_special) - is_special;
  const auto truncated = static_cast<int32_t>(static_cast<double>(a) / divisor);
  const int32_t rest = a - (truncated * divisor);
  const int32_t rounded_up = static_cast<int32_t>(rest != 0) & static_cast<int32_t>((rest ^ b) < 0);
  return ((truncated - rounded_up) & ~is_special) | (negate(a) & b & is_special);
}

inline int32_t floor_mod(int32_t a, int32_t b) {
  const uint32_t whole = static_cast<uint32_t>(floor_divide(a, b)) * static_cast<uint32_t>(b);
  return static_cast<int32_t>(static_cast<uint32_t>(a) - whole) & -static_cast<int32_t>(b != 0);
}

template <class T>
T select(Bool condition, T if_true, T if_false) {
  return condition != 0 ? if_true : if_false;
}

}  // namespace dy2st::runtime::simd::plain
