// Each message of docs/errors.md.
#include <algorithm>
#include <array>
#include <future>
#include <iostream>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::ThrowsMessage;

namespace {

std::string here(int line) { return "diagnostics_test.cc:" + std::to_string(line); }

std::list<int> history;
constexpr int kRecordLine = __LINE__ + 1;
void record(int value) { history.push_back(value); }

TEST(Diagnostics, AnEffectGivesItsLineItsConditionItsCallersAndAFix) {
  constexpr int kLine = __LINE__;
  auto f = to_static([](Tensor n) {
    if (n > 0) {
      record(1);
    }
  });
  history.clear();
  EXPECT_THAT(
      [&] { f(i64(1)); },
      ThrowsMessage<ConversionError>(ContainsRegex(
          here(kRecordLine) + ": changing `history` needs the host, but a tensor decides .*" +
          here(kLine + 2) + ".\n  in `record`, called from .*" + here(kLine + 3) +
          "\n  fix: move it out.*allow_graph_breaks")));
  EXPECT_THAT(history, testing::IsEmpty());
}

TEST(Diagnostics, Effects) {
  expect_refused([](Tensor n) { return n > 0 ? std::puts("") : 0; }, i64(0),
                 "calling `puts` needs");
  expect_refused(
      [](Tensor n) {
        if (n > 0) std::cout << "positive";
        return n;
      },
      i64(0), "changing `std::cout` needs the host");
  expect_refused(
      [](Tensor n) {
        std::mutex mutex;
        if (n > 0) const std::lock_guard lock(mutex);
        return n;
      },
      i64(1), "an object with a destructor needs the host");
  expect_refused(
      [](Tensor n) {
        if (n > 0) delete new int;
        return n;
      },
      i64(1), "`new` or `delete` needs the host");
}

TEST(Diagnostics, Values) {
  expect_refused([](Tensor n) { return n > 0 ? (n + 1).to_vector<int>()[0] : 0; }, i64(1),
                 R"(to_vector\(\) needs the host[^]*keep the value in a tensor)");
  expect_refused([](Tensor n) { return n > 0 ? sum(ones({2, 2}), n.item<int>()) : ones({2}); },
                 i64(1), "an axis or a step needs the host");
  expect_refused(
      [](Tensor n) {
        const std::array table = {n, n + 1};
        const int choice = n.item<int>();
        return n > 0 ? table[choice] + 0 : n;
      },
      i64(1), "the index `choice` needs the host[^]*index a tensor instead");
}

TEST(Diagnostics, AMismatchNamesTheVariableAndBothSides) {
  constexpr int kLine = __LINE__;
  const auto mismatch = [](Tensor n) {
    Tensor total = n;
    if (n > 0) total = ones({1});
    return total + 1;
  };
  expect_refused(mismatch, i64(1),
                 here(kLine + 4) +
                     R"(: the dtype of `total` depends on a tensor: it is float32\[1\] at .*)" +
                     here(kLine + 3) + R"( but int64\[1\] at .*)" + here(kLine + 2));
  expect_never_wrong(mismatch, {i64(1), i64(0)});
  expect_refused(
      [](Tensor x) {
        while (sum(x) < 9) x = stack({x, x});
        return x;
      },
      i64(1), R"(the rank of `x` depends on a tensor: it is int64\[.*\] .* but int64\[2,.*\])");
}

TEST(Diagnostics, ResultsThatDifferInHostValues) {
  const auto answer = [](Tensor n) -> std::string {
    if (n > 0) return "yes";
    return "no";
  };
  expect_refused(answer, i64(1), "differ in more than tensors and numbers");
  expect_never_wrong(answer, {i64(1), i64(0)}, {"\"yes\"", "\"no\""});
}

template <class... Parts>
Tensor add_all(Parts... parts) {
  return (parts + ...);
}

Tensor jumps(Tensor n) {
  if (n > 0) goto done;
  n += 1;
done:
  return n;
}

Tensor differs_by_compiler(Tensor n) {
#ifdef __clang__
  n += 1;
#endif
  return n;
}

TEST(Diagnostics, CodeWithoutAStagedCopy) {
  expect_refused([](Tensor n) { return n > 0 ? add_all(n, 1) : n; }, i64(1),
                 "calling `add_all`, which has no staged copy since it is variadic");
  expect_refused(jumps, i64(1), "condition in code without a staged copy, since it uses goto");
  expect_refused([](Tensor n) { return std::max(n, i64(3)); }, i64(1), "dy2st_enable[^]*std::max");
  expect_never_wrong(differs_by_compiler, {i64(1)});
  expect_never_wrong([](Tensor n) { return n > 0 ? differs_by_compiler(n) : n; }, {i64(1)});
}

TEST(Diagnostics, TryBlocksAndDestructorsInTheWay) {
  expect_refused(
      [](Tensor n) {
        try {
          if (n > 0) throw std::runtime_error("positive");
        } catch (const std::exception&) {
          n += 1;
        }
        return n;
      },
      i64(1), "an exception inside a `try` block needs the host");
  expect_refused(
      [](Tensor n) {
        std::mutex mutex;
        {
          const std::lock_guard lock(mutex);
          if (n > 0) return n;
        }
        return n + 1;
      },
      i64(1), "leaving the scope of an object with a destructor");
}

TEST(Diagnostics, ALockHeldForTheWholeFunctionIsFine) {
  std::mutex mutex;
  expect_one_graph(
      [&](Tensor n) {
        const std::lock_guard lock(mutex);
        if (n > 0) return n;
        return n + 1;
      },
      {i64(1), i64(0)});
}

Tensor fibonacci(Tensor n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

TEST(Diagnostics, Limits) {
  expect_refused(fibonacci, i64(5), "recursion under a tensor condition has gone 32 calls deep");
  expect_never_wrong(fibonacci, {i64(6)}, {"[1] 8"});
  const auto alternates = [](Tensor n) {
    const std::array steps = {i64(1), i64(2)};
    for (int i = 0; n > 0; ++i) n -= steps[i % 2];
    return n;
  };
  expect_refused(alternates, i64(9), "the index `i % 2` needs[^]*unrolled for over 1024 trips");
  expect_never_wrong(alternates, {i64(200)});
  expect_refused(
      [](Tensor n) {
        for (const int step : std::vector<int>(120'000, 1)) n += step;
        return n;
      },
      i64(0), "the graph has grown past 200000 instructions");
}

TEST(Diagnostics, RunTimeErrorsGiveTheLine) {
  constexpr int kLine = __LINE__;
  auto f = to_static([](Tensor n) {
    Tensor last;
    if (n == 9) n += arange(3)[5];
    if (n < 0) throw Error("negative");
    if (n > 0) last = arange(3)[n];
    return last + 1;
  });
  const auto fails = [&](int64_t n, const std::string& pattern) {
    EXPECT_THAT([&] { f(i64(n)); }, ThrowsMessage<Error>(ContainsRegex(pattern)));
  };
  fails(9, here(kLine + 3) + ": .*out of range");
  fails(-1, "^negative$");
  fails(4, here(kLine + 5) + ": .*4.*out of range");
  fails(0, here(kLine + 6) + ": an undefined tensor is read");
  EXPECT_EQ(f(i64(2)).item<int>(), 3);
}

TEST(Diagnostics, UndefinedBehaviourOnAPathThatRunsIsAnError) {
  auto f = to_static([](Tensor n) {
    const Tensors none;
    const std::unique_ptr<Tensor> nothing;
    if (n == 1) n += none[2];
    if (n == 2) n += none.front();
    if (n == 3) n += *nothing;
    return n;
  });
  const auto fails = [&](int64_t n, const std::string& cause) {
    EXPECT_THAT([&] { f(i64(n)); },
                ThrowsMessage<Error>(ContainsRegex("test.cc:[0-9]+: " + cause)));
  };
  fails(1, "an index is out of range for its container");
  fails(2, "an empty container is read");
  fails(3, "an empty pointer or optional is read");
}

int draws = 0;
int with_default(int value = ++draws) { return value; }

TEST(Diagnostics, UntracedCodeInARegion) {
  const Tensor one = i64(1);
  expect_refused([](Tensor n) { return n > 0 ? with_default() : 0; }, one, "a default value needs");
  expect_refused(
      [](Tensor n) {
        std::vector<int> values = {2, 1};
        if (n > 0) std::sort(values.begin(), values.end());
        return n;
      },
      one, "writing through `values.begin");
  expect_refused(
      [](Tensor n) {
        Tensors values = {n};
        if (n > 0) n += Tensors(std::move(values))[0];
        return n;
      },
      one, "moving from a container needs");
  expect_refused(
      [](Tensor n) {
        const Tensors values = {n};
        int count = 0;
        if (n > 0) std::for_each(values.begin(), values.end(), [&](const Tensor&) { ++count; });
        return count;
      },
      one, "a number written in a callback needs");
  expect_refused(
      [](Tensor n) {
        const int count = n.item<int>();
        return n > 0 ? [count] { return count; }() : 0;
      },
      one, "capturing `count` by copy needs");
  expect_refused(
      [](Tensor n) {
        try {
          if (n > 0) n += arange(3)[n];
        } catch (const Error&) {
          n -= 1;
        }
        return n;
      },
      one, "an op that can throw in a `try` block needs");
}

TEST(Diagnostics, ADestructorThatNoDeclarationShows) {
  struct Base {
    virtual ~Base() = default;
  };
  struct Noisy : Base {
    ~Noisy() override { ++draws; }
  };
  expect_refused(
      [](Tensor n) {
        {
          const std::shared_ptr<Base> hidden = std::make_shared<Noisy>();
          if (n > 0) return n;
        }
        return n + 1;
      },
      i64(1), "the destructor of `Noisy`");
  expect_one_graph(
      [](Tensor n) {
        const std::shared_ptr<Base> outermost = std::make_shared<Noisy>();
        if (n > 0) return n;
        return n + 1;
      },
      {i64(1), i64(0)});
  expect_never_wrong(
      [](Tensor n) {
        draws = 0;
        if (n > 0) const std::shared_ptr<Base> hidden = std::make_shared<Noisy>();
        return draws;
      },
      {i64(1), i64(0)}, {"1", "0"});
}

TEST(Diagnostics, BorrowedMemoryThatATensorMayOrMayNotBeOver) {
  expect_refused(
      [](Tensor n) {
        std::vector<int64_t> memory = {1};
        Tensor x = from_memory(memory, {1});
        if (n > 0) x += 1;
        memory[0] = 5;
        return x + 0;
      },
      i64(0), "memory is written while a tensor condition decides[^]*copy");
}

TEST(Diagnostics, APendingTensorOnAnotherThread) {
  std::string message;
  std::promise<const Tensor*> job;
  std::future<const Tensor*> given = job.get_future();
  std::thread worker([&] {
    try {
      given.get()->item<int>();
    } catch (const ConversionError& error) {
      message = error.what();
    }
  });
  to_static([&](Tensor n) {
    const Tensor pending = n + 1;
    job.set_value(&pending);
    worker.join();
  })(i64(1));
  EXPECT_THAT(message, HasSubstr("used on another thread"));
}

TEST(Diagnostics, ExplainListsEachBreakOnce) {
  constexpr int kLine = __LINE__;
  const auto noisy = [](Tensor n) {
    history.assign((n + 1).to_vector<int>()[0], 0);
    if (n > 1) history.clear();
    for (; n > 0; n -= 1) history.push_back(1);
    return n;
  };
  auto f = to_static(noisy, {.allow_graph_breaks = true});
  f(i64(3));
  EXPECT_THAT(history, testing::ElementsAre(1, 1, 1));
  EXPECT_THAT(f.explain(),
              ContainsRegex("graphs ran\n.*" + here(kLine + 2) + ": split: to_vector.*\n.*" +
                            here(kLine + 3) + ": graph break: changing `history`.*\n.*" +
                            here(kLine + 4) + ": graph break: changing `history`.* times.\n.*" +
                            here(kLine + 4) + ": .*the rest run eagerly\n$"));
}

TEST(Diagnostics, AFailureLosesNoTensorStoredBeforeIt) {
  Tensors kept;
  auto f = to_static([&](Tensor n) {
    kept.push_back(n * 2);
    return arange(3)[n];
  });
  EXPECT_THROW(f(i64(7)), Error);
  f(i64(1));
  EXPECT_EQ(f.stats().graphs, 1);
  EXPECT_THAT(concat(kept).to_vector<int>(), testing::ElementsAre(14, 2));
}

}  // namespace
