#include "native.h"
using namespace dy2st;

Tensors gru_decode(const Tensors& in) {
  const Tensor &embedding = in[0], &w_input = in[1], &w_hidden = in[2], &bias = in[3],
               &w_out = in[4];
  Tensor h = in[5], tokens = zeros({128}, int64), token = scalar(1, int64);
  const int64_t n = h.size(0);
  const Slice head(0, 2 * n), tail(2 * n);
  int length = 0;
  while (length < 128) {
    const Tensor gx = matmul(w_input, embedding[token]) + bias, gh = matmul(w_hidden, h);
    const Tensor gates = sigmoid(gx[head] + gh[head]);
    const Tensor candidate = tanh(gx[tail] + gates[Slice(0, n)] * gh[tail]);
    h = candidate + gates[Slice(n)] * (h - candidate);
    token = argmax(matmul(w_out, h));
    tokens.at(length) = token;
    ++length;
    if (token == 0) break;
  }
  return {tokens, scalar(length), h};
}
WORKLOAD(gru_decode);
