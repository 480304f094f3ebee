#include "native.h"
using namespace dy2st;

Tensors kmeans(const Tensors& in) {
  const Tensor& points = in[0];
  Tensor centres = in[1], labels = full({points.size(0)}, -1, int64);
  const Tensor clusters = arange(centres.size(0));
  int iterations = 0;
  while (iterations < 100) {
    ++iterations;
    const Tensor next =
        argmin(sum(centres * centres, 1) - 2 * matmul(points, transpose(centres)), 1);
    if (all(next == labels)) break;
    labels = next;
    const Tensor members = (expand_dims(labels, 1) == clusters).astype(points.dtype());
    centres = matmul(transpose(members), points) / expand_dims(maximum(sum(members, 0), 1), 1);
  }
  return {centres, labels, scalar(iterations)};
}
WORKLOAD(kmeans);
