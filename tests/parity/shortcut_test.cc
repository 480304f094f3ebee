// A function that depends on its arguments alone skips its host code. No other function may.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <thread>
#include <tuple>
#include <vector>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

namespace {

constexpr int kCalls = 5;

/// Calls it several times in each mode, after `change`. Gives how many calls took a shortcut.
template <class Static, class Eager>
int64_t shortcuts_of(const Static& fast, const Eager& eager, const std::function<void()>& change) {
  for (int i = 0; i < kCalls; ++i) {
    change();
    const Tensor x = f32({static_cast<float>(i), 40, -3});
    EXPECT_THAT(fast(x), AllClose(eager(x), 0, 0)) << "call " << i;
  }
  EXPECT_EQ(fast.stats().calls, kCalls);
  return fast.stats().shortcuts;
}

// Macros, since the frontend has to see each callable at its own `to_static`.
#define EXPECT_PURE(fn) EXPECT_EQ(shortcuts_of(to_static(fn), fn, [] {}), kCalls - 2)
#define EXPECT_FOLLOWS(fn, change) EXPECT_EQ(shortcuts_of(to_static(fn), fn, [&] { change; }), 0)

constexpr std::array kSteps = {0.5, 0.25};
Tensor damped(const Tensor& x, int i) { return x * std::min(kSteps[i], std::sqrt(i + 0.1)); }

struct Pair {
  Tensor x;
  int trips = 0;
};

Tensor shrink(Tensor x) {
  Pair state{std::move(x)};
  while (max(state.x) > 1) {
    for (int i = 0; i < 2; ++i) state.x = damped(state.x, i);
    ++state.trips;
  }
  return state.x + state.trips + RandomGenerator(7).uniform({3});
}

TEST(Shortcuts, APureFunctionTakesThem) {
  EXPECT_PURE(shrink);
  const Tensor weights = f32({1, 2, 3});
  const auto scaled = [weights, scale = 2](const Tensor& x) { return x * weights * scale; };
  EXPECT_PURE(scaled);
  const auto same = [](const Tensor& x) { return x; };
  EXPECT_PURE(same);
}

float global = 1;
Tensor reads_global(const Tensor& x) { return x * global; }
Tensor calls_reader(const Tensor& x) { return reads_global(x) + 1; }
Tensor scaled_by(const Tensor& x, float scale = global) { return x * scale; }
Tensor by_default_argument(const Tensor& x) { return scaled_by(x); }

struct Settings {
  static inline float shared = 1;
  float scale = global;
};
Tensor by_member_initialiser(const Tensor& x) { return x * Settings().scale; }
Tensor by_aggregate(const Tensor& x) { return x * Settings{}.scale; }
Tensor by_static_member(const Tensor& x) { return x * Settings{1}.shared; }
Tensor by_container(const Tensor& x) { return x * std::vector<Settings>(1)[0].scale; }

constexpr float* kPointer = &global;
Tensor by_constant_pointer(const Tensor& x) { return x * *kPointer; }
const float& alias = global;
Tensor by_constant_reference(const Tensor& x) { return x * alias; }

struct Counter {
  mutable float value;
};
const Counter kCounter{1};
Tensor by_mutable_member(const Tensor& x) { return x * kCounter.value; }

struct Base {
  virtual float scale() const { return 1; }
};
struct Derived : Base {
  float scale() const override { return global; }
};
Tensor by_override(const Tensor& x) {
  const Derived derived;
  const Base& base = derived;
  return x * base.scale();
}

Tensor by_inner_lambda(const Tensor& x) {
  return x * [](auto one) { return one * global; }(1);
}

enum class Rank : uint8_t { kLow = 1, kHigh };
bool operator<(Rank a, Rank /*b*/) {
  return static_cast<int>(a) % 2 == static_cast<int>(global) % 2;
}
Tensor by_enum_operator(const Tensor& x) {
  return x * static_cast<int>(std::max(Rank::kLow, Rank::kHigh));
}

TEST(Shortcuts, WhateverReachesAGlobalFollowsIt) {
  for (const auto function :
       {reads_global, calls_reader, by_default_argument, by_member_initialiser, by_aggregate,
        by_container, by_constant_pointer, by_constant_reference, by_override, by_inner_lambda,
        by_enum_operator}) {
    EXPECT_FOLLOWS(function, ++global);
  }
  EXPECT_FOLLOWS(by_static_member, ++Settings::shared);
  EXPECT_FOLLOWS(by_mutable_member, ++kCounter.value);
}

struct Layer {
  Tensor apply(const Tensor& x) const { return x * gain; }
  Tensor gain;
};
Tensor through_layers(const Tensor& x) {
  std::vector<Layer> layers(2, {x});
  layers.push_back({x + 1});
  Tensor y = x;
  for (const Layer& layer : layers) y = layer.apply(y);
  return y;
}

struct Nested {
  Settings settings;
};
Tensor by_inner_initialiser(const Tensor& x) {
  return x * std::vector<Nested>(1)[0].settings.scale;
}

struct Assigned {
  Assigned() = default;
  Assigned(const Assigned&) = default;
  Assigned& operator=(const Assigned& /*other*/) {
    scale = global;
    return *this;
  }
  float scale;
};
Tensor by_assignment(const Tensor& x) {
  std::vector<Assigned> target(1);
  const std::vector<Assigned> source(1);
  target = source;
  return x * target[0].scale;
}

struct Compared {
  int unused;
};
bool operator==(Compared /*a*/, Compared /*b*/) { return static_cast<int>(global) % 2 == 0; }
Tensor by_comparison(const Tensor& x) {
  return x * static_cast<int>(std::vector<Compared>(1) == std::vector<Compared>(1));
}

TEST(Shortcuts, AVectorOfStructsTakesThemUnlessItRunsTheirCode) {
  EXPECT_PURE(through_layers);
  for (const auto function : {by_inner_initialiser, by_assignment, by_comparison}) {
    EXPECT_FOLLOWS(function, ++global);
  }
}

TEST(Shortcuts, WhateverReachesTheCallersStateFollowsIt) {
  float scale = 1;
  Tensor weights = f32({1, 2, 3});
  const auto by_reference = [&](const Tensor& x) { return x * scale * weights; };
  EXPECT_FOLLOWS(by_reference, (++scale, weights += 1));
  const auto by_pointer = [pointer = &scale](const Tensor& x) { return x * *pointer; };
  EXPECT_FOLLOWS(by_pointer, ++scale);
  const auto by_wrapper = [held = std::cref(scale)](const Tensor& x) { return x * held.get(); };
  EXPECT_FOLLOWS(by_wrapper, ++scale);
}

TEST(Shortcuts, BorrowedMemoryIsStillFollowed) {
  std::vector<float> memory = {1, 2, 3};
  const Tensor borrowed = from_memory(memory.data(), {3});
  const auto in_graph = [borrowed](const Tensor& x) { return x * borrowed; };
  EXPECT_FOLLOWS(in_graph, ++memory[0]);
  const auto of_argument = to_static(
      [](const Tensor& x, const std::array<float, 1>& w) { return x * from_memory(w, {1}); });
  for (int i = 0; i < kCalls; ++i) EXPECT_EQ(of_argument(f32({2}), {3}).item<int>(), 6);
  const auto on_host = [borrowed](const Tensor& x) { return x * borrowed.to_vector<float>()[0]; };
  EXPECT_FOLLOWS(on_host, ++memory[0]);
}

TEST(Shortcuts, ReadingAnArgumentOnTheHostRulesThemOut) {
  const auto directly = [](const Tensor& x) { return x * x.to_vector<float>()[0]; };
  EXPECT_FOLLOWS(directly, );
  const auto computed = [](const Tensor& x) { return x * (x + 1).to_vector<float>()[0]; };
  EXPECT_FOLLOWS(computed, );
  const auto number = to_static([](const Tensor& x) { return std::pair(x, x.item<int>()); });
  for (int i = 0; i < kCalls; ++i) EXPECT_EQ(number(scalar(i)).second, i);
}

int destroyed = 0;
struct Noisy {
  ~Noisy() { ++destroyed; }
};

TEST(Shortcuts, EffectsHappenOnEveryCall) {
  const auto drawing = to_static([](const Tensor& x) { return x + random_uniform(); });
  const auto counting = to_static([count = 0](const Tensor& x) mutable { return x + ++count; });
  const auto destroying = to_static([](const Tensor& x) {
    const Noisy noisy;
    return x + 1;
  });
  float last = -1;
  for (int i = 1; i <= kCalls; ++i) {
    const auto drawn = drawing(scalar(0.0F)).item<float>();
    EXPECT_NE(std::exchange(last, drawn), drawn);
    EXPECT_EQ(counting(scalar(0)).item<int>(), i);
    destroying(scalar(0));
    EXPECT_EQ(destroyed, i);
  }
}

TEST(Shortcuts, EachServesOnlyItsOwnTypesAndHostValues) {
  const auto eager = [](const Tensors& xs, double scale, std::optional<int> offset) {
    return std::tuple(stack(xs) * scale + offset.value_or(0), xs.back(), xs.size());
  };
  const auto fast = to_static(eager);
  const Tensor a = f32({1, 2});
  const std::vector<Tensors> lists = {{a}, {a, a}, {a, a + 1}, {i64(3)}, {f32({1, 2, 3})}};
  for (const Tensors& xs : lists) {
    for (const double scale : {0.0, -0.0, 2.0}) {
      for (const std::optional<int> offset : {std::optional<int>(), std::optional(0), {5}}) {
        for (int repeat = 0; repeat < 3; ++repeat) {
          EXPECT_FALSE(parity::compare(parity::leaves_of(eager(xs, scale, offset), ""),
                                       parity::leaves_of(fast(xs, scale, offset), ""), {0, 0})
                           .first_difference);
        }
      }
    }
  }
  EXPECT_GE(fast.stats().shortcuts, 45);
}

TEST(Shortcuts, AnArgumentThatIsAlsoACaptureIsToldApart) {
  const Tensor weights = f32({1, 2});
  const auto fast = to_static([weights](const Tensor& x) { return x - weights; });
  for (int i = 0; i < kCalls; ++i) fast(weights);
  EXPECT_THAT(fast(f32({5, 5})).to_vector<float>(), ElementsAre(4, 3));
  EXPECT_EQ(fast.stats().shortcuts, kCalls - 1);
}

TEST(Shortcuts, ResultsThatCoincideOnOnePathAreToldApart) {
  const auto fast = to_static([](const Tensor& x, const Tensor& flag) {
    std::pair both(x, x);
    if (flag) both = std::pair(x + 1, x * 7);
    return both;
  });
  for (int i = 0; i < kCalls; ++i) fast(ones({1000}), scalar(false));
  EXPECT_EQ(fast(ones({1000}), scalar(true)).second[0].item<int>(), 7);
  EXPECT_EQ(fast.stats().shortcuts, kCalls - 1);
}

TEST(Shortcuts, ArgumentsKeepTheirIdentityAndCapacity) {
  const auto same =
      to_static([](const Tensors& a, const Tensors& b) { return a[0] * (a.begin() == b.begin()); });
  const auto room = to_static([](const Tensors& a) { return a[0] * a.capacity(); });
  Tensors list = {i64(1)};
  list.reserve(8);
  for (int i = 0; i < kCalls; ++i) {
    EXPECT_EQ(same(list, list).item<int>(), 1);
    EXPECT_EQ(room(list).item<int>(), 8);
  }
}

TEST(Shortcuts, FailuresAndStatisticsAreThoseOfAnOrdinaryCall) {
  const auto fast = to_static([](const Tensor& i) {
    if (i == 2) throw std::out_of_range("two");
    return arange(3)[i];
  });
  for (int i = 0; i < kCalls; ++i) fast(scalar(1));
  EXPECT_EQ(fast.stats().graphs, 1);
  EXPECT_THAT(fast.graph(), HasSubstr("cond"));
  EXPECT_THAT([&] { fast(scalar(2)); }, ThrowsMessage<std::out_of_range>("two"));
  EXPECT_THAT([&] { fast(scalar(7)); }, ThrowsMessage<Error>(HasSubstr("index 7 is out of range")));
  EXPECT_EQ(fast(scalar(0)).item<int>(), 0);
  const EagerScope eager;
  fast(scalar(0));
  EXPECT_EQ(fast.stats().calls, kCalls + 4);
  EXPECT_EQ(fast.stats().shortcuts, kCalls - 1);
  EXPECT_EQ(fast.stats().graphs, 0);
}

TEST(Shortcuts, ThreadsShareThem) {
  const auto fast = to_static([](const Tensor& x) { return sum(x); });
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (int i = 0; i < 300; ++i) {
        const int length = 1 + ((i / 4 + thread) % 12);  // More than a function keeps.
        EXPECT_EQ(fast(full({length}, i, int32)).item<int>(), length * i);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(fast.stats().calls, 1200);
}

}  // namespace
