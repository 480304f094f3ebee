// Bellman-Ford on a dense matrix of int32 lengths, until nothing changes.
#include "native.h"
using namespace dy2st;

Tensors shortest_paths(const Tensors& in) {
  const Tensor& lengths = in[0];
  Tensor distance = lengths[0];
  int rounds = 0;
  while (true) {
    ++rounds;
    const Tensor next = min(expand_dims(distance, 1) + lengths, 0);
    if (all(next == distance)) break;
    distance = next;
  }
  return {distance, scalar(rounds)};
}
WORKLOAD(shortest_paths);
