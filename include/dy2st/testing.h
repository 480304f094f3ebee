// GoogleTest assertions. Link dy2st::testing, and build the tests through the frontend.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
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

inline bool explain(const std::optional<Difference>& difference, std::ostream* out) {
  if (difference && out != nullptr) {
    *out << "where " << difference->where << " is " << difference->actual << ", not "
         << difference->expected;
  }
  return !difference;
}

inline std::ostream& operator<<(std::ostream& out, const Tolerance& tolerance) {
  return out << "rtol " << tolerance.rtol << " and atol " << tolerance.atol;
}

class CloseMatcher {
 public:
  using is_gtest_matcher = void;

  CloseMatcher(Leaves expected, std::string printed, Tolerance tolerance)
      : expected_(std::move(expected)), printed_(std::move(printed)), tolerance_(tolerance) {}

  template <class T>
  bool MatchAndExplain(const T& actual, std::ostream* out) const {
    return explain(compare(expected_, leaves_of(actual, "value"), tolerance_).first_difference,
                   out);
  }
  void DescribeTo(std::ostream* out) const { describe("is", *out); }
  void DescribeNegationTo(std::ostream* out) const { describe("is not", *out); }

 private:
  void describe(const char* verb, std::ostream& out) const {
    out << verb << " within " << tolerance_ << " of " << printed_;
  }

  Leaves expected_;
  std::string printed_;
  Tolerance tolerance_;
};

class RaggedMatcher {
 public:
  using is_gtest_matcher = void;

  RaggedMatcher(Nested expected, Tolerance tolerance)
      : expected_(std::move(expected)), tolerance_(tolerance) {}

  template <class T>
  bool MatchAndExplain(const T& actual, std::ostream* out) const {
    return explain(compare_nested(expected_, actual, tolerance_), out);
  }
  void DescribeTo(std::ostream* out) const { describe("is", *out); }
  void DescribeNegationTo(std::ostream* out) const { describe("is not", *out); }

 private:
  void describe(const char* verb, std::ostream& out) const {
    out << verb << ' ';
    if (tolerance_.rtol != 0 || tolerance_.atol != 0) out << "within " << tolerance_ << " of ";
    out << expected_.value;
  }

  Nested expected_;
  Tolerance tolerance_;
};

}  // namespace parity

/// Matches a value with the structure, dtypes and shapes of `expected`, and close floats.
template <class T>
parity::CloseMatcher AllClose(const T& expected, double rtol = parity::Tolerance().rtol,
                              double atol = parity::Tolerance().atol) {
  return {parity::leaves_of(expected, "value"), ::testing::PrintToString(expected), {rtol, atol}};
}

/// Matches the same nested lists. Each side is a ragged tensor, a tensor or nested lists, and
/// unless one is lists, the ragged ranks have to agree too.
inline parity::RaggedMatcher RaggedEq(parity::Nested expected) {
  return {std::move(expected), {0, 0}};
}

/// The same, where floats need only be close.
inline parity::RaggedMatcher RaggedNear(parity::Nested expected,
                                        double rtol = parity::Tolerance().rtol,
                                        double atol = parity::Tolerance().atol) {
  return {std::move(expected), {rtol, atol}};
}

}  // namespace dy2st
