// What the ops promise about static calls. None of this needs the rewriter.
#include <gmock/gmock.h>

#include <cstdint>
#include <string>

#include "tests/frontend/tensor/tensor_test_util.h"

namespace dy2st::tensor_test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;

TEST(TracedOps, ChangingIndexIsNotAChangingGraph) {
  const auto swap_with_first = to_static([](Tensor x, int i) {
    const Tensor first = x[0];
    x.at(0) = x[i];
    x.at(i) = first;
    return x;
  });
  for (int i = -20; i < 20; ++i) {
    EXPECT_EQ(swap_with_first(arange(20), i)[0].item<int>(), (i + 20) % 20);
  }
  EXPECT_LE(swap_with_first.stats().compiles, 2);
}

TEST(TracedOps, WritingOneValueThroughAMaskIsOneGraph) {
  const auto rectify = to_static([](Tensor x) {
    x.at(x < 0) = 0;
    x.at(x > 1) *= 10;
    return x;
  });
  EXPECT_TENSOR(rectify(tensor({-1, 1, 2})), int32, {3}, {0, 1, 20});
  EXPECT_EQ(rectify.stats().graphs, 1);
}

TEST(TracedOps, ChecksSayTheSameInBothModes) {
  const auto divide = [](const Tensor& i) { return floor_divide(6, arange(3)[i]); };
  const auto compiled = to_static(divide);
  for (const Tensor& bad : {scalar(3), scalar(0), tensor({1, -4}), tensor({1, 0})}) {
    const std::string eager = error_of([&] { divide(bad); });
    EXPECT_NE(eager, "no error");
    EXPECT_THAT(error_of([&] { compiled(bad); }), EndsWith(eager));
  }
  EXPECT_TENSOR(compiled(tensor({1, -1})), int64, {2}, {6, 3});
}

/// `use` gets a number that only the graph knows. It gives `result` for 2, and refuses `bad`.
void expect_checked_in_graph(Tensor (*use)(const staged::Number&), int64_t result, int64_t bad,
                             const std::string& message) {
  const auto compiled =
      to_static([&](const Tensor& x) { return use(staged::element_of(x + 1, "item()")); });
  EXPECT_EQ(compiled(scalar(1, int64)).item<int64_t>(), result);
  // Only a check in a graph says where it stands.
  EXPECT_THAT(error_of([&] { compiled(scalar(bad - 1)); }),
              AllOf(HasSubstr("traced_test.cc:"), EndsWith(message)));
}

TEST(TracedOps, UnknownNumbersAreCheckedWhenTheGraphRuns) {
  using staged::Number;
  expect_checked_in_graph([](const Number& n) { return tensor({5, 6, 7})[Index(n)]; }, 7, 3,
                          "operator[](int32[3]): index 3 is out of range for axis 0 with extent 3");
  expect_checked_in_graph([](const Number& n) { return int64_t{7} % Operand(n); }, 1, 0,
                          "operator%(int64 number, int64 number): integer division by zero");
  expect_checked_in_graph(
      [](const Number& n) { return pow(int64_t{7}, Operand(n)); }, 49, -1,
      "pow(int64 number, int64 number): an integer cannot have a negative power");
  expect_checked_in_graph([](const Number& n) { return scalar(Scalar(n), int32); }, 2, 1L << 32,
                          "scalar: the number 4294967296 does not fit int32");
}

}  // namespace
}  // namespace dy2st::tensor_test
