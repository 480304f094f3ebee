#include "native.h"
using namespace dy2st;

Tensors jacobi(const Tensors& in) {
  Tensor u = in[0];
  const Slice before(0, -2), inner(1, -1), after(2);
  int sweeps = 0;
  while (sweeps < 1000) {
    ++sweeps;
    const Tensor next =
        0.25 * (u[{before, inner}] + u[{after, inner}] + u[{inner, before}] + u[{inner, after}]);
    const Tensor change = max(abs(next - u[{inner, inner}]));
    u.at(inner, inner) = next;
    if (change < 1e-3) break;
  }
  return {u, scalar(sweeps)};
}
WORKLOAD(jacobi);
