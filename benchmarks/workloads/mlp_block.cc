#include "native.h"
using namespace dy2st;

Tensors mlp_block(const Tensors& in) {
  const Tensor &x = in[0], &gain = in[1], &shift = in[2], &w1 = in[3], &b1 = in[4], &w2 = in[5],
               &b2 = in[6];
  const Tensor centred = x - mean(x, 1, true);
  Tensor h = centred / sqrt(mean(square(centred), 1, true) + 1e-5) * gain + shift;
  h = matmul(h, w1) + b1;
  h = 0.5 * h * (1 + tanh(0.7978845608 * (h + 0.044715 * h * h * h)));
  return {softmax(x + matmul(h, w2) + b2, 1)};
}
WORKLOAD(mlp_block);
