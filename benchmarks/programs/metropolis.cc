// Metropolis chains in three dimensions, on noise drawn beforehand: narrow float64 rows.
#include "native.h"
using namespace dy2st;

static Tensor log_density(const Tensor& x) {
  const Tensor radius = sum(square(x), 1);
  return -2 * log1p(radius) - 0.1 * radius;
}

Tensors metropolis(const Tensors& in) {
  const Tensor &steps = in[0], &uniforms = in[1];
  Tensor x = zeros_like(steps[0]), density = log_density(x);
  Tensor accepted = zeros(density.shape(), int64);
  for (int64_t t = 0; t < steps.size(0); ++t) {
    const Tensor proposal = x + 0.7 * steps[t];
    const Tensor proposed = log_density(proposal);
    const Tensor accept = uniforms[t] < exp(proposed - density);
    x = where(expand_dims(accept, 1), proposal, x);
    density = where(accept, proposed, density);
    accepted += accept;
  }
  return {x, accepted};
}
WORKLOAD(metropolis);
