// Control flow and host numbers in every place where code lives.
#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>

#include "tests/parity/elsewhere.h"
#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

const Tensors kInts = {i64(0), i64(4), i64(1), i64(7), i64(-2)};
constexpr Graph kLoop{.min_whiles = 1};

template <class T>
auto halve_if_even(T value) {
  if (value % 2 == 0) return value / 2;
  return value / 1;
}

template <class Count, int kStep>
struct Tally {
  Count count{};
  void add(Count amount) {
    if constexpr (std::is_floating_point_v<Count>) {
      count += amount / 4;
    } else {
      count += amount * kStep;
    }
  }
};

template <class Model>
Tensor run_model(Model model, Tensor n) {
  for (; n > 0; n -= 1) model.step(n);
  return n + model.total;
}

TEST(Callees, EachInstantiationOfATemplateIsStagedForItself) {
  struct Ints {
    int total = 0;
    void step(const Tensor& n) { total += n.item<int>(); }
  };
  struct Mixed {
    Tensor last;
    int64_t total = 1;
    void step(const Tensor& n) { total *= (last = n).item<int64_t>(); }
  };
  expect_one_graph(
      [](Tensor n) {
        Tally<int, 3> ints;
        Tally<float, 1> floats;
        const Tensor models = run_model(Ints{}, n) + run_model(Mixed{}, n);
        Tensor total = f32({0}).astype(float64);
        for (int i = 0; n > i; ++i) {
          ints.add(halve_if_even(i));
          floats.add(static_cast<float>(halve_if_even(int64_t{i})));
          total += halve_if_even(n + i);
        }
        return std::tuple(total, models, ints.count, floats.count);
      },
      kInts, {}, kLoop);
}

TEST(Callees, GenericLambdas) {
  expect_one_graph(
      [](Tensor n) {
        const auto limit = [](const auto& value, auto most) {
          using Value = std::decay_t<decltype(value)>;
          if (value > most) return Value(value - value + most);
          return value;
        };
        int steps = 0;
        for (; n > 0; n -= 1) steps = limit(steps + 2, 9) + limit(n, 2).template item<int>();
        return steps;
      },
      kInts, {}, kLoop);
}

template <class... Parts>
Tensor positive_total(const Parts&... parts) {
  const Tensor total = (parts + ...);
  if (total < 0) return total * static_cast<int>(sizeof...(parts));
  return total + sum(stack({parts...}));
}

template <class F, class... Arguments>
auto call_with(F&& function, Arguments&&... arguments) {
  return function(std::forward<Arguments>(arguments)...);
}

template <class... Layers>
Tensor run_all(Tensor x, const Layers&... layers) {
  ((x = layers(x)), ...);
  return x;
}

TEST(Callees, ParameterPacks) {
  expect_one_graph(
      [](Tensor n) {
        int calls = 0;
        const auto larger = [&](const Tensor& a, const Tensor& b) {
          return ++calls, Tensor(a > b ? a : b);
        };
        const auto halve = [](const Tensor& x) { return x > 5 ? floor_divide(x, 2) : x; };
        Tensor total = i64(0);
        for (; n > 0; n -= 1) {
          total += positive_total(n, n - 9) + positive_total(n) + call_with(larger, n, total);
          total = run_all(run_all(total), halve, halve);
        }
        return std::pair(total, calls);
      },
      kInts, {}, kLoop);
}

struct Rule {
  virtual ~Rule() = default;
  virtual Tensor apply(const Tensor& x, int step) const = 0;
  virtual double weight() const noexcept { return 1; }
  Tensor twice(const Tensor& x, int step) const { return apply(apply(x, step), step); }
};
struct Collatz : Rule {
  Tensor apply(const Tensor& x, int step) const override {
    ++calls;
    return x % 2 == 0 ? floor_divide(x, 2) : (3 * x) + step;
  }
  mutable int calls = 0;
};
struct Weighted final : Collatz {
  double weight() const noexcept override { return calls * 0.5; }
};

TEST(Callees, VirtualCalls) {
  expect_one_graph(
      [](Tensor n) {
        const std::unique_ptr<Rule> rule = std::make_unique<Weighted>();
        const Rule& same = *rule;
        double weight = 0;
        for (int i = 0; i < 20 && n > 1; ++i) {
          n = rule->apply(same.twice(n, i), 1);
          weight += same.weight();
        }
        return std::tuple(n, weight);
      },
      kInts, {}, kLoop);
}

Tensor minus(const Tensor& x, int amount) { return x > amount ? x - amount : x * 0; }

TEST(Callees, StdFunctionAndFunctionPointers) {
  const std::function<Tensor(const Tensor&, int)> pointer = minus;
  expect_one_graph(
      [&](Tensor n) {
        int calls = 0;
        const std::function<double(double)> scaled = [&calls](double t) { return t * ++calls; };
        Tensor (*raw)(const Tensor&, int) = &minus;
        double total = 0;
        for (int i = 1; n > 0; ++i) {
          n = raw(pointer(n, i % 2), 1);
          total += scaled(i);
        }
        return std::tuple(total, calls);
      },
      kInts, {}, kLoop);
}

TEST(Callees, AListOfFunctions) {
  const std::vector<std::function<double(double)>> steps = {
      [](double t) { return t * 1.5; }, [](double t) { return t > 4 ? t - 1 : t; }};
  expect_one_graph(
      [&](Tensor n) {
        std::optional<double> last;
        for (; n > 0; n -= 1) {
          for (const auto& step : steps) last = step(last.value_or(1));
        }
        return std::lround(last.value_or(-2.5));
      },
      kInts, {"-3", "4", "2", "9", "-3"}, kLoop);
}

TEST(Callees, StaticFunctionsCallEachOther) {
  const auto inner = to_static([](Tensor n, int start) {
    for (; n > 0; n -= 2) ++start;
    return std::pair(n, start);
  });
  expect_one_graph(
      [&](Tensor n) {
        int total = 0;
        for (; n > 0; n -= 1) total = inner(n, total).second;
        return total;
      },
      kInts, {"0", "6", "1", "16", "0"}, {.min_whiles = 2});
}

TEST(Callees, CallbacksFromTheStandardLibrary) {
  expect_one_graph(
      [](Tensor n) {
        const std::vector<Tensor> parts = {n, n * 2, n - 3};
        for (int i = 0; n < 30 && i < 10; ++i) {
          n = std::accumulate(parts.begin(), parts.end(), n, [](Tensor total, const Tensor& part) {
            return part > 0 ? total + part : total;
          });
        }
        return n;
      },
      kInts, {}, kLoop);
}

struct Vec {
  double x = 0;
  double y = 0;
  Vec operator+(const Vec& other) const { return {x + other.x, y + other.y}; }
  Vec& operator*=(double factor) {
    x *= factor;
    y *= factor;
    return *this;
  }
  explicit operator bool() const { return x < 40; }
};

TEST(Callees, OperatorsOnStructsOfNumbers) {
  expect_one_graph(
      [](Tensor n) {
        Vec at{1, 2};
        for (; n > 0 && at; n -= 1) (at = at + Vec{n.item<double>(), 1}) *= 1.5;
        return std::tuple(at.x, at.y);
      },
      kInts, {}, kLoop);
}

std::optional<int> first_divisor(const Tensor& n) {
  for (int d = 2; d < n; ++d) {
    if (n % d == 0) return d;
  }
  return std::nullopt;
}

TEST(Callees, OptionalResults) {
  expect_one_graph(
      [](Tensor n) {
        std::optional<Tensor> best;
        for (; n > 0; n -= 1) {
          const std::optional<int> divisor = first_divisor(n);
          if (!divisor.has_value()) continue;
          if (!best || *best < n * divisor.value()) best = n * *divisor;
        }
        return best;
      },
      {i64(3), i64(10), i64(4)}, {}, {.min_whiles = 2});
}

constexpr int square(int value) { return value * value; }
static_assert(square(3) == 9);

int power(int base, int exponent) { return exponent == 0 ? 1 : base * power(base, exponent - 1); }

TEST(Callees, ConstexprAndBoundedRecursion) {
  expect_one_graph(
      [](Tensor n) {
        std::array<int, square(2)> cells{square(1)};
        for (int i = 0; n > i; ++i) cells[1] += square(i) + power(i, 3);
        return cells[0] + cells[1];
      },
      kInts, {"1", "51", "1", "533", "1"}, kLoop);
}

Tensor with_table(Tensor n) {
  static const Tensor kTable = arange(10) * 2;
  static int calls = 0;
  for (; n > 0; n -= 1) calls += kTable[n].item<int>();
  const Tensor result = n + calls;
  calls = 0;
  return result;
}

TEST(Callees, StaticVariablesAreSharedByBothModes) {
  EXPECT_EQ(to_static(with_table)(i64(3)).item<int>(), 12);
  expect_one_graph(with_table, kInts, {}, kLoop);
}

class Scaler {
 public:
  explicit Scaler(const Tensor& x, int steps) : steps_(steps) {
    scale_ = x > 2 ? x : x * 0 + 1;
    ++steps_;
  }
  Tensor operator()(const Tensor& x) const { return (x * scale_) + steps_; }

 private:
  Tensor scale_;
  int steps_;
};

TEST(Callees, ConstructorsInALoop) {
  expect_one_graph(
      [](Tensor n) {
        Tensor total = i64(0);
        for (; n > 0; n -= 1) total += Scaler(n, 2)(n);
        return total;
      },
      kInts, {}, kLoop);
}

TEST(Callees, ContainersLocalToATripAreNoEffect) {
  expect_one_graph(
      [](Tensor n) {
        Tensor total = i64(0);
        for (; n > 0; n -= 1) {
          if (n == 3) continue;
          std::vector<Tensor> parts;
          for (int k = 0; k < 6; ++k) parts.push_back(n * k);
          std::string name = "a";
          name += "b";
          std::vector<int> order = {3, 1, 2};
          std::sort(order.begin(), order.end());
          total += sum(concat(parts)) + order[0] + static_cast<int>(name.size());
        }
        return total;
      },
      kInts, {}, kLoop);
}

std::vector<Tensor> early_list(const Tensor& n) {
  std::vector<Tensor> list = {n, n + 1};
  if (n > 2) return list;
  list[0] *= 5;
  return list;
}

TEST(Callees, AnEarlyReturnDoesNotEmptyALocal) { expect_one_graph(early_list, kInts); }

}  // namespace
