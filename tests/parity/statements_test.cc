// Every structured statement, under tensor conditions.
#include <array>
#include <cassert>
#include <deque>
#include <map>
#include <stdexcept>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

const Tensors kInts = {i64(0), i64(4), i64(1), i64(7), i64(-2)};
constexpr Graph kLoop{.min_whiles = 1};

#define RETURN_IF_NEGATIVE(x, value) \
  do {                               \
    if ((x) < 0) return (value);     \
  } while (false)
#define REPEAT(count) for (int i = 0; (count) > i; ++i)

TEST(Statements, ControlFlowInMacros) {
  expect_one_graph(
      [](Tensor n) {
        RETURN_IF_NEGATIVE(n, i64(-1));
        Tensor total = i64(0);
        REPEAT(n) { total += i; }
        return total;
      },
      kInts, {"[1] 0", "[1] 6", "[1] 0", "[1] 21", "[1] -1"}, kLoop);
}

TEST(Statements, LambdaInAMacroArgument) {
  EXPECT_PARITY(
      [](Tensor n) {
        int a = 0, b = 1;
        for (; n > 0; n -= 1) std::tie(a, b) = std::pair(b, a + b);
        return std::tuple(n, a, b);
      },
      i64(10));
}

TEST(Statements, SwitchFallsThroughAndHasALeadingDefault) {
  enum class Step : uint8_t { kAdd, kDouble, kStop, kOther };
  expect_one_graph(
      [](Tensor n) {
        switch (const auto step = static_cast<Step>(abs(n).item<int>() % 4); step) {
          default:
            n += 100;
            [[fallthrough]];
          case Step::kAdd:
            n += 1;
            break;
          case Step::kDouble: {
            const Tensor twice = n * 2;
            n = twice;
            break;
          }
          case Step::kStop:
            return i64(-9);
        }
        return n;
      },
      kInts, {"[1] 1", "[1] 5", "[1] 2", "[1] 108", "[1] -9"});
}

TEST(Statements, VariablesInConditions) {
  expect_one_graph(
      [](Tensor n) {
        Tensor total = i64(0);
        while (const Tensor left = maximum(n, 0)) {
          if (const int odd = (left % 2).item<int>()) total += odd * 10;
          n -= 1;
        }
        return total;
      },
      kInts, {"[1] 0", "[1] 20", "[1] 10", "[1] 40", "[1] 0"}, kLoop);
}

TEST(Statements, IteratorAndRangeLoopsUnroll) {
  expect_one_graph(
      [](Tensor x) {
        const std::deque<double> steps = {1, 2, 3};
        for (auto it = steps.rbegin(); it != steps.rend();
             ++it) {  // NOLINT(modernize-loop-convert)
          if (x > 5) break;
          x += static_cast<int>(*it);
        }
        const std::map<std::string, int> weights = {{"a", 2}, {"b", 3}};
        for (const auto& [name, weight] : weights) {
          if (x % weight == 0) continue;
          x *= weight;
        }
        std::array<int, 2> counts{};
        for (int& count : counts) count = (x % 5).item<int>();
        for (const int count : counts) x += count;
        return x;
      },
      kInts);
}

TEST(Statements, SeveralDeclaratorsAndBindings) {
  expect_one_graph(
      [](Tensor n) {
        int a = n.item<int>(), b = a * 2, *p = &b;
        const double c{a * 0.5}, d(c + 1);
        const auto [e, f] = std::make_pair(a + 1, d);
        const int& g = a + b;
        int cells[3] = {a, 2};  // NOLINT(*-avoid-c-arrays)
        return std::tuple(n + *p, e, f, g, cells[0] + cells[2]);
      },
      kInts);
}

TEST(Statements, ConditionalOperatorOnEachKindOfValue) {
  struct Pair {
    Tensor value;
    int tag;
  };
  expect_one_graph(
      [](Tensor n) {
        const Tensor a = n + 1;
        const Tensor b = n * 3;
        Tensor chosen = n > 2 ? a : b;
        chosen += n > 5 ? a : n > 0 ? b : chosen;
        const Pair first{a, 1};
        const Pair pair = n > 0 ? first : Pair{b, n.item<int>()};
        const int sign = n > 0 ? 1 : n < 0 ? -1 : 0;
        n > 3 ? void(chosen += 1) : void(chosen -= 1);
        return std::tuple(chosen, pair.value, pair.tag, sign);
      },
      kInts);
}

TEST(Statements, ThrowKeepsTheStateThatEagerWouldLeave) {
  int trips = 0;
  const std::string unit = "trips, ";
  Tensor total = i64(0);
  auto f = to_static([&](Tensor n) {
    for (; n > 0; n -= 1) {
      ++trips;
      total += n;
      if (n == 3)
        throw std::out_of_range("three after " + std::to_string(trips) + ' ' + unit +
                                std::to_string(total.item<float>() / 8));
    }
    trips = -1;
  });
  EXPECT_THAT([&] { f(i64(5)); },
              testing::ThrowsMessage<std::out_of_range>("three after 3 trips, 1.500000"));
  EXPECT_EQ(trips, 3);
  EXPECT_EQ(total.item<int>(), 12);
  f(i64(2));
  EXPECT_EQ(trips, -1);
  EXPECT_EQ(f.stats().graphs, 1);
}

TEST(Statements, ThrowAsAnOperand) {
  expect_throws_alike([](Tensor n) { return n > 0 ? n * 2 : throw Error("not positive"); }, i64(2),
                      i64(0), {"[1] 4"});
}

Tensor asserts(Tensor n) {
  for (; n > 0; n -= 2) assert(n != 3);
  return n;
}

TEST(Statements, AssertStopsOnlyWhereItFails) {
  expect_one_graph(asserts, {i64(4), i64(0)}, {}, kLoop);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEBUG_DEATH(to_static(asserts)(i64(5)), "n != 3");
}

TEST(Statements, FaultsOnPathsThatDoNotRunAreHarmless) {
  expect_one_graph(
      [](Tensor n) {
        const std::vector<Tensor> none;
        const Tensor* nothing = nullptr;
        int zero = 0;
        if (n > 100) n += none[2];
        if (n > 101) n += none.back();
        if (n > 102) n += *nothing;
        if (n > 103) n += 1 / zero;
        if (n > 104) n = matmul(ones({2, 3}), ones({2, 3}));
        return n;
      },
      kInts);
}

TEST(Statements, AnIntegerTotalMayBecomeAFloatInAHostLoop) {
  expect_one_graph(
      [](Tensor x) {
        Tensor total = scalar(0);
        for (int i = 0; i < 1000; ++i) total = total + (x * 0.5F);
        return total;
      },
      kInts, {}, {.min_whiles = 1, .max_ops = 40});
}

TEST(Statements, SlicesTakeTheCounterAsABound) {
  expect_one_graph(
      [](Tensor x) {
        Tensor total = scalar(0.0F);
        for (int i = 0; i < 6; ++i) {
          if (total > 9) break;
          for (int j = 0; j < 50; ++j) total += sum(x[Slice(i, i + 2)]) / 50;
        }
        return total;
      },
      {f32({1, 2, 3, 4, 5, 6, 7}), f32({0, 0, 0, 0, 0, 1, 1})}, {}, {.min_whiles = 2});
}

#define WEIGH_UNTIL(limit, total, weights) \
  while ((total) < (limit))                \
    for (size_t k = 0; k < (weights).size(); ++k) (total) += (weights)[k]

TEST(Statements, OnlyTheLoopThatIndexesIsUnrolledThoughBothShareALine) {
  expect_one_graph(
      [](Tensor total) {
        const std::vector<int> weights = {1, 2, 3};
        WEIGH_UNTIL(50, total, weights);
        return total;
      },
      kInts, {}, kLoop);
}

TEST(Statements, KeysThatExistAreNoEffect) {
  const auto tally = [](Tensor n, const std::string& key) {
    std::map<std::string, Tensor> state = {{"total", i64(0)}};
    std::map<int, double> steps = {{1, 0.5}};
    for (; n > 0; n -= 1) {
      state[key] = state["total"] + n;
      steps[1] *= 2;
    }
    return std::pair(state.at("total"), steps[1]);
  };
  expect_one_graph([&](Tensor n) { return tally(n, "total"); }, kInts, {}, kLoop);
  expect_refused([&](Tensor n) { return tally(n, "new"); }, i64(1),
                 "adding a key to `state` needs");
}

TEST(Statements, ATensorReadOnlyThroughCopiesIsStillCarried) {
  const auto twice = [](Tensor x) { return x * 2; };
  Tensor state = i64(1);
  auto f = to_static([&](Tensor n) {
    while (true) {
      if (twice(state) > n) break;
      state += 1;
    }
  });
  f(i64(9));
  EXPECT_EQ(state.item<int>(), 5);
}

}  // namespace
