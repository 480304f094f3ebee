// How far apart two numbers are, and how to show them.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>
#include <type_traits>

#include "dy2st/parity/leaves.h"

namespace dy2st::parity {

/// A dtype that holds the values of this one, and that has a C++ type.
inline DType readable_as(DType dtype) {
  return dtype == float16 || dtype == bfloat16 ? float32 : dtype;
}

/// The shortest text that tells a number from its neighbours.
template <class T>
std::string number_text(T value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
  }
}

/// 0 between two NaNs. The parameters are wide enough for the difference of two int64 values.
inline double distance(long double a, long double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  if (!std::isfinite(a) || !std::isfinite(b)) return std::numeric_limits<double>::infinity();
  return static_cast<double>(std::abs(a - b));
}

inline bool is_tolerated(double error, double expected, const Tolerance& tolerance) {
  return std::isfinite(error) && error <= tolerance.atol + (tolerance.rtol * std::abs(expected));
}

}  // namespace dy2st::parity
