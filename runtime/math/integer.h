// Scalar rules that C++ leaves undefined or lacks. Their results are exact, so generated code may
// call these or compute them in its own way.
#pragma once

#include <cstdint>
#include <limits>

namespace dy2st::runtime::math {

/// kPow: base^exponent modulo 2^64, and 0 if the exponent is negative. int32 truncates the result.
constexpr int64_t integer_pow(int64_t base, int64_t exponent) {
  if (exponent < 0) return 0;
  uint64_t result = 1;
  auto power = static_cast<uint64_t>(base);
  for (auto bits = static_cast<uint64_t>(exponent); bits != 0; bits >>= 1U, power *= power) {
    if ((bits & 1U) != 0) result *= power;
  }
  return static_cast<int64_t>(result);
}

/// kUnsignedCast from a float: truncated if it is in (-1, 2^64), and else the lowest int64.
constexpr int64_t float_to_unsigned(double x) {
  return x > -1 && x < 0x1p64 ? static_cast<int64_t>(static_cast<uint64_t>(x))
                              : std::numeric_limits<int64_t>::min();
}

}  // namespace dy2st::runtime::math
