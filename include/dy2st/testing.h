// GoogleTest assertions. Link dy2st::testing, and build the tests through the frontend.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <utility>

#include "dy2st/dy2st.h"
#include "dy2st/parity/parity.h"

/// `fn(args...)` gives the same eagerly and through `to_static`.
#define EXPECT_PARITY(...) \
  EXPECT_PRED_FORMAT1(::dy2st::parity::agrees, ::dy2st::parity::check({}, __VA_ARGS__))
#define ASSERT_PARITY(...) \
  ASSERT_PRED_FORMAT1(::dy2st::parity::agrees, ::dy2st::parity::check({}, __VA_ARGS__))

namespace dy2st {
namespace parity {

inline ::testing::AssertionResult agrees(const char* /*expression*/, const Report& report) {
  if (report.verdict == Verdict::kAgree) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << (report.verdict == Verdict::kMismatch  ? "The eager and static calls differ: "
             : report.verdict == Verdict::kRefused ? "The static call was refused: "
                                                   : "Nothing was checked: ")
         << report.detail;
}

class CloseMatcher {
 public:
  using is_gtest_matcher = void;

  CloseMatcher(Leaves expected, std::string printed, Tolerance tolerance)
      : expected_(std::move(expected)), printed_(std::move(printed)), tolerance_(tolerance) {}

  template <class T>
  bool MatchAndExplain(const T& actual, std::ostream* out) const {
    const auto difference =
        compare(expected_, leaves_of(actual, "value"), tolerance_).first_difference;
    if (difference && out != nullptr) {
      *out << "where " << difference->where << " is " << difference->actual << ", not "
           << difference->expected;
    }
    return !difference;
  }
  void DescribeTo(std::ostream* out) const { describe("is", *out); }
  void DescribeNegationTo(std::ostream* out) const { describe("is not", *out); }

 private:
  void describe(const char* verb, std::ostream& out) const {
    out << verb << " within rtol " << tolerance_.rtol << " and atol " << tolerance_.atol << " of "
        << printed_;
  }

  Leaves expected_;
  std::string printed_;
  Tolerance tolerance_;
};

}  // namespace parity

/// Matches a value with the structure, dtypes and shapes of `expected`, and close floats.
template <class T>
parity::CloseMatcher AllClose(const T& expected, double rtol = parity::Tolerance().rtol,
                              double atol = parity::Tolerance().atol) {
  return {parity::leaves_of(expected, "value"), ::testing::PrintToString(expected), {rtol, atol}};
}

}  // namespace dy2st
