// Newton's square root: a loop that a tensor ends, as one compiled graph.
//   ./run check examples/newton_sqrt.cc
#include <dy2st/dy2st.h>

#include <iostream>

using namespace dy2st;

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

int main() {
  auto fast = to_static(newton_sqrt);
  std::cout << fast(full({4}, 2.0)) << '\n';
}
