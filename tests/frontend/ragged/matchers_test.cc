#include <gtest/gtest-spi.h>

#include <cmath>
#include <string>
#include <vector>

#include "dy2st/testing.h"

namespace dy2st {
namespace {

using Lists = std::vector<std::vector<double>>;

template <class T>
std::string verdict(const T& actual, const parity::RaggedMatcher& matcher) {
  testing::StringMatchResultListener listener;
  return testing::ExplainMatchResult(matcher, actual, &listener) ? "match" : listener.str();
}

TEST(RaggedMatchers, TakeEachKindOnEitherSide) {
  const Lists lists = {{1, 2}, {3, 4}};
  for (const RaggedTensor& x : {ragged<int>(lists), RaggedTensor(tensor(lists))}) {
    EXPECT_EQ(verdict(x, RaggedEq(x.astype(float32))), "match");
    EXPECT_EQ(verdict(x, RaggedEq(lists)), "match");
    EXPECT_EQ(verdict(lists, RaggedEq(x)), "match");
  }
  EXPECT_EQ(verdict(tensor(lists), RaggedEq({{1, 2}, {3, 4}})), "match");
  EXPECT_EQ(verdict(lists, RaggedEq(tensor(lists))), "match");
  EXPECT_EQ(verdict(zeros({0}), RaggedEq({})), "match");
}

TEST(RaggedMatchers, CompareRaggedRanksUnlessOneSideIsLists) {
  const Lists lists = {{1}, {2}};
  EXPECT_EQ(verdict(ragged(lists), RaggedEq(tensor(lists))),
            "where value.ragged_rank() is 1, not 0");
  EXPECT_EQ(verdict(tensor(lists), RaggedNear(ragged(lists))),
            "where value.ragged_rank() is 0, not 1");
  EXPECT_EQ(verdict(ragged<int>({{}, {}}, 2), RaggedEq({{}, {}})), "match");
}

TEST(RaggedMatchers, NameTheFirstDifference) {
  const RaggedTensor x = ragged<int>({{1, 2}, {3}, {4}});
  EXPECT_EQ(verdict(x, RaggedEq({{1, 2}, {5}, {}})), "where value[1][0] is 3, not 5");
  EXPECT_EQ(verdict(x, RaggedEq({{1}, {2, 3}, {4}})),
            "where value[0] is a list of length 2, not a list of length 1");
  EXPECT_EQ(verdict(x, RaggedEq({{1, 2}})),
            "where value is a list of length 3, not a list of length 1");
  EXPECT_EQ(verdict(x, RaggedEq({1, 2, 3})), "where value[0] is a list of length 2, not 1");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(x, RaggedEq({{1}})),
                          "is [[1]]\n  Actual: [[1, 2], [3], [4]]");
}

TEST(RaggedMatchers, EqualIsExactAndNearIsForFloats) {
  const RaggedTensor x = ragged<float>({{0.1, NAN, INFINITY}});
  EXPECT_EQ(verdict(x, RaggedEq({{0.1, NAN, INFINITY}})), "match");
  EXPECT_EQ(verdict(x, RaggedEq({{0.1000001, NAN, INFINITY}})),
            "where value[0][0] is 0.1, not 0.1000001");
  EXPECT_EQ(verdict(x, RaggedNear({{0.1000001, NAN, INFINITY}})), "match");
  EXPECT_EQ(verdict(x, RaggedNear({{0.11, NAN, INFINITY}})), "where value[0][0] is 0.1, not 0.11");
  EXPECT_EQ(verdict(x, RaggedNear({{0.11, NAN, INFINITY}}, 0, 0.02)), "match");
  EXPECT_EQ(verdict(x, RaggedNear({{0.1, NAN, 1e30}}, 1, 1)),
            "where value[0][2] is inf, not 1e+30");
  EXPECT_EQ(verdict(tensor({INT64_MAX}), RaggedNear({INT64_MAX - 1})),
            "where value[0] is 9223372036854775807, not 9223372036854775806");
}

TEST(RaggedMatchers, AllCloseSeesThePartitionsAndTheDtype) {
  const RaggedTensor x = ragged<int>({{{1}, {2}}});
  EXPECT_THAT(x, AllClose(x + 0));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(x, AllClose(ragged<int>({{{1, 2}, {}}}))),
                          "value.values().row_splits() at index [1] is 1, not 2");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(x, AllClose(x.astype(int64))),
                          "value.flat_values() is int32[2], not int64[2]");
}

}  // namespace
}  // namespace dy2st
