// Objects that outlive a jump, die on one, or are reached by code that has no staged copy.
#include <algorithm>
#include <array>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <ranges>
#include <sstream>
#include <thread>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

const Tensors kSigns = {i64(3), i64(-3)};

void push_and_scale(Tensors& list, const Tensor& x) {
  list.push_back(x + 0);
  if (x > 0) return;
  list.back() *= 100;
}

TEST(Lifetimes, ATensorLivesAsLongAsItsContainer) {
  expect_one_graph(
      [](Tensor x) {
        Tensors list;
        push_and_scale(list, x);
        std::map<int, Tensor> named;
        do {
          named[1] = x + 0;
          if (x > 0) break;
          named.at(1) *= 100;
        } while (false);
        return list[0] + named.at(1);
      },
      kSigns, {"[1] 6", "[1] -600"});
}

TEST(Lifetimes, AnArrayOfStandardObjectsIsNoAggregateOfTheUsers) {
  expect_one_graph(
      [](Tensor x) {
        std::vector<int> lists[2];
        lists[1].push_back(5);
        if (x > 0) x += lists[1][0];
        return x;
      },
      kSigns, {"[1] 8", "[1] -3"});
}

struct Reporter {
  const Tensor& watched;
  int& seen;
  ~Reporter() { seen = watched.item<int>(); }
};

TEST(Lifetimes, ADestructorSeesWhatThePathThatRanLeft) {
  int seen = 0;
  auto f = to_static([&](Tensor x) {
    Tensor y = x + 1;
    const Reporter reporter{y, seen};
    if (x == 3) return;
    if (x == 4) throw std::runtime_error("four");
    y += arange(2)[x] * 100;
  });
  f(i64(3));
  EXPECT_EQ(seen, 4);
  EXPECT_THROW(f(i64(4)), std::runtime_error);
  EXPECT_EQ(seen, 5);
  EXPECT_THROW(f(i64(9)), Error);
  EXPECT_EQ(seen, 10);
  f(i64(1));
  EXPECT_EQ(seen, 102);
}

TEST(Lifetimes, AnExceptionKeepsItsTensors) {
  struct Diverged : std::exception {
    explicit Diverged(Tensor x) : last(std::move(x)) {}
    Tensor last;
  };
  Tensors history;
  auto f = to_static([&](Tensor x) {
    history.push_back(x > 0 ? x : -x);
    for (int i = 0; i < 9; ++i) {
      x *= 2;
      if (x > 20) throw Diverged(x);
    }
  });
  EXPECT_THAT([&] { f(i64(3)); },
              testing::Throws<Diverged>(testing::Field(&Diverged::last, AllClose(i64(24)))));
  EXPECT_THAT(history, AllClose(Tensors{i64(3)}));
}

class Outcome {
 public:
  Outcome(Tensor x, int steps) : x_(std::move(x)), steps_(steps) {
    if (x_ > 0) return;
    code_ = steps + 5;
  }
  auto parts() const { return std::tuple(x_, steps_, code_); }

 private:
  Tensor x_;
  int steps_;
  int code_ = 0;
};

Outcome count_down(Tensor n) {
  for (int steps = 0; steps < 100; ++steps, n -= 2) {
    if (n < 2) return {n, steps};
  }
  return {n, -1};
}

TEST(Lifetimes, ConstructorsTakeUnknownNumbersAndReturnEarly) {
  expect_one_graph([](Tensor n) { return count_down(n).parts(); }, {i64(5), i64(4)},
                   {"[1] 1 2 0", "[1] 0 2 7"}, {.min_whiles = 1});
}

struct Settings {
  int count = 0;
} settings;
int next_id = 0;

TEST(Lifetimes, MemberInitialisersReadCurrentNumbers) {
  struct ThroughReference {
    explicit ThroughReference(const Settings& given) : source(given), count(source.count) {}
    const Settings& source;
    int count;
  };
  struct FromGlobal {
    Settings copy = settings;
  };
  struct FromSibling {
    int first;
    int second = first + 1;
  };
  expect_never_wrong(
      [](Tensor x) {
        settings.count = x.item<int>();
        const ThroughReference a(settings);
        settings.count += x.item<int>();
        const std::vector<FromGlobal> b(2);
        const FromSibling c{(x * 3).item<int>()};
        return std::tuple(a.count, b[1].copy.count, c.second);
      },
      kSigns, {"3 6 10", "-3 -6 -8"});
}

TEST(Lifetimes, AnElementsInitialiserIsAnEffect) {
  struct Node {
    int id = next_id++;
  };
  const auto counts = [](Tensor x) {
    next_id = 0;
    if (x > 0) const std::vector<Node> nodes(2);
    return next_id;
  };
  expect_refused(counts, i64(1), "a member initialiser or destructor of an element needs the host");
  expect_never_wrong(counts, kSigns, {"2", "0"});
}

int add_to(Settings&& target, const Tensor& x) { return target.count += x.item<int>(); }

TEST(Lifetimes, NumbersInTemporariesDieWithThem) {
  expect_never_wrong(
      [](Tensor x) {
        int total = 0;
        for (const int start : {10, 10}) {
          total = (total * 100) + add_to({start}, x);
          total += [sum = start, &x]() mutable { return sum += x.item<int>(); }();
        }
        return total;
      },
      {i64(3)}, {"2626"});
}

int write_first(std::vector<int>& values, const Tensor& x) {
  values[0] = x.item<int>();
  return 0;
}

TEST(Lifetimes, AnArgumentMayWriteTheContainerThatThenGrows) {
  expect_never_wrong(
      [](Tensor x) {
        std::vector<int> values = {1};
        values.push_back(write_first(values, x));
        return values;
      },
      kSigns, {"3 0", "-3 0"});
}

TEST(Lifetimes, PointersFollowASwappedBuffer) {
  expect_never_wrong(
      [](Tensor x) {
        std::vector<int> a = {1};
        std::vector<int> b = {2};
        const int* first = a.data();
        if (x > 0) std::swap(a, b);
        return std::tuple(*first, a[0]);
      },
      kSigns, {"1 2", "1 1"});
  expect_one_graph(
      [](Tensor n) {
        Tensors now = {i64(1)};
        Tensors next = {i64(2)};
        for (; n > 0; n -= 1) std::swap(now, next);
        return now;
      },
      kSigns, {"[1] 2", "[1] 1"});
}

TEST(Lifetimes, NamedIteratorsAreViewsToo) {
  expect_never_wrong(
      [](Tensor x) {
        std::vector<int> values = {3, 1, 2};
        const auto first = values.begin();
        const auto last = values.end();
        if (x > 0) std::sort(first, last);
        int total = 0;
        for (; x > 0; x -= 1) {
          ++values[0];
          total += std::accumulate(first, last, 0);
        }
        return std::tuple(values[1], total);
      },
      kSigns, {"2 24", "1 0"});
}

std::tuple<int&> either(const Tensor& x, int& a, int& b) {
  if (x > 0) return std::tie(a);
  return std::tie(b);
}

TEST(Lifetimes, ObjectsThatReferToOthers) {
  expect_never_wrong(
      [](Tensor x) {
        int a = 1;
        int b = 2;
        std::get<0>(either(x, a, b)) = 9;
        std::ostringstream log;
        if (x > 0) {
          auto left = std::tie(a);
          auto right = std::tie(b);
          left.swap(right);
          std::ostream out(log.rdbuf());
          out << "positive";
          const std::shared_ptr<int> counted(&a, [](int* number) { ++*number; });
        }
        return std::tuple(a, b, log.str().size());
      },
      kSigns, {"3 9 8", "1 9 0"});
}

TEST(Lifetimes, ThreadsMayBeGivenCopies) {
  expect_never_wrong(
      [](Tensor x) {
        const Tensor y = x + 1;
        int seen = 0;
        std::thread([y, &seen] { seen = y.item<int>(); }).join();
        auto doubled = std::async(std::launch::async, [y] { return y * 2; });
        return doubled.get() + seen;
      },
      kSigns, {"[1] 12", "[1] -6"});
}

int counter = 0;
int bump() { return ++counter; }

TEST(Lifetimes, OperandsAreReadWhenTheCompilerReadsThem) {
  expect_one_graph(
      [](Tensor x) {
        counter = x.item<int>();
        const int greatest = std::max(counter, bump() - 5);
        const int sum = counter + bump();
        return std::tuple(greatest, sum, std::fdim(bump(), bump()), std::cbrt(27.0));
      },
      kSigns);
}

TEST(Lifetimes, OneClosureUnderTwoSignatures) {
  expect_never_wrong(
      [](Tensor x) {
        const auto twice = [](double value) { return 2 * value; };
        const std::function<double(double)> exact = twice;
        const std::function<double(int)> converting = twice;
        return exact(x.item<double>()) + converting(x.item<int>());
      },
      kSigns, {"12", "-12"});
}

constexpr int twice(int value) { return 2 * value; }

TEST(Lifetimes, ProxiesAndRanges) {
  struct Cells {
    std::array<double, 2> cells = {1, 2};
    double* begin() { return cells.data(); }
    double* end() { return begin() + cells.size(); }
    Cells* operator->() { return this; }
    operator const double&() const { return cells[0]; }
  };
  expect_one_graph(
      [](Tensor x) {
        const int size = twice(2);
        const std::array<int, size> steps = {1, 2, 3, 4};
        Cells cells;
        int total = x.item<int>();
        const auto view = std::ref(total);
        for (const int i : std::views::iota(0, 5)) {
          if (__builtin_expect(static_cast<bool>(x < i), 0)) break;
          for (double& cell : cells) cell *= 2;
          for (const int step : steps | std::views::reverse) total = std::max({total, step, i}) + 1;
        }
        return std::tuple(cells * 2, cells->cells[1], static_cast<int>(view));
      },
      kSigns);
}

int halve_until_one(int value) { return value == 1 ? 0 : 1 + halve_until_one(value / 2); }

TEST(Lifetimes, HostCodeThatWouldNeverEndOnAPathThatDoesNotRun) {
  expect_one_graph(
      [](Tensor x) {
        int step = 0;
        int at = 0;
        std::vector<int> none;
        if (x > 9) {
          while (at < 5) at += step;
        }
        if (x > 10) at = *std::max_element(none.begin(), none.end());
        return at;
      },
      kSigns, {"0", "0"});
  expect_never_wrong([](Tensor x) { return x > 9 ? halve_until_one(0) : 0; }, kSigns, {"0", "0"});
}

}  // namespace
