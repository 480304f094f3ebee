// This file is built without the frontend, so its functions have no staged copies.
#include <dy2st/dy2st.h>
#include <gmock/gmock.h>

namespace dy2st {
namespace {

Tensor halve_until_small(Tensor x, int& steps) {
  for (; sum(x) > 1; ++steps) x = x / 2;
  return x;
}

TEST(WithoutFrontend, ATensorConditionAsksForIt) {
  int steps = 0;
  EXPECT_THAT([&] { to_static(halve_until_small)(ones({4}), steps); },
              testing::ThrowsMessage<ConversionError>(
                  testing::ContainsRegex("without_frontend_test.cc:[0-9]+: .*\n.*dy2st_enable")));
}

TEST(WithoutFrontend, GraphBreaksMakeItRight) {
  int steps = 0;
  auto f = to_static(halve_until_small, {.allow_graph_breaks = true});
  EXPECT_EQ(sum(f(ones({4}), steps)).item<float>(), 1);
  EXPECT_EQ(steps, 2);
  EXPECT_EQ(f.stats().graphs, 3);
}

TEST(WithoutFrontend, NoEffectFollowsAFailedOp) {
  int reached = 0;
  auto f = to_static([&](const Tensor& index) {
    const Tensor element = arange(3)[index];
    ++reached;
    return element;
  });
  EXPECT_THROW(f(scalar(7)), Error);
  EXPECT_EQ(reached, 0);
}

}  // namespace
}  // namespace dy2st
