// Break and continue in for and while, and mismatched branch returns.
#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

Tensor continue_in_for(Tensor x) {
  for (int i = 0; i < 10; ++i) {
    x += 1;
    if (i > 5) {
      continue;
      x += 777;
    }
    x += i;
  }
  return x;
}

Tensor continue_ends_for(Tensor x) {
  for (int i = 0; i < 10; ++i) {
    x += 1;
    if (i > 5) continue;
  }
  return x;
}

Tensor continue_in_while(Tensor x) {
  Tensor i = zeros({1}, int64);
  while (i < 10) {
    i += 1;
    if (i > 5) {
      continue;
      x += 777;
    }
    x += i;
  }
  return x;
}

Tensor break_in_for(Tensor x) {
  for (int i = 0; i < 10; ++i) {
    x += 1;
    if (i > 5) {
      break;
      x += 777;
    }
    x += i;
  }
  return x;
}

Tensor break_ends_for(Tensor x) {
  for (int i = 0; i < 10; ++i) {
    x += 1;
    if (i > 5) break;
  }
  return x;
}

Tensor break_in_while(Tensor x) {
  Tensor i = zeros({1}, int64);
  while (i < 10) {
    i += 1;
    if (i > 5) {
      break;
      x += 777;
    }
    x += i;
  }
  return x;
}

Tensor break_first_in_while(Tensor x) {
  Tensor i = zeros({1}, int64);
  while (i < 10) {
    if (i > 5) break;
    x += i;
    i += 1;
  }
  return x;
}

// Both branches leave the body. The second loop has a host counter and a tensor bound.
Tensor break_and_continue(Tensor x) {
  for (int i = 1; i < 10; ++i) {
    if (i <= 4) {
      x += 1;
      continue;
    } else {
      x += 1000;
      break;
    }
    x += 777;
  }
  Tensor a = zeros({1}, int64);
  const Tensor bound = x % 10;
  for (int64_t i = 0; i < bound; ++i) {
    if (a <= 4) {
      x += 1;
      a += 1;
      continue;
    } else {
      x += 1000;
      break;
    }
    x += 777;
  }
  return x;
}

Tensor loops_in_else(Tensor x) {
  if (x < 0) {
  } else {
    for (int i = 0; i < 10; ++i) {
      if (i > 5) {
        x += 1;
        break;
      }
      x += i;
    }
  }
  if (false) {
  } else {
    for (int i = 0; i < 10; ++i) {
      x += 1;
      break;
      x += i;
    }
  }
  return x;
}

Tensor members_in_while(Tensor i) {
  struct State {
    Tensor a = full({1}, 3), b = full({1}, 4), c = full({1}, 5);
  } state;
  while (i < 10) {
    state.b = zeros({1});
    state.c = state.b + state.a;
    i += 1;
    if (state.c < 0) continue;
    if (state.c > 6) break;
  }
  return state.c;
}

// A host loop whose break depends on a tensor.
Tensor tensor_break_in_host_for(Tensor x) {
  for (int i = 0; i < 10; ++i) {
    if (sum(x) > 5) {
      break;
      x += 777;
    }
    x += i;
    if (i < 3) x = x * 2;
  }
  return x;
}

Tensor collatz_steps(Tensor n) {
  Tensor steps = zeros({1}, int64);
  while (true) {
    if (n == 1) break;
    steps += 1;
    if (n % 2 == 0) {
      n = floor_divide(n, 2);
      continue;
    }
    n = 3 * n + 1;
  }
  return steps;
}

Tensor matching_returns(Tensor x) {
  if (sum(x) > 0) return x * 2;
  return x - 1;
}

std::vector<Tensor> returns_differ_in_count(Tensor x) {
  if (sum(x) > 0) return {x, x * 2};
  return {x};
}

Tensor returns_differ_in_dtype(Tensor x) {
  if (sum(x) > 0) return x.astype(int64);
  return x;
}

Tensor returns_differ_in_rank(Tensor x) {
  if (sum(x) > 0) return sum(x);
  return x;
}

Tensor loop_changes_dtype(Tensor x) {
  Tensor total = zeros({1}, int64);
  while (total < 10) total = total + sum(x);
  return total;
}

Tensors ints() { return {i64(0), i64(-3), i64(12), i64(6)}; }
Tensors floats() { return {f32({0, 0}), f32({9, 1}), f32({-40, -2}), f32({-500, 1})}; }

TEST(BreakContinue, ContinueInFor) {
  expect_one_graph(continue_in_for, ints(), {"[1] 25", "[1] 22", "[1] 37", "[1] 31"});
}

TEST(BreakContinue, ContinueEndsFor) {
  expect_one_graph(continue_ends_for, ints(), {"[1] 10", "[1] 7", "[1] 22", "[1] 16"});
}

TEST(BreakContinue, ContinueInWhile) {
  expect_one_graph(continue_in_while, ints(), {"[1] 15", "[1] 12", "[1] 27", "[1] 21"},
                   {.min_whiles = 1});
}

TEST(BreakContinue, BreakInFor) {
  expect_one_graph(break_in_for, ints(), {"[1] 22", "[1] 19", "[1] 34", "[1] 28"});
}

TEST(BreakContinue, BreakEndsFor) {
  expect_one_graph(break_ends_for, ints(), {"[1] 7", "[1] 4", "[1] 19", "[1] 13"});
}

TEST(BreakContinue, BreakInWhile) {
  expect_one_graph(break_in_while, ints(), {"[1] 15", "[1] 12", "[1] 27", "[1] 21"},
                   {.min_whiles = 1});
}

TEST(BreakContinue, BreakFirstInWhile) {
  expect_one_graph(break_first_in_while, ints(), {"[1] 15", "[1] 12", "[1] 27", "[1] 21"},
                   {.min_whiles = 1});
}

TEST(BreakContinue, BreakAndContinue) {
  expect_one_graph(break_and_continue, ints(), {"[1] 1008", "[1] 1002", "[1] 2021", "[1] 1010"},
                   {.min_whiles = 1, .min_conds = 1});
}

TEST(BreakContinue, LoopsInElse) {
  expect_one_graph(loops_in_else, ints(), {"[1] 17", "[1] -2", "[1] 29", "[1] 23"},
                   {.min_conds = 1});
}

TEST(BreakContinue, MembersInWhile) {
  expect_one_graph(members_in_while, ints(), {"[1] 3", "[1] 3", "[1] 5", "[1] 3"},
                   {.min_whiles = 1});
}

TEST(BreakContinue, TensorBreakInHostFor) {
  expect_one_graph(tensor_break_in_host_for, floats(),
                   {"[2] 8 8", "[2] 9 1", "[2] -270 34", "[2] -3950 58"}, {.min_whiles = 1});
}

TEST(BreakContinue, CollatzSteps) {
  expect_one_graph(collatz_steps, {i64(1), i64(27), i64(97)}, {"[1] 0", "[1] 111", "[1] 118"},
                   {.min_whiles = 1, .min_conds = 1});
}

TEST(BreakContinue, MatchingReturns) {
  expect_one_graph(matching_returns, floats(),
                   {"[2] -1 -1", "[2] 18 2", "[2] -41 -3", "[2] -501 0"}, {.min_conds = 1});
}

TEST(BreakContinue, ReturnsDifferInCount) {
  expect_refused(returns_differ_in_count, f32({1, 2}), "different number of return values");
}

TEST(BreakContinue, ReturnsDifferInDtype) {
  expect_refused(returns_differ_in_dtype, f32({1, 2}), "int64[^]*float32|float32[^]*int64");
}

TEST(BreakContinue, ReturnsDifferInRank) {
  expect_refused(returns_differ_in_rank, f32({1, 2}), "rank|shape");
}

TEST(BreakContinue, LoopChangesDtype) {
  expect_refused(loop_changes_dtype, f32({1, 2}), "int64[^]*float32|float32[^]*int64");
}

}  // namespace
