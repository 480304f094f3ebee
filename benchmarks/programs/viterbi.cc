// The likeliest path of a hidden Markov model: max and argmax down columns.
#include "native.h"
using namespace dy2st;

Tensors viterbi(const Tensors& in) {
  const Tensor &transitions = in[0], &emissions = in[1];
  const int64_t steps = emissions.size(0);
  Tensor score = zeros_like(emissions[0]), parents = zeros(emissions.shape(), int64);
  for (int64_t t = 0; t < steps; ++t) {
    const Tensor candidates = expand_dims(score, 1) + transitions;
    parents.at(t) = argmax(candidates, 0);
    score = max(candidates, 0) + emissions[t];
  }
  Tensor path = zeros({steps}, int64), state = argmax(score);
  for (int64_t t = steps - 1; t >= 0; --t) {
    path.at(t) = state;
    state = parents[{t, state}];
  }
  return {path, max(score)};
}
WORKLOAD(viterbi);
