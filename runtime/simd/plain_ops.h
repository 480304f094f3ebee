// Elementwise ops that compilers vectorise well from their scalar form, mixed widths included.
#pragma once

#include <algorithm>
#include <cmath>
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

template <class T>
T select(Bool condition, T if_true, T if_false) {
  return condition != 0 ? if_true : if_false;
}

}  // namespace dy2st::runtime::simd::plain
