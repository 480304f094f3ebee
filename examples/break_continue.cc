// Plain C++ loops and branches that each become one compiled graph.
//   ./run check examples/break_continue.cc
//   ./run check examples/break_continue.cc --fn newton_sqrt --dump graph
#include <dy2st/dy2st.h>

#include <tuple>

using namespace dy2st;

// A host counter, and a break that depends on a tensor.
Tensor newton_sqrt(Tensor a) {
  Tensor x = ones_like(a);
  for (int i = 0; i < 100; ++i) {
    Tensor next = 0.5 * (x + a / x);
    if (max(abs(next - x)) < 1e-6) break;
    x = next;
  }
  return x;
}
DY2ST_CHECK(newton_sqrt, full({1024}, 2.0));

// No bound but the data.
Tensor collatz_steps(Tensor n) {
  Tensor steps = zeros_like(n);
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
DY2ST_CHECK(collatz_steps, scalar(27));
DY2ST_CHECK(collatz_steps, scalar(1));

// Skips the rows that hold a NaN, and stops before the budget runs out. The count is a plain int.
std::tuple<Tensor, int> spend(const Tensor& costs, double budget) {
  Tensor spent = zeros({costs.size(1)});
  int rows_taken = 0;
  for (int row = 0; row < costs.size(0); ++row) {
    const Tensor cost = costs[row];
    if (any(isnan(cost))) continue;
    if (sum(spent + cost) > budget) break;
    spent += cost;
    ++rows_taken;
  }
  return {spent, rows_taken};
}
DY2ST_CHECK(spend, sqrt(reshape(arange(40).astype(float32) - 6, {10, 4})), 50.0);

// A return from two loops deep.
Tensor smallest_factor_pair(Tensor target) {
  for (int a = 2; a < 100; ++a) {
    for (int b = a; b < 100; ++b) {
      if (target < a * b) break;
      if (target == a * b) return stack({scalar(a), scalar(b)});
    }
  }
  return stack({scalar(1), target});
}
DY2ST_CHECK(smallest_factor_pair, scalar(221));
DY2ST_CHECK(smallest_factor_pair, scalar(97));
