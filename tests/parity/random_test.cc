#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;
using testing::HasSubstr;
using testing::ThrowsMessage;

namespace {

TEST(Random, IsSplitMix64) {
  // Seed 0 starts from state 0, whose first outputs are 0xe220a8397b1dcdaf and 0x6e789e6aa1b965f4.
  EXPECT_THAT(RandomGenerator(0).uniform({2}, float64).to_vector<double>(),
              testing::ElementsAre((0xe220a8397b1dcdaf >> 11) * 0x1p-53,
                                   (0x6e789e6aa1b965f4 >> 11) * 0x1p-53));
}

TEST(Random, DistributionsHaveTheirMoments) {
  RandomGenerator generator(7);
  constexpr int kCount = 200'000;
  for (const DType dtype : {float32, float64}) {
    const Tensor uniform = generator.uniform({kCount}, dtype);
    EXPECT_NEAR(mean(uniform).item<double>(), 0.5, 0.003);
    EXPECT_TRUE(all((uniform >= 0) & (uniform < 1)));
    const Tensor normal = generator.normal({kCount}, dtype);
    EXPECT_NEAR(mean(normal).item<double>(), 0, 0.01);
    EXPECT_NEAR(mean(square(normal)).item<double>(), 1, 0.015);
    EXPECT_NEAR(mean(abs(normal) > 2).item<double>(), 0.0455, 0.002);
  }
  const Tensor dice = generator.integers(-2, 4, {kCount});
  EXPECT_EQ(min(dice).item<int>(), -2);
  EXPECT_EQ(max(dice).item<int>(), 3);
  EXPECT_NEAR(mean(dice).item<double>(), 0.5, 0.02);
  const Tensor classes = generator.categorical(broadcast_to(log(f32({1, 0, 3})), {kCount, 3}));
  EXPECT_FALSE(any(classes == 1));
  EXPECT_NEAR(mean(classes == 2).item<double>(), 0.75, 0.005);
}

TEST(Random, BothModesDrawOneStreamInLoopsAndBranches) {
  expect_one_graph(
      [](Tensor limit) {
        random_seed(3);
        RandomGenerator own(5);
        Tensor walk = zeros({3});
        int steps = 0;
        while (sum(abs(walk)) < limit) {
          if (random_uniform() < 0.5) walk += random_normal({3});
          RandomGenerator fork = own;
          walk += own.integers(-1, ++steps, {3}) + fork.categorical(walk);
        }
        return std::tuple(walk, steps, random_uniform({2}), own.uniform());
      },
      {f32({0}), f32({5}), f32({90})}, {}, {.min_whiles = 1});
}

TEST(Random, TheStreamGoesOnBetweenCalls) {
  const auto draw = [](Tensor n) {
    for (; n > 0; n -= 1) random_uniform({5});
    return random_uniform();
  };
  auto fast = to_static(draw);
  std::vector<float> eager;
  std::vector<float> mixed;
  random_seed(1);
  for (int i = 0; i < 6; ++i) eager.push_back(draw(i64(i)).item<float>());
  random_seed(1);
  for (int i = 0; i < 6; ++i) mixed.push_back((i == 3 ? draw(i64(i)) : fast(i64(i))).item<float>());
  EXPECT_EQ(mixed, eager);
  EXPECT_LE(fast.stats().compiles, 2);
}

TEST(Random, BadArgumentsNameTheOpAndDrawNothing) {
  RandomGenerator generator(2);
  EXPECT_THAT([&] { generator.uniform({2}, int32); }, ThrowsMessage<Error>(HasSubstr("float")));
  EXPECT_THAT([&] { generator.normal({-1}); }, ThrowsMessage<Error>(HasSubstr("normal")));
  EXPECT_THAT([&] { generator.integers(3, 3); }, ThrowsMessage<Error>(HasSubstr("below high")));
  EXPECT_THAT([&] { generator.categorical(zeros({0})); },
              ThrowsMessage<Error>(HasSubstr("no class")));
  EXPECT_EQ(generator.uniform().item<float>(), RandomGenerator(2).uniform().item<float>());
}

}  // namespace
