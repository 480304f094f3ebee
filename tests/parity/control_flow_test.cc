// Ordinary C++ that must become one graph.
#include <array>
#include <utility>

#include "tests/parity/control_flow_model.h"
#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

Tensor counter_after_break(Tensor x) {
  int64_t i = 0;
  for (; i < x.size(0); ++i) {
    if (x[i] < 0) break;
  }
  return scalar(i);
}

Tensor continue_still_increments(Tensor limit) {
  Tensor total = i64(0);
  for (Tensor i = i64(0); i < 10; i += 1) {
    if (i % 2 == 0) continue;
    total = total * 10 + i;
    if (i > limit) break;
  }
  return total;
}

Tensor store_before_continue(Tensor n) {
  Tensor last = i64(10), total = i64(0);
  for (Tensor i = i64(0); i < n; i += 1) {
    total += last;
    last = i;
    if (i == 2) continue;
    last = i64(50);
  }
  return total;
}

Tensor do_while_with_continue(Tensor n) {
  Tensor total = i64(0);
  do {
    n -= 1;
    if (n % 3 == 0) continue;
    total += n;
  } while (n > 0);
  return total;
}

Tensor return_from_nested_loops(Tensor target) {
  for (int a = 1; a < 20; ++a) {
    for (int b = a; b < 20; ++b) {
      if (target < a * b) break;
      if (target == a * b) return i64(100) * a + b;
    }
  }
  return i64(-1);
}

Tensor switch_in_loop(Tensor n) {
  Tensor total = i64(0);
  while (n > 0) {
    n -= 1;
    switch ((n % 4).item<int>()) {
      case 0:
        continue;
      case 1:
        total += 1;
        [[fallthrough]];
      case 2:
        total += 10;
        break;
      default:
        total += 100;
    }
    total *= 2;
  }
  return total;
}

Tensor early_exit_layers(Tensor x) {
  const std::vector<Affine> layers = {{f32({2, 1}), 1}, {f32({3, -1}), 2}, {f32({0.5, 4}), 3}};
  for (size_t i = 0; i < layers.size(); ++i) {
    x = layers[i](x);
    if (max(x) > 10) break;
  }
  for (const Affine& layer : layers) {
    if (min(x) > 0) continue;
    x = layer(abs(x));
  }
  return x;
}

Tensor guarded_index(Tensor x) {
  Tensor i = scalar(0, int64);
  while (i < x.size(0) && x[i] > 0) i += 1;
  return i;
}

bool bump(Tensor& y) {
  y += 9;
  return true;
}
Tensor short_circuit(Tensor x) {
  Tensor y = i64(0);
  if (x > 0 && bump(y)) y += 100;
  if (!(x > 5) || bump(y)) y += 1000;
  return x % 2 == 0 ? y : -y;
}

// The LibTorch habit: read a number out, then test it on the host.
std::tuple<Tensor, int> item_and_iteration_count(Tensor a) {
  Tensor x = ones_like(a);
  int iterations = 0;
  double error = 1e9;
  while (error > 1e-3 && iterations < 50) {
    const Tensor next = 0.5 * (x + a / x);
    error = std::fabs(max(abs(next - x)).item<double>());
    x = next;
    ++iterations;
  }
  return {x, iterations};
}

struct Solution {
  Tensor x;
  int iterations;
  bool converged;
};
bool is_small(const Tensor& residual) { return max(abs(residual)).item<float>() < 1e-2f; }
Solution solve(const Tensor& a) {
  Tensor x = ones_like(a);
  for (int i = 0; i < 6; ++i) {
    if (is_small(x * x - a)) return {x, i, true};
    x = 0.5 * (x + a / x);
  }
  return {x, 6, false};
}
std::tuple<Tensor, int, bool> host_results_from_helpers(Tensor a) {
  const Solution s = solve(a);
  return {s.x, s.iterations, s.converged};
}

// A solver as a class: its counters and status are members, and its step size goes through a
// helper.
class Integrator {
 public:
  enum class Status { kRunning, kDone, kBlewUp };
  Tensor run(Tensor y) {
    for (double t = 0; status_ == Status::kRunning; t += 0.25) {
      y += 0.25 * slope(y, t + 0.125);
      if (max(y) > 100)
        status_ = Status::kBlewUp;
      else if (t >= 2)
        status_ = Status::kDone;
    }
    return y;
  }
  int evaluations() const { return evaluations_; }
  Status status() const { return status_; }

 private:
  Tensor slope(const Tensor& y, double t) {
    ++evaluations_;
    return y * t;
  }
  int evaluations_ = 0;
  Status status_ = Status::kRunning;
};
std::tuple<Tensor, int, int> numbers_in_members(Tensor y) {
  Integrator integrator;
  y = integrator.run(y);
  return {y, integrator.evaluations(), static_cast<int>(integrator.status())};
}

Tensor first_trip_defines(Tensor n) {
  Tensor best;
  for (n = abs(n) + 1; n > 0; n -= 1) {
    const Tensor v = (n * 4) % 5;
    if (!best.defined() || v < best) best = v;
  }
  return best;
}

std::vector<Tensor> advance(const std::vector<Tensor>& h) {
  std::vector<Tensor> next;
  for (const Tensor& layer : h) next.push_back(layer + h[0]);
  return next;
}
std::vector<Tensor> whole_vector_is_state(Tensor n) {
  std::vector<Tensor> h = {i64(1), i64(10)};
  for (; n > 0; n -= 1) h = advance(h);
  return h;
}

// Host numbers keep C++ arithmetic once they are in the graph.
Tensor host_integer_semantics(Tensor n) {
  int total = 0;
  unsigned hash = 7;
  for (int i = -5; n > i; i += 2) {
    total += i / 2 + i % 3;
    hash = hash * 2654435761u + static_cast<unsigned>(i);
  }
  return i64(0) + total * 1000 + static_cast<int>(hash % 997);
}

Tensor host_flag_machine(Tensor signal) {
  bool open = true;
  Tensor closings = i64(0);
  for (Tensor i = scalar(0, int64); i < signal.size(0); i += 1) {
    if (signal[i] > 0) {
      if (open) closings += 1;
      open = !open;
    }
  }
  return closings;
}

std::vector<Tensor> swaps(Tensor n) {
  Tensor a = i64(1), b = i64(2), c = i64(3);
  if (n > 2) std::swap(a, b);
  for (; n > 0; n -= 1) std::tie(a, b, c) = std::make_tuple(b, c, a + 10);
  return {a, b, c};
}

std::vector<Tensor> shared_start(Tensor n) {
  const Tensor zero = i64(0);
  Tensor a = zero, b = zero;
  for (; n > 0; n -= 1) {
    a += 1;
    b += 2;
  }
  return {zero, a, b};
}

Tensor state_in_objects(Tensor n) {
  RunningMean stats;
  std::vector<Tensor> slots = {i64(0), i64(0)};
  Tensor* second = &slots[1];
  for (; n > 0; n -= 1) {
    stats.add(n.astype(float32));
    if (n % 2 == 0)
      slots[0] += n;
    else
      *second += 1;
  }
  return stats.mean + slots[0] * 100 + slots[1] * 10000;
}

Tensor templates_and_lambdas(Tensor x) {
  const auto shrink = [](auto v) {
    if (sum(v) < 0) return v * -0.25;
    return v * 0.5;
  };
  return iterate_while_above(x * 40, shrink, 1.0);
}

Tensor effect_in_condition(Tensor n) {
  Tensor tests = i64(0);
  while ((tests += 1) <= n) {
  }
  if (const Tensor half = floor_divide(tests, 2); half > 1) return half * 100 + tests;
  return tests;
}

// `last` has no value before the loop. `scratch` changes dtype, but nothing reads it afterwards.
Tensor born_in_loop(Tensor n) {
  Tensor last, scratch = i64(0);
  n = abs(n) + 1;
  while (n > 0) {
    scratch = n * 0.5;
    last = scratch + 1;
    n -= 2;
  }
  return last;
}

Tensor untaken_branch_cannot_fail(Tensor n) {
  const Tensor one = f32({7});
  Tensor q = i64(0);
  for (Tensor i = i64(0); i < n; i += 1) q += floor_divide(i64(12), n);
  if (n > 1000) return one[5] + q;
  return one[0] + q;
}

Tensor long_host_loop(Tensor x) {
  for (int i = 0; i < 20000; ++i) x = (x * 3 + i) % 1001;
  return x;
}

Tensor write_rows(Tensor n) {
  Tensor table = zeros({6, 2}, int64);
  for (int i = 0; i < 6; ++i) {
    if (n <= i) break;
    table.at(i) = n * i;
    table.at(i, 1) += table[{i - 1, 1}];
  }
  return table;
}

Tensor index_out_of_range(Tensor n) {
  const Tensor values = f32({1, 2, 3});
  Tensor total = scalar(0.f);
  for (Tensor i = scalar(0, int64); i < n; i += 1) total += values[i];
  return total;
}

Tensor user_throw(Tensor n) {
  while (n != 1) {
    if (n < 0) throw Error("negative");
    n -= 2;
  }
  return n;
}

Tensors ints() { return {i64(0), i64(4), i64(1), i64(7), i64(-2)}; }
Tensors rows() { return {f32({4, 2, -1, 7, 1}), f32({4, 2, 1, 7, 1}), f32({-1, 0, 1, 1, 1})}; }
Tensors pairs() { return {f32({9, 1}), f32({0.5, 0.25}), f32({-3, -2}), f32({2, -8})}; }
constexpr Graph kLoop = {.min_whiles = 1};

TEST(ControlFlow, CounterAfterBreak) {
  expect_one_graph(counter_after_break, rows(), {"[] 2", "[] 5", "[] 0"}, kLoop);
}

TEST(ControlFlow, ContinueStillIncrements) {
  expect_one_graph(continue_still_increments, ints(),
                   {"[1] 1", "[1] 135", "[1] 13", "[1] 13579", "[1] 1"}, kLoop);
}

TEST(ControlFlow, StoreBeforeContinue) {
  expect_one_graph(store_before_continue, ints(),
                   {"[1] 0", "[1] 112", "[1] 10", "[1] 262", "[1] 0"}, kLoop);
}

TEST(ControlFlow, DoWhileWithContinue) {
  expect_one_graph(do_while_with_continue, ints(), {"[1] -1", "[1] 3", "[1] 0", "[1] 12", "[1] 0"},
                   kLoop);
}

TEST(ControlFlow, ReturnFromNestedLoops) {
  expect_one_graph(return_from_nested_loops, {i64(12), i64(23), i64(221), i64(0)},
                   {"[1] 112", "[1] -1", "[1] 1317", "[1] -1"}, {.min_whiles = 2});
}

TEST(ControlFlow, SwitchInLoop) {
  expect_one_graph(switch_in_loop, ints(), {"[1] 0", "[1] 862", "[1] 0", "[1] 1358", "[1] 0"},
                   kLoop);
}

TEST(ControlFlow, EarlyExitLayers) {
  expect_one_graph(early_exit_layers, pairs(), {"[2] 19 2", "[2] 7 6", "[2] 8 16", "[2] 17 9"},
                   {.min_conds = 2});
}

TEST(ControlFlow, GuardedIndex) {
  expect_one_graph(guarded_index, rows(), {"[] 2", "[] 5", "[] 0"}, kLoop);
}

TEST(ControlFlow, ShortCircuit) {
  expect_one_graph(short_circuit, ints(),
                   {"[1] 1000", "[1] 1109", "[1] -1109", "[1] -1118", "[1] 1000"},
                   {.min_conds = 2});
}

TEST(ControlFlow, ItemAndIterationCount) {
  expect_one_graph(item_and_iteration_count, {f32({2, 3}), f32({1, 1}), f32({900, 4})},
                   {"[2] 1.41421354 1.7320509 4", "[2] 1 1 1", "[2] 30 2 9"}, kLoop);
}

TEST(ControlFlow, HostResultsFromHelpers) {
  expect_one_graph(
      host_results_from_helpers, {f32({2, 3}), f32({1, 1}), f32({9e4, 4})},
      {"[2] 1.41421568 1.73214293 3 true", "[2] 1 1 0 true", "[2] 1427.51379 2 6 false"}, kLoop);
}

TEST(ControlFlow, NumbersInMembers) {
  expect_one_graph(
      numbers_in_members, {f32({1, 2}), f32({90, 1}), f32({30, 0})},
      {"[2] 8.65480423 17.3096085 9 1", "[2] 101.513672 1.12792969 2 2", "[2] 115.44751 0 7 2"},
      kLoop);
}

TEST(ControlFlow, FirstTripDefines) {
  expect_one_graph(first_trip_defines, ints(), {"[1] 4", "[1] 0", "[1] 3", "[1] 0", "[1] 2"},
                   kLoop);
}

TEST(ControlFlow, WholeVectorIsState) {
  expect_one_graph(
      whole_vector_is_state, ints(),
      {"[1] 1 [1] 10", "[1] 16 [1] 25", "[1] 2 [1] 11", "[1] 128 [1] 137", "[1] 1 [1] 10"}, kLoop);
}

TEST(ControlFlow, HostIntegerSemantics) {
  expect_one_graph(host_integer_semantics, ints(),
                   {"[1] -5221", "[1] -3597", "[1] -5221", "[1] 569", "[1] -4373"}, kLoop);
}

TEST(ControlFlow, HostFlagMachine) {
  expect_one_graph(host_flag_machine, rows(), {"[1] 2", "[1] 3", "[1] 2"}, kLoop);
}

TEST(ControlFlow, Swaps) {
  expect_one_graph(swaps, ints(),
                   {"[1] 1 [1] 2 [1] 3", "[1] 11 [1] 13 [1] 22", "[1] 2 [1] 3 [1] 11",
                    "[1] 21 [1] 23 [1] 32", "[1] 1 [1] 2 [1] 3"},
                   kLoop);
}

TEST(ControlFlow, SharedStart) {
  expect_one_graph(shared_start, ints(),
                   {"[1] 0 [1] 0 [1] 0", "[1] 0 [1] 4 [1] 8", "[1] 0 [1] 1 [1] 2",
                    "[1] 0 [1] 7 [1] 14", "[1] 0 [1] 0 [1] 0"},
                   kLoop);
}

TEST(ControlFlow, StateInObjects) {
  expect_one_graph(state_in_objects, ints(),
                   {"[1] 0", "[1] 20602.5", "[1] 10001", "[1] 41203.5", "[1] 0"}, kLoop);
}

TEST(ControlFlow, TemplatesAndLambdas) {
  expect_one_graph(
      templates_and_lambdas, pairs(),
      {"[2] 0.703125 0.078125", "[2] 0.625 0.3125", "[2] 0.9375 0.625", "[2] -0.15625 0.625"},
      {.min_whiles = 1, .min_conds = 1});
}

TEST(ControlFlow, EffectInCondition) {
  expect_one_graph(effect_in_condition, ints(), {"[1] 1", "[1] 205", "[1] 2", "[1] 408", "[1] 1"},
                   kLoop);
}

TEST(ControlFlow, BornInLoop) {
  expect_one_graph(born_in_loop, ints(), {"[1] 1.5", "[1] 1.5", "[1] 2", "[1] 2", "[1] 1.5"},
                   kLoop);
}

TEST(ControlFlow, UntakenBranchCannotFail) {
  expect_one_graph(untaken_branch_cannot_fail, ints(),
                   {"[1] 7", "[1] 19", "[1] 19", "[1] 14", "[1] 7"}, kLoop);
}

TEST(ControlFlow, LongHostLoop) {
  expect_one_graph(long_host_loop, {i64(1), i64(2)}, {"[1] 385", "[1] 485"},
                   {.min_whiles = 1, .max_ops = 100});
}

TEST(ControlFlow, WriteRows) {
  expect_one_graph(write_rows, ints(),
                   {"[6,2] 0 0 0 0 0 0 0 0 0 0 0 0", "[6,2] 0 0 4 4 8 12 12 24 0 0 0 0",
                    "[6,2] 0 0 0 0 0 0 0 0 0 0 0 0", "[6,2] 0 0 7 7 14 21 21 42 28 70 35 105",
                    "[6,2] 0 0 0 0 0 0 0 0 0 0 0 0"},
                   kLoop);
}

TEST(ControlFlow, IndexOutOfRange) {
  expect_throws_alike(index_out_of_range, i64(3), i64(4), {"[] 6"});
}

TEST(ControlFlow, UserThrow) { expect_throws_alike(user_throw, i64(7), i64(4), {"[1] 1"}); }

}  // namespace
