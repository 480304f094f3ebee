// Host state and side effects: the usual sources of silently wrong results in tracing compilers.
#include <atomic>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>

#include "tests/parity/elsewhere.h"
#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

Tensor pure_call_in_other_file(Tensor n) {
  Tensor total = i64(0);
  for (; n > 0; n -= 1) total += clamp_elsewhere(n);
  return total;
}

Tensor effect_in_other_file(Tensor n) {
  while (n > 0) n = counts_elsewhere(n) - 1;
  return n + take_count_elsewhere();
}

int visits = 0;
Tensor global_counter(Tensor n) {
  visits = 0;
  for (; n > 0; n -= 1) ++visits;
  return n + visits;
}

Tensor text_in_loop(Tensor n) {
  std::string log;
  for (; n > 0; n -= 1) log += "step ";
  return n + static_cast<int>(log.size());
}

Tensor host_random_in_loop(Tensor n) {
  std::minstd_rand engine(1);
  Tensor total = i64(0);
  for (; n > 0; n -= 1) total += static_cast<int>(engine() % 100);
  return total;
}

Tensor optional_set_on_first_trip(Tensor n) {
  std::optional<Tensor> best;
  for (; n > 0; n -= 1) best = best ? *best * 2 : i64(1);
  return best.value_or(i64(-1));
}

Tensor factorial(Tensor n) {
  if (n <= 1) return i64(1);
  return n * factorial(n - 1);
}

Tensor with_goto(Tensor n) {
again:
  n += 3;
  if (n < 10) goto again;
  return n;
}

Tensor condition_inside_std(Tensor n) { return std::max(n, i64(3)); }

Tensor handler_sees_earlier_writes(Tensor n) {
  Tensor x = i64(0);
  try {
    x += 1;
    x += arange(4)[n];
  } catch (const Error&) {
    return x + 100;
  }
  return x;
}

Tensor catch_cannot_hide_a_refusal(Tensor n) {
  try {
    return text_in_loop(n);
  } catch (...) {
    return i64(-1);
  }
}

int64_t as_int(const Tensor& t) { return t.item<int64_t>(); }

Tensors ints() { return {i64(3), i64(0), i64(6), i64(1)}; }

TEST(HostState, PureCallInOtherFile) {
  expect_one_graph(pure_call_in_other_file, ints(), {"[1] 6", "[1] 0", "[1] 15", "[1] 1"},
                   {.min_whiles = 1, .min_conds = 1});
}

TEST(HostState, EffectInOtherFile) {
  expect_never_wrong(effect_in_other_file, ints(), {"[1] 3", "[1] 0", "[1] 6", "[1] 1"});
}

TEST(HostState, GlobalCounter) {
  expect_never_wrong(global_counter, ints(), {"[1] 3", "[1] 0", "[1] 6", "[1] 1"});
}

TEST(HostState, TextInLoop) {
  expect_never_wrong(text_in_loop, ints(), {"[1] 15", "[1] 0", "[1] 30", "[1] 5"});
}

TEST(HostState, HostRandomInLoop) {
  expect_never_wrong(host_random_in_loop, ints(), {"[1] 251", "[1] 0", "[1] 412", "[1] 71"});
}

TEST(HostState, OptionalSetOnFirstTrip) {
  expect_never_wrong(optional_set_on_first_trip, ints(), {"[1] 4", "[1] -1", "[1] 32", "[1] 1"});
}

TEST(HostState, Factorial) {
  expect_never_wrong(factorial, ints(), {"[1] 6", "[1] 1", "[1] 720", "[1] 1"});
}

TEST(HostState, WithGoto) {
  expect_never_wrong(with_goto, ints(), {"[1] 12", "[1] 12", "[1] 12", "[1] 10"});
}

TEST(HostState, ConditionInsideStd) {
  expect_never_wrong(condition_inside_std, ints(), {"[1] 3", "[1] 3", "[1] 6", "[1] 3"});
}

TEST(HostState, HandlerSeesEarlierWrites) {
  expect_never_wrong(handler_sees_earlier_writes, ints(), {"[1] 4", "[1] 1", "[1] 101", "[1] 2"});
}

TEST(HostState, CatchCannotHideARefusal) {
  expect_never_wrong(catch_cannot_hide_a_refusal, ints(), {"[1] 15", "[1] 0", "[1] 30", "[1] 5"});
}

TEST(HostState, CapturesStayLive) {
  Tensor weight = i64(2);
  int shift = 0;
  auto f = to_static([&](Tensor x) { return x * weight + shift; });
  EXPECT_EQ(as_int(f(i64(1))), 2) << "first call";
  weight = i64(5);
  EXPECT_EQ(as_int(f(i64(1))), 5) << "stale tensor";
  for (shift = 1; shift < 500; ++shift) {
    EXPECT_EQ(as_int(f(i64(1))), 5 + shift) << "stale number";
  }
  EXPECT_LE(f.stats().compiles, 2) << "compiles for each value";
}

TEST(HostState, UpdatesReachTheCaller) {
  Tensor state = i64(0);
  int calls = 0;
  auto f = to_static([&](Tensor& n) {
    ++calls;
    for (; n > 0; n -= 1) state += n;
  });
  Tensor a = i64(3), b = i64(4);
  f(a);
  f(b);
  EXPECT_EQ(as_int(state), 16) << "an update was lost or repeated";
  EXPECT_EQ(as_int(a), 0) << "an update was lost or repeated";
  EXPECT_EQ(as_int(b), 0) << "an update was lost or repeated";
  EXPECT_EQ(calls, 2) << "an update was lost or repeated";
}

TEST(HostState, FailedCheckStopsLaterEffects) {
  std::vector<int> history = {1, 2};
  auto f = to_static([&](Tensor x) {
    if (any(isnan(x))) throw std::invalid_argument("not finite");
    history.clear();
    return x + 1;
  });
  EXPECT_THROW(f(f32({NAN})), std::invalid_argument);
  EXPECT_EQ(history.size(), 2) << "an effect ran after the throw";
}

TEST(HostState, OneTensorAsTwoArguments) {
  auto f = to_static([](Tensor& a, const Tensor& b) {
    a *= 2;
    return a + b;
  });
  Tensor a = i64(1), b = i64(1);
  EXPECT_EQ(as_int(f(a, b)), 3) << "aliasing differs from eager";
  EXPECT_EQ(as_int(f(b, b)), 4) << "aliasing differs from eager";
}

TEST(HostState, ClosuresFromOneLine) {
  for (int k : {1, 2}) {
    EXPECT_EQ(as_int(to_static([k](Tensor x) { return x + k; })(i64(10))), 10 + k) << "shared code";
  }
}

TEST(HostState, DtypeAndStructureChange) {
  auto f = to_static([](Tensor x, bool both) {
    std::vector<Tensor> out = {x.astype(float32) * 2};
    if (both) out.push_back(x);
    return out;
  });
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(f(i64(3), false).size(), 1) << "stale structure";
    EXPECT_EQ(f(f32({3}), true).size(), 2) << "stale structure";
    EXPECT_EQ(as_int(f(i64(3), true)[0]), 6) << "stale dtype";
    EXPECT_EQ(as_int(f(f32({4}), false)[0]), 8) << "stale dtype";
  }
}

TEST(HostState, ResultsAreNotReused) {
  auto f = to_static([](Tensor x) { return x + 1; });
  const Tensor first = f(i64(1)), second = f(i64(10));
  EXPECT_EQ(as_int(first), 2) << "a later call overwrote a result";
  EXPECT_EQ(as_int(second), 11) << "a later call overwrote a result";
}

TEST(HostState, FourThreads) {
  const Tensor shared_weight = i64(2);
  auto f = to_static([&](Tensor n) { return pure_call_in_other_file(n) * shared_weight; });
  std::atomic<int> wrong = 0;
  std::vector<std::thread> threads;
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < 200; ++i) wrong += as_int(f(i64(t + 3))) != 12 + 6 * t;
    });
  }
  for (auto& thread : threads) thread.join();
  EXPECT_EQ(wrong, 0) << "wrong result under threads";
}

}  // namespace
