// A Kalman filter with one measurement a step: small float64 products.
#include "native.h"
using namespace dy2st;

Tensors kalman(const Tensors& in) {
  const Tensor &f = in[0], &h = in[1], &measurements = in[2];
  const Tensor noise = 0.01 * eye(h.size(0), float64);
  Tensor x = zeros_like(h), p = eye(h.size(0), float64);
  Tensor track = zeros({measurements.size(0), h.size(0)}, float64);
  for (int64_t t = 0; t < measurements.size(0); ++t) {
    x = matmul(f, x);
    p = matmul(matmul(f, p), transpose(f)) + noise;
    const Tensor ph = matmul(p, h);
    const Tensor gain = ph / (matmul(h, ph) + 0.25);
    x += gain * (measurements[t] - matmul(h, x));
    p -= expand_dims(gain, 1) * ph;
    track.at(t) = x;
  }
  return {track, p};
}
WORKLOAD(kalman);
