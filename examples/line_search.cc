// Run with `./run check examples/line_search.cc`, or build it with dy2st-c++.
#include "line_search.h"

#include <iostream>

using dy2st::Tensor;
using optimise::Minimiser;

Minimiser::Summary find_valley_floor(Tensor start) {
  const optimise::Rosenbrock objective(10);
  return Minimiser(objective, {}).minimise(start);
}
DY2ST_CHECK(find_valley_floor, dy2st::tensor({-1.2, 1.0}));

int main() {
  auto fast = dy2st::to_static(find_valley_floor);
  const Minimiser::Summary summary = fast(dy2st::tensor({-1.2, 1.0}));
  std::cout << summary.x << " after " << summary.iterations << " iterations\n" << fast.explain();
}
