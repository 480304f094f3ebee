#include "tests/parity/elsewhere.h"

#include <utility>

using dy2st::Tensor;

static int calls = 0;

Tensor clamp_elsewhere(const Tensor& x) {
  if (x > 3) return dy2st::full_like(x, 3);
  return x;
}

Tensor counts_elsewhere(const Tensor& x) {
  ++calls;
  return x;
}

int take_count_elsewhere() { return std::exchange(calls, 0); }
