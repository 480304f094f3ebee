// Gravity between all pairs of bodies, through an [n, n, 3] broadcast.
#include "native.h"
using namespace dy2st;

Tensors nbody(const Tensors& in) {
  Tensor position = in[0], velocity = in[1];
  const Tensor& mass = in[2];
  for (int step = 0; step < 10; ++step) {
    const Tensor offset = expand_dims(position, 0) - expand_dims(position, 1);
    const Tensor squared = sum(square(offset), 2) + 0.1;
    const Tensor pull = mass / (squared * sqrt(squared));
    velocity += 0.01 * sum(offset * expand_dims(pull, 2), 1);
    position += 0.01 * velocity;
  }
  return {position, velocity};
}
WORKLOAD(nbody);
