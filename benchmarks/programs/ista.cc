// Sparse recovery by soft thresholding: a matrix and its transpose against vectors.
#include "native.h"
using namespace dy2st;

Tensors ista(const Tensors& in) {
  const Tensor &a = in[0], &b = in[1];
  Tensor x = zeros({a.size(1)});
  for (int i = 0; i < 60; ++i) {
    const Tensor z = x - 0.1 * matmul(transpose(a), matmul(a, x) - b);
    const Tensor next = sign(z) * maximum(abs(z) - 0.005, 0);
    const Tensor change = max(abs(next - x));
    x = next;
    if (change < 1e-6) break;
  }
  return {x};
}
WORKLOAD(ista);
