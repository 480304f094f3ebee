#include "native.h"
using namespace dy2st;

static Tensor loss(const Tensor& margins, const Tensor& w) {
  return mean(log1p(exp(-margins))) + 0.005 * matmul(w, w);
}

Tensors logreg(const Tensors& in) {
  const Tensor &x = in[0], &y = in[1];
  Tensor w = zeros_like(x[0]), margins = y * matmul(x, w), value = loss(margins, w);
  double step = 1;
  int iterations = 0, trials = 0;
  while (iterations < 200) {
    const Tensor g = 0.01 * w - matmul(y / (1 + exp(margins)), x) / y.size(0);
    const Tensor norm = matmul(g, g);
    if (norm < 1e-8) break;
    step *= 2;
    while (true) {
      ++trials;
      const Tensor candidate = w - step * g;
      margins = y * matmul(x, candidate);
      const Tensor new_value = loss(margins, candidate);
      if (new_value <= value - 0.5 * step * norm) {
        w = candidate;
        value = new_value;
        break;
      }
      step *= 0.5;
    }
    ++iterations;
  }
  return {w, scalar(iterations), scalar(trials)};
}
WORKLOAD(logreg);
