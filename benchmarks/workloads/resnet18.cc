#include "native.h"
using namespace dy2st;

/// Takes its five inputs from `next` on.
static Tensor conv_norm(const Tensor& x, int stride, const Tensors& in, size_t& next) {
  const Tensor &weights = in[next], &mean = in[next + 1], &variance = in[next + 2],
               &gain = in[next + 3], &bias = in[next + 4];
  next += 5;
  const Tensor y = nn::conv(x, weights, {.stride = stride, .padding = weights.size(2) / 2});
  return nn::batch_norm(y, mean, variance, gain, bias);
}

Tensors resnet18(const Tensors& in) {
  size_t next = 1;
  Tensor x = nn::max_pool(relu(conv_norm(in[0], 2, in, next)), 3, {.stride = 2, .padding = 1});
  for (const int stride : {1, 1, 2, 1, 2, 1, 2, 1}) {
    Tensor y = relu(conv_norm(x, stride, in, next));
    y = conv_norm(y, 1, in, next);
    x = relu(y + (stride == 1 ? x : conv_norm(x, stride, in, next)));
  }
  return {matmul(mean(x, {2, 3}), transpose(in[next])) + in[next + 1]};
}
WORKLOAD(resnet18);
