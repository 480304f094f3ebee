// An extent that varies between calls becomes a parameter of the compiled code.
#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;
using testing::HasSubstr;
using testing::ThrowsMessage;

namespace {

Tensor noise(const Shape& shape) { return RandomGenerator(7).normal(shape) * 100; }

/// For each length from `first` to `last`, a tensor with that length in place of each -1.
Tensors with_lengths(int64_t first, int64_t last, const std::vector<int64_t>& shape = {-1}) {
  Tensors inputs;
  for (int64_t length = first; length <= last; ++length) {
    std::vector<int64_t> extents = shape;
    for (int64_t& extent : extents) extent = extent < 0 ? length : extent;
    inputs.push_back(noise(Shape(extents)));
  }
  return inputs;
}

void expect_few_compiles(const Subject& fn, const Tensors& inputs, int most = 3) {
  expect_one_graph(fn, inputs, {}, {.max_compiles = most});
}

template <class Static>
bool ran_general_code(const Static& function) {
  return function.graph().find("[$") != std::string::npos;
}

TEST(VaryingExtents, ALoopTakesAnyLength) {
  const auto halve = [](Tensor x) {
    while (mean(abs(x)) > 1) x = x / 2;
    return sum(x) / x.size(0) + x[-1];
  };
  expect_one_graph(halve, with_lengths(1, 200), {}, {.min_whiles = 1, .max_compiles = 3});
}

TEST(VaryingExtents, LengthsZeroAndOneMayComeFirstOrLast) {
  Tensors inputs = with_lengths(0, 199, {-1, 3});
  expect_few_compiles([](const Tensor& x) { return sum(x * x, 0) + sum(x); }, inputs);
  std::ranges::reverse(inputs);
  expect_few_compiles([](const Tensor& x) { return sum(x + x, 0) + sum(x); }, inputs);
}

TEST(VaryingExtents, ASumKeepsItsOrderWhenALaterExtentBecomesOne) {
  const Tensors inputs = {noise({300, 5}), noise({300, 7}), noise({300, 1}),
                          noise({300, 0}), noise({300, 2}), noise({300, 1})};
  expect_few_compiles([](const Tensor& x) { return sum(x, 0); }, inputs);
  expect_few_compiles([](const Tensor& x) { return matmul(noise({4, 300}), x); }, inputs);
}

TEST(VaryingExtents, BroadcastingFollowsTheLength) {
  expect_few_compiles([](const Tensor& x) { return x + expand_dims(x, 1); }, with_lengths(0, 40));
  const auto add = [](const Tensor& a, const Tensor& b) { return a + b; };
  const auto fast = to_static(add);
  for (const auto& [a, b] :
       {std::pair(4, 4), {5, 5}, {1, 6}, {1, 7}, {6, 1}, {1, 1}, {0, 1}, {1, 0}, {0, 0}}) {
    EXPECT_THAT(fast(noise({a}), noise({b})), AllClose(add(noise({a}), noise({b})), 0, 0));
  }
}

TEST(VaryingExtents, ShapeErrorsAreEagers) {
  const auto fast = to_static([](const Tensor& a, const Tensor& b) { return max(a + b); });
  for (const int n : {4, 5, 6}) fast(ones({n}), ones({n}));
  ASSERT_TRUE(ran_general_code(fast));
  EXPECT_THAT([&] { fast(ones({7}), ones({8})); }, ThrowsMessage<Error>(HasSubstr("float32[8]")));
  EXPECT_THAT([&] { fast(ones({0}), ones({0})); }, ThrowsMessage<Error>(HasSubstr("no elements")));
  EXPECT_EQ(fast(ones({9}), ones({9})).item<float>(), 2);
}

TEST(VaryingExtents, AnIndexIsCheckedAgainstThisCallsLength) {
  const auto fast = to_static([](const Tensor& x, const Tensor& i) { return x[i]; });
  for (const int n : {20, 30, 40}) EXPECT_EQ(fast(arange(n), scalar(n - 1)).item<int>(), n - 1);
  ASSERT_TRUE(ran_general_code(fast));
  EXPECT_THAT([&] { fast(arange(11), scalar(15)); }, ThrowsMessage<Error>(HasSubstr("11")));
}

TEST(VaryingExtents, TwoThatWereEqualMayPart) {
  Tensors inputs = with_lengths(2, 20, {-1, -1});
  for (int n = 2; n < 20; ++n) inputs.push_back(noise({n, 50 - (2 * n)}));
  expect_few_compiles([](const Tensor& x) { return transpose(x - mean(x, 1, true)) * max(x); },
                      inputs);
}

TEST(VaryingExtents, SlicesUpdatesAndConcatsFollowTheLength) {
  const auto shuffle = [](Tensor x) {
    const int64_t half = x.size(0) / 2;
    while (max(abs(x)) > 1) {
      x = concat({x[Slice(half)], x[Slice(0, half)] / 2});
      x.at(Slice(1, -1)) = (x[Slice(0, -2)] + x[Slice(2)]) / 4;
      x.at(-1) = x[0] / 2;
    }
    return x;
  };
  expect_one_graph(shuffle, with_lengths(6, 90), {}, {.min_whiles = 1, .max_compiles = 3});
}

TEST(VaryingExtents, ABranchMayMakeATensorOfTheLength) {
  const auto pad = [](const Tensor& x) {
    Tensor padded;
    if (sum(x) > 0) {
      padded = concat({x, x, ones({2})});
    } else {
      padded = zeros({(2 * x.size(0)) + 2});
    }
    return padded;
  };
  expect_one_graph(pad, with_lengths(0, 60), {}, {.min_conds = 1, .max_compiles = 3});
}

TEST(VaryingExtents, AttentionTakesAnyLength) {
  expect_few_compiles(
      [](const Tensor& x) { return matmul(softmax(matmul(x, transpose(x)) / 1e5, 1), x); },
      with_lengths(2, 100, {-1, 64}));
}

TEST(VaryingExtents, AProductMayGrowIntoOneOfOneDnns) {
  // Small whole numbers, whose sums no order of oneDNN's can round.
  const auto gram = [](const Tensor& x) { return matmul(floor(x / 8), transpose(floor(x / 8))); };
  expect_few_compiles(gram, {noise({5, 64}), noise({6, 64}), noise({300, 64}), noise({7, 64})}, 2);
}

TEST(VaryingExtents, HostBoundsOfASliceBecomeParameters) {
  int first = 0;
  const auto fast = to_static([&](const Tensor& x) { return sum(x[Slice(first, 2 * first)]); });
  for (; first < 25; ++first) {
    EXPECT_EQ(fast(arange(50)).item<int>(), first * ((3 * first) - 1) / 2);
  }
  EXPECT_LE(fast.stats().compiles, 3);
}

TEST(VaryingExtents, TheyMixWithExtentsThatChangeInTheGraph) {
  const auto collect = [](Tensor x) {
    Tensor kept = x;
    while (any(x > 1)) {
      x = x[x > 1] / 3;
      kept = concat({kept, x});
    }
    return kept - sum(kept);
  };
  expect_one_graph(collect, with_lengths(0, 199), {}, {.min_whiles = 1, .max_compiles = 3});
}

TEST(VaryingExtents, ARunTimeExtentIsCheckedAgainstThisCallsLength) {
  const auto fast = to_static([](const Tensor& x, const Tensor& y) { return x[x > 0] + y; });
  for (const int n : {20, 30, 40}) fast(ones({n}), ones({n}));
  ASSERT_TRUE(ran_general_code(fast));
  EXPECT_THAT([&] { fast(arange(12).astype(float32), ones({12})); },
              ThrowsMessage<Error>(HasSubstr("[11]")));
  EXPECT_THAT(fast(arange(12).astype(float32) - 10, ones({12})), AllClose(full({12}, 2.F), 0, 0));
}

/// Nothing if it throws.
template <class F>
std::optional<Tensor> attempt(const F& function, const Tensor& a, const Tensor& b) {
  try {
    return function(a, b);
  } catch (const ConversionError&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }
}

TEST(VaryingExtents, OpsAgreeOnShapesInAnyOrder) {
  using Function = Tensor (*)(const Tensor&, const Tensor&);
  const std::vector<Function> functions = {
      [](const Tensor& a, const Tensor& b) { return where(a > b, a, b[0]); },
      [](const Tensor& a, const Tensor& b) { return sum(a * b, 0) + mean(b, 0); },
      [](const Tensor& a, const Tensor& b) {
        return softmax(matmul(a.astype(float64), transpose(b)) / 1e4, 0);
      },
      [](const Tensor& a, const Tensor& b) { return matmul(transpose(a), sum(b, 1)); },
      [](const Tensor& a, const Tensor& b) { return sum(concat({a, b}, 1) * 3, 0); },
      [](const Tensor& a, const Tensor& b) { return sum(abs(stack({a, b, a})), 1)[Slice(1)]; },
      [](const Tensor& a, const Tensor& b) { return reshape(a, {-1})[Slice({}, {}, -2)] + max(b); },
      [](const Tensor& a, const Tensor& b) { return a[argmax(b, 0) % a.size(0)]; },
      [](const Tensor& a, const Tensor& b) { return sum(a[sum(b, 1) > 0], 0); },
      [](const Tensor& a, const Tensor& b) {
        Tensor x = a;
        for (int i = 0; i < 3 && sum(x) > sum(b); ++i)
          x.at(Slice(1), Slice(0, -1)) = x[{Slice(0, -1), Slice(1)}] - 9;
        return x;
      },
  };
  constexpr std::array kExtents = {0, 1, 2, 3, 9, 33, 140};
  std::minstd_rand engine(1);
  const auto any_extent = [&] { return kExtents[engine() % kExtents.size()]; };
  for (size_t i = 0; i < functions.size(); ++i) {
    const auto fast = to_static(functions[i]);
    for (int call = 0; call < 100; ++call) {
      const Tensor a = noise({any_extent(), any_extent()});
      const Tensor b = -noise({engine() % 3 == 0 ? any_extent() : a.size(0),
                               engine() % 3 == 0 ? any_extent() : a.size(1)});
      SCOPED_TRACE(testing::Message()
                   << "function " << i << " of " << a.shape() << " and " << b.shape());
      const std::optional<Tensor> expected = attempt(functions[i], a, b);
      const std::optional<Tensor> actual = attempt(fast, a, b);
      ASSERT_EQ(actual.has_value(), expected.has_value());
      if (expected) {
        ASSERT_THAT(*actual, AllClose(*expected, 0, 0));
      }
    }
  }
}

TEST(VaryingExtents, TheFirstShapeAndAFrozenOneKeepExactCode) {
  const auto fast = to_static([](const Tensor& x) { return x * 5; });
  for (const int n : {20, 30, 40}) fast(ones({n}));
  EXPECT_TRUE(ran_general_code(fast));
  fast(ones({20}));
  EXPECT_FALSE(ran_general_code(fast));
  const auto frozen = fast.freeze(ones({30}));
  EXPECT_FALSE(ran_general_code(fast));
  EXPECT_THAT(frozen(ones({30})), AllClose(full({30}, 5.F), 0, 0));
}

TEST(VaryingExtents, EachShortcutKeepsItsOwnLength) {
  const auto centre = [](const Tensor& x) { return x - mean(x) + x[-1]; };
  const auto fast = to_static(centre);
  for (int round = 0; round < 4; ++round) {
    for (const Tensor& x : with_lengths(30, 33)) EXPECT_THAT(fast(x), AllClose(centre(x), 0, 0));
  }
  EXPECT_GE(fast.stats().shortcuts, 8);
  EXPECT_EQ(fast.stats().compiles, 2);
}

TEST(VaryingExtents, WrappersMadeForEachCallComeToShareCode) {
  const auto triple = [](const Tensor& x) { return x * 3; };
  for (int n = 10; n < 30; ++n) {
    const auto fast = to_static(triple);
    EXPECT_THAT(fast(arange(n)), AllClose(triple(arange(n)), 0, 0));
    if (n == 11 || n >= 20) {
      EXPECT_EQ(ran_general_code(fast), n >= 20);
    }
  }
}

TEST(VaryingExtents, ThreadsMayEachBringTheirOwnLengths) {
  const auto normalise = [](const Tensor& x) { return x / sum(x, 0); };
  const auto fast = to_static(normalise);
  std::array<std::jthread, 4> threads;
  for (int64_t i = 0; i < 4; ++i) {
    threads[i] = std::jthread([&, i] {
      for (const Tensor& x : with_lengths(2 + (30 * i), 31 + (30 * i), {5, -1})) {
        EXPECT_THAT(fast(x), AllClose(normalise(x), 0, 0));
      }
    });
  }
  threads = {};
  EXPECT_EQ(fast.stats().compiles, 2);
}

}  // namespace
