// The game of life on a torus: bools, and rolls made of slices.
#include "native.h"
using namespace dy2st;

static Tensor with_neighbours(const Tensor& x, int axis) {
  const auto part = [&](const Slice& range) { return axis == 0 ? x[range] : x[{Slice(), range}]; };
  return x + concat({part(Slice(1)), part(Slice(0, 1))}, axis) +
         concat({part(Slice(-1)), part(Slice(0, -1))}, axis);
}

Tensors life(const Tensors& in) {
  Tensor alive = in[0];
  for (int step = 0; step < 20; ++step) {
    const Tensor around = with_neighbours(with_neighbours(alive.astype(int32), 0), 1);
    alive = (around == 3) | (alive & (around == 4));
    if (!any(alive)) break;
  }
  return {alive};
}
WORKLOAD(life);
