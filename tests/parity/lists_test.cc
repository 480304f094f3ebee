// Containers whose length, or an index into which, depends on tensors.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <numeric>
#include <queue>
#include <ranges>
#include <span>
#include <sstream>
#include <stack>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

const Tensors kCounts = {i64(5), i64(0), i64(1), i64(2), i64(9)};
constexpr Graph kLoop = {.min_whiles = 1};

struct Step {
  Tensor x;
  double weight;
  int16_t age;
};

TEST(Lists, CollectsTrips) {
  const auto fn = [](Tensor n) {
    std::vector<Tensor> history = {f32({0, 1})};
    for (; n > 0; n -= 1) {
      if (n == 3) continue;
      history.push_back(history.back() * 2 + static_cast<int>(history.size()));
    }
    return stack(history);
  };
  expect_one_graph(fn, {i64(3), i64(0)}, {"[3,2] 0 1 1 3 4 8", "[1,2] 0 1"}, kLoop);
}

TEST(Lists, CollectsHostNumbers) {
  const auto fn = [](Tensor n) {
    std::vector<int64_t> tokens;
    while (n > 1) {
      n = where(n % 2 == 0, floor_divide(n, 2), 3 * n + 1);
      tokens.push_back(n.item<int64_t>());
    }
    return std::tuple(tensor<int64_t>(tokens), tensor<float>(tokens, {1, tokens.size()}));
  };
  expect_one_graph(fn, {i64(5), i64(0)}, {"[5] 16 8 4 2 1 [1,5] 16 8 4 2 1", "[0] [1,0]"}, kLoop);
}

std::vector<int> decode(Tensor n) {
  std::vector<int> tokens = {n.item<int>(), 7};
  for (int step = 0; step < 100; ++step) {
    if (n == step) return tokens;
    tokens.emplace_back((tokens[step] + tokens.back()) % 11);
    if (tokens.size() > 8) return {};
  }
  return tokens;
}

TEST(Lists, AreReturnedFromAnywhereAndPassedOn) {
  expect_one_graph(decode, {i64(2), i64(0), i64(9)}, {"2 7 9 5", "0 7", ""}, kLoop);
  const auto total = [](std::vector<int> tokens) {
    tokens.push_back(1);
    int sum = 0;
    for (const int token : tokens) sum += token;
    return sum;
  };
  const auto fn = [=](const Tensor& n) {
    std::vector<int> tokens = decode(n);
    const std::vector<int> before = tokens;
    if (n > 1) tokens = decode(n - 1);
    return std::tuple(before, n * total(tokens), std::move(tokens));
  };
  expect_one_graph(fn, kCounts, {}, kLoop);
}

TEST(Lists, ATupleCopiesThemAfterAllItsArguments) {
  const auto fn = [](const Tensor& n) {
    std::vector<int> items;
    int count = 0;
    const auto add = [&] {
      if (n > 0) items.push_back(++count);
      return n;
    };
    return std::tuple(count, items, add(), items, count);
  };
  expect_one_graph(fn, {i64(1), i64(0)}, {"1 1 [1] 1 1 1", "0 [1] 0 0"});
}

TEST(Lists, ThatAreReturnedByNameMayDifferInLength) {
  const auto fn = [](const Tensor& n) {
    Tensors found = {n};
    if (n > 2) return found;
    found.push_back(n * 2);
    return found;
  };
  expect_one_graph(fn, {i64(3), i64(1)}, {"[1] 3", "[1] 1 [1] 2"});
}

TEST(Lists, HoldStructsAndChangeAtBothEnds) {
  const auto fn = [](Tensor n) {
    std::deque<Step> steps;
    steps.push_back({n, 0.5, 0});
    for (; n > 0; n -= 1) {
      if (n % 3 == 0) steps.push_front(Step{concat({n, n}), n.item<double>() / 4, 0});
      if (n % 4 == 0) steps.pop_back();
      steps.emplace_back(n * 2, steps.empty() ? 1 : steps.front().weight * 3, int16_t{-1});
      if (steps.size() > 4) steps.pop_front();
      for (Step& step : steps) ++step.age;
      steps[steps.size() / 2].x += 1;
      if (n == 8) steps.clear();
    }
    return steps;
  };
  expect_one_graph(fn, kCounts, {}, kLoop);
}

TEST(Lists, AreWalkedInEitherDirection) {
  const auto fn = [](Tensor n) {
    std::vector<std::pair<Tensor, int>> items;
    for (int i = 0; n > i; ++i) items.emplace_back(arange(i), i * i);
    Tensor hash = n;
    for (const auto& [x, k] : items) hash = hash * 3 + sum(x) + k;
    for (auto& item : items | std::views::reverse) {
      if (item.second == 1) break;
      item.second = static_cast<int>(hash.item<int64_t>() % 7);
      hash += 1;
    }
    for (auto it = items.rbegin(); it != items.rend(); ++it)
      hash = hash * 2 + it->second + (*it).first.numel();
    std::vector<double> shares(items.size(), 0.25);
    for (auto i = std::ssize(items) - 1; i >= 0; --i) shares[i] += items.at(i).second;
    return std::tuple(hash, shares);
  };
  expect_one_graph(fn, kCounts, {}, kLoop);
}

TEST(Lists, OfDifferentExtentsAreConcatenated) {
  const auto fn = [](Tensor n) {
    std::deque<Tensor> parts = {arange(0)};
    for (; n > 0; n -= 1) parts.push_back(arange(n));
    Tensors window(2, n);
    while (window.size() < parts.size())
      window.insert(window.begin(), window.back() + window.size());
    if (n < 1) window.erase(window.begin());
    return std::tuple(concat(parts), concat(window, -1), stack(window, 1));
  };
  expect_one_graph(fn, kCounts, {}, kLoop);
}

TEST(Lists, TablesTakeAnIndexFromATensor) {
  const std::vector<int> next = {2, 0, 3, 1};
  const Tensors rows = {f32({1}), f32({2, 3}), f32({4}), f32({5, 6})};
  const auto fn = [&](Tensor n) {
    int state = 0;
    Tensor total = scalar(0.F);
    std::vector<int> visits(4);
    for (; n > 0; n -= 1) {
      state = next[(state + n.item<int>()) % 4];
      total += sum(n > 2 ? rows[state] : rows.front());
      ++visits[state];
    }
    return std::tuple(total, visits);
  };
  expect_one_graph(fn, kCounts, {}, kLoop);
}

TEST(Lists, ACounterThatWrapsRoundNeedsNoUnrolling) {
  const Tensors steps = {i64(1), i64(2)};
  const auto fn = [&](Tensor n) {
    int i = 0;
    for (; n > 0; ++i) n -= steps[i % 2];
    return n + i;
  };
  expect_one_graph(fn, {i64(3000), i64(2)}, {"[1] 2000", "[1] 1"}, kLoop);
  EXPECT_EQ(to_static(fn).freeze(i64(1))(i64(30)).item<int>(), 20);
}

class Window {
 public:
  Tensor add(const Tensor& x) {
    if (sum(x) > 0) {
      seen_.push_back(x);
      sums_.push_back(sum(x).item<float>());
    }
    while (seen_.size() > 2) seen_.pop_front();
    return seen_.empty() ? x : seen_.front() + x;
  }
  auto state() const { return std::tuple(seen_, sums_); }

 private:
  std::deque<Tensor> seen_;
  std::vector<float> sums_;
};

TEST(Lists, MembersKeepTheirElementsBetweenCalls) {
  Window eager;
  Window compiled;
  const auto add = to_static([&](const Tensor& x) { return compiled.add(x); });
  for (int i = 0; i < 200; ++i) {
    const Tensor x = f32({static_cast<float>(i % 5) - 1, 0.5});
    ASSERT_THAT(add(x), AllClose(eager.add(x), 0, 0));
    ASSERT_THAT(compiled.state(), AllClose(eager.state(), 0, 0));
    EXPECT_EQ(add.stats().graphs, 1);
  }
  EXPECT_LE(add.stats().compiles, 3);
}

TEST(Lists, ReferencesFollowTheirElement) {
  const auto fn = [](Tensor n) {
    std::deque<Tensor> items = {n, n + 1};
    for (; n > 0; n -= 1) {
      const Tensor& last = items.back();
      Tensor& first = items.front();
      items.push_front(n);
      items[items.size() - 1] = last * 2;
      first += last;
      std::swap(items[0], items[n.item<int>() % 2]);
      items[1] = std::move(items[n.item<int>() % 3]);
      items[n.item<int>() % 3] = n;
      items.push_back(first + last);
    }
    return items;
  };
  expect_one_graph(fn, kCounts, {}, kLoop);
}

TEST(Lists, OlderReferencesAreNeverStale) {
  const auto write = [](Tensor n) {
    std::deque<Tensor> items = {n};
    Tensor& first = items.front();
    for (; n > 0; n -= 1) {
      first += 1;
      items.push_back(items.front());
    }
    return items;
  };
  const auto read = [](Tensor n) {
    std::vector<int> counts(3);
    const std::span<const int> view = counts;
    int total = 0;
    for (; n > 0; n -= 1) {
      total += view[1];
      counts[n.item<int>() % 3] += 1;
    }
    return total + std::accumulate(view.begin(), view.end(), 0);
  };
  expect_never_wrong(write, kCounts);
  expect_never_wrong(read, kCounts);
}

TEST(Lists, GoBackToTheHostForOtherCode) {
  const auto fn = [](Tensor n) {
    std::vector<int> found;
    const auto backwards = std::views::reverse(found);
    for (; n > 0; n -= 1) found.push_back(n.item<int>() * 7 % 5);
    std::ostringstream log;
    for (const int item : backwards) log << item;
    if (n < 1) found.push_back(2);
    std::ranges::sort(found);
    if (n < 1) found.push_back(1);
    Tensor total = n;
    while (total < 30) total += std::accumulate(found.begin(), found.end(), 1);
    if (n < 1) found.push_back(3);
    int& last = found.back();
    log << found.size();
    last += 1;
    return std::tuple(found, total, log.str());
  };
  const auto fast = to_static(fn);
  for (const Tensor& n : kCounts) EXPECT_THAT(fast(n), AllClose(fn(n), 0, 0));
}

/// It may split the graph, but is not refused.
template <class F>
void expect_agreement(F fn) {
  const auto fast = to_static(fn);
  for (const Tensor& n : kCounts) EXPECT_THAT(fast(n), AllClose(fn(n), 0, 0)) << n;
}

TEST(Lists, AReferenceFollowsItsElementOutOfTheGraph) {
  expect_agreement([](const Tensor& n) {
    std::vector<Step> items = {{n, 1, 2}};
    if (n > 0) items.push_back({n + 1, 3, 4});
    Step& last = items.back();
    std::ostringstream() << last.x;
    items.back().x += 1;
    items.back().weight = 7;
    const Step seen = last;
    ++last.age;
    last.x *= static_cast<int>(last.weight);
    const Step after = items.back();
    items.pop_back();
    return std::tuple(seen, after);
  });
  expect_agreement([](const Tensor& n) {
    std::vector<double> items = {1, 2};
    const int k = n.item<int>() % 2;
    const double& older = items[1];
    items[k] = 5;
    const double& chosen = items[1 - k];
    std::vector<double> moved = std::move(items);
    moved[1 - k] += 3;
    return std::tuple(older + 0, chosen + 0);
  });
}

TEST(Lists, ACopyOfAnElementHoldsNothingUp) {
  expect_agreement([](const Tensor& n) {
    std::vector<double> items = {3, 1, 2};
    const int k = n.item<int>() % 2;
    const double pivot = items[k + 1];
    std::sort(items.begin(), items.end());
    std::fill(items.begin() + 1, items.end(), items[(n + 1).item<int>() % 3] * 2);
    if (n > 1) items.push_back(pivot);
    if (items.back() > 0) items = {items[k], 4};
    Tensors tensors = {n, n + 1};
    tensors.assign(3, tensors[(n + 1).item<int>() % 2]);
    std::vector<std::array<int, 2>> pairs(2);
    pairs[(n + 1).item<int>() % 2].fill(3);
    return std::tuple(pivot, items, tensors, pairs);
  });
}

TEST(Lists, AreCopiedAfterAnElementIsReplaced) {
  const auto fn = [](Tensor n) {
    Tensors items = {n, n + 1, n + 2};
    for (; n > 0; n -= 1) {
      items[n.item<int>() % 3] = n * 9;
      Tensors next = items;
      next.push_back(n);
      items = next;
    }
    return items;
  };
  expect_one_graph(fn, kCounts, {}, kLoop);
}

TEST(Lists, MayHoldUndefinedTensors) {
  const auto fn = [](Tensor n) {
    Tensors slots(3);
    Tensors seen;
    for (; n > 0; n -= 1) {
      const int k = n.item<int>() % 3;
      seen.push_back(slots[k]);
      slots[k] = slots[k].defined() ? slots[k] + n : n;
    }
    int defined = 0;
    for (const Tensor& item : seen) defined = (2 * defined) + (item.defined() ? 1 : 0);
    return defined;
  };
  expect_one_graph(fn, {i64(5), i64(2)}, {"3", "0"}, kLoop);
}

TEST(Lists, PointersSeeWhatIsAddedOrShifted) {
  expect_agreement([](const Tensor& n) {
    std::vector<double> grown = {0, 0};
    grown.resize(1);
    const double* room = grown.data();
    grown.push_back(n.item<double>());
    const double added = room[1];
    std::vector<double> window = {1, 2, 3};
    const double* first = window.data();
    if (n > 1) {
      window.erase(window.begin());
      window.push_back(9);
    }
    const double shifted = *first;
    std::vector<std::reference_wrapper<const double>> references;
    references.emplace_back(window[n.item<int>() % 2]);
    window[0] = window[1] = 5;
    return std::tuple(added, shifted, references[0].get() + 0);
  });
}

int next_ticket = 0;

TEST(Lists, ContainersOnTheHostBehaveAsEver) {
  struct Ticket {
    int number = next_ticket++;
  };
  expect_agreement([](const Tensor& n) {
    next_ticket = 0;
    std::vector<Ticket> tickets(n.numel() + 1);
    tickets.resize(4);
    Tensors items = {n, n + 1};
    Tensors copies;
    for (auto it = items.cbegin(); it != items.cend(); ++it)
      copies.push_back(std::move(*it));  // NOLINT
    Tensors others = {n + 5, n + 6};
    Tensor total = n;
    for (const Tensor& item : items) {
      items.swap(others);
      total = total * 10 + item;
    }
    std::vector<Step> steps;
    steps.emplace_back(n, 1, 2.5);
    return std::tuple(tickets, items, copies, total, steps);
  });
}

TEST(Lists, StacksQueuesAndSearches) {
  const auto fn = [](const Tensor& n) {
    std::queue<int> frontier;
    std::stack<Tensor> path;
    std::vector<int> visited;
    frontier.push(n.item<int>());
    while (!frontier.empty()) {
      const int node = frontier.front();
      frontier.pop();
      if (std::find(visited.begin(), visited.end(), node) != visited.end()) continue;
      visited.push_back(node);
      frontier.emplace(node * 2 % 11);
      path.push(path.empty() ? n : path.top() + node);
      if (std::count(visited.begin(), visited.end(), 4) > 0 && path.size() > 2) path.pop();
    }
    return std::tuple(visited, path.top());
  };
  expect_one_graph(fn, kCounts, {}, kLoop);
}

TEST(Lists, ALoopUntilThereAreAFewIsOneGraph) {
  const auto fn = [](Tensor n) {
    Tensors kept;
    while (kept.size() < 3) {
      n += 1;
      if (n % 4 == 0) kept.push_back(n);
    }
    Tensor rest = arange(5) * 3 % 5;
    for (int64_t dropped = 0; dropped < 4; dropped += 5 - rest.size(0))
      rest = rest[rest != (n + rest.size(0)) % 5][Slice(1)];
    return concat({concat(kept), rest});
  };
  expect_one_graph(fn, kCounts, {}, kLoop);
}

TEST(Lists, OfMixedTypesCanBeFilledButNotReadInTheGraph) {
  const auto fill = [](Tensor n) {
    Tensors items(1);
    for (; n > 0; n -= 1) {
      items.push_back(n);
      items.push_back(sum(n) * 0.5);
    }
    items.erase(items.begin());
    return items;
  };
  expect_one_graph(fill, kCounts, {}, kLoop);
  const auto read = [](Tensor n) {
    Tensors items = {sum(n) * 0.5};
    for (; n > 0; n -= 1) items.push_back(items.back().astype(int64) + n);
    return items;
  };
  expect_refused(read, i64(2), "`items`, whose tensors differ in dtype or rank");
}

Tensors countdown(Tensor n) {
  Tensors items;
  for (; n > 0; n -= 1) items.push_back(n > 3 ? concat({n, n}) : n);
  return items;
}

TEST(Lists, FailAsContainersDo) {
  const auto stacked = [](const Tensor& n) { return stack(countdown(n)); };
  expect_throws_alike(stacked, i64(2), i64(0));
  expect_throws_alike(stacked, i64(2), i64(4));
  const auto third = to_static([](const Tensor& n) { return countdown(n).at(2) + 1; });
  EXPECT_THROW(third(i64(2)), std::out_of_range);
  EXPECT_EQ(third(i64(3)).item<int>(), 2);
  const auto last = to_static([](const Tensor& n) { return countdown(n).back() + 1; });
  EXPECT_THAT([&] { last(i64(0)); }, testing::ThrowsMessage<Error>(testing::ContainsRegex(
                                         "lists_test.cc:[0-9]+: an empty container is read")));
  const auto sized = to_static([](const Tensor& n) {
    std::vector<int> items(n.item<size_t>());
    return tensor(items);
  });
  EXPECT_THROW(sized(i64(-1)), Error);
  EXPECT_EQ(sized(i64(3)).numel(), 3);
}

TEST(Lists, HoldWhatWasAddedBeforeAThrow) {
  std::vector<int> log = {9};
  const auto fast = to_static([&](Tensor n) {
    for (; n > 0; n -= 1) {
      if (n == 2) throw std::runtime_error("two");
      log.push_back(n.item<int>());
    }
  });
  EXPECT_THROW(fast(i64(4)), std::runtime_error);
  EXPECT_THAT(log, testing::ElementsAre(9, 4, 3));
}

TEST(Lists, ThatStayInTheGraphCanBeFrozen) {
  const auto fn = [](const Tensor& n) { return concat(countdown(n)); };
  const auto frozen = to_static(fn).freeze(i64(1));
  for (const Tensor& n : {i64(5), i64(2)}) EXPECT_THAT(frozen(n), AllClose(fn(n), 0, 0));
  EXPECT_THROW(to_static(countdown).freeze(i64(1)), ConversionError);
}

TEST(Lists, LongHostLoopsAreNotUnrolled) {
  const auto fn = [](const Tensor& x) {
    Tensors items;
    for (int i = 0; i < 100'000; ++i) items.push_back(x + i);
    return sum(stack(items));
  };
  expect_one_graph(fn, {i64(1)}, {"[] 5000050000"}, kLoop);
}

}  // namespace
