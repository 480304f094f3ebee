#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "dy2st/dy2st.h"

namespace dy2st::tensor_test {

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInf = std::numeric_limits<double>::infinity();

/// Whether `x` has this dtype, shape and values. NaN equals NaN.
inline testing::AssertionResult is(const Tensor& x, DType dtype, const Shape& shape,
                                   const std::vector<double>& values, double rtol = 0) {
  const auto agree = [&](double actual, double expected) {
    if (!std::isfinite(expected))
      return std::isnan(expected) ? std::isnan(actual) : actual == expected;
    return std::abs(actual - expected) <= rtol * std::abs(expected);
  };
  if (x.dtype() == dtype && x.shape() == shape &&
      std::ranges::equal(x.to_vector<double>(), values, agree)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "it is " << x.dtype() << x.shape() << ' ' << x;
}

/// 0, 1, 2, ... as int64, in `shape`.
inline Tensor counting(const Shape& shape) { return reshape(arange(zeros(shape).numel()), shape); }

inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace dy2st::tensor_test

#define EXPECT_TENSOR(...) EXPECT_TRUE(::dy2st::tensor_test::is(__VA_ARGS__))
#define EXPECT_ERROR(expression, message) \
  EXPECT_EQ(::dy2st::tensor_test::error_of([&] { static_cast<void>(expression); }), message)
