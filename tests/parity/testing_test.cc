// EXPECT_PARITY passes when it should, and fails when it should.
#include <dy2st/testing.h>
#include <gtest/gtest-spi.h>

#include <stdexcept>
#include <vector>

using namespace dy2st;

namespace {

// With this the eager call, which comes first, can be told from the static one.
int calls = 0;

class Parity : public ::testing::Test {
 protected:
  Parity() { calls = 0; }
};

Tensor count_down(Tensor& n, int step) {
  Tensor trips = zeros_like(n);
  for (; n > 0; n -= step) trips += 1;
  return trips;
}

void adds_calls(Tensor& x) { x += calls++; }

void shows_nothing(Tensor x) { x += 1; }

Tensor throws_at_first(const Tensor& x) {
  if (calls++ == 0) throw std::invalid_argument("at first");
  return x;
}

Tensor pick(const Tensor& x, const Tensor& i) { return x[i]; }

std::vector<Tensor> uneven(const Tensor& x) {
  if (x > 0) return {x, x};
  return {x};
}

TEST_F(Parity, EachModeHasItsOwnArguments) {
  Tensor n = scalar(7);
  ASSERT_PARITY(count_down, n, 2);
  EXPECT_EQ(n.item<int>(), 7);
}

TEST_F(Parity, TakesALambdaWithCommas) {
  const float limit = 100;
  EXPECT_PARITY(
      [limit](Tensor a, Tensor b) {
        for (int i = 0, n = 9; i < n && a < limit; ++i) a *= b;
        return std::vector{a, b};
      },
      scalar(1.f), scalar(3.f));
}

TEST_F(Parity, ComparesTheRandomStreams) {
  EXPECT_PARITY([](Tensor x) { return x + random_normal({2}); }, ones({2}));
  const auto draws_later = [](Tensor x, RandomGenerator& random) {
    if (calls++ > 0) random.uniform();
    return x;
  };
  EXPECT_NONFATAL_FAILURE(EXPECT_PARITY(draws_later, ones({2}), RandomGenerator(1)),
                          "the next random number of argument 2");
}

TEST_F(Parity, BothModesMayThrowAlike) { EXPECT_PARITY(pick, ones({2}), scalar(5)); }

TEST_F(Parity, FailsForAnUpdatedArgument) {
  EXPECT_NONFATAL_FAILURE(EXPECT_PARITY(adds_calls, scalar(5)), "argument 1: eager 5, static 6");
}

TEST_F(Parity, FailsIfOneModeThrows) {
  EXPECT_FATAL_FAILURE(ASSERT_PARITY(throws_at_first, scalar(5)),
                       "eager throws std::invalid_argument (at first), static throws nothing");
}

TEST_F(Parity, FailsForARefusal) {
  EXPECT_NONFATAL_FAILURE(EXPECT_PARITY(uneven, scalar(5)), "different number of return values");
}

TEST_F(Parity, FailsWhereNothingWouldBeCompared) {
  EXPECT_NONFATAL_FAILURE(EXPECT_PARITY(shows_nothing, scalar(5)), "returns nothing");
  const EagerScope eager;
  EXPECT_NONFATAL_FAILURE(EXPECT_PARITY(count_down, scalar(5), 1), "both calls eager");
}

}  // namespace
