// The 0/1 knapsack table: integers, and a gather at a shift that the data decides.
#include "native.h"
using namespace dy2st;

Tensors knapsack(const Tensors& in) {
  const Tensor &weights = in[0], &values = in[1];
  Tensor best = in[2];
  const Tensor room = arange(best.size(0));
  for (int64_t i = 0; i < weights.size(0); ++i) {
    const Tensor left = room - weights[i];
    best = where(left >= 0, maximum(best, best[maximum(left, 0)] + values[i]), best);
  }
  return {best};
}
WORKLOAD(knapsack);
