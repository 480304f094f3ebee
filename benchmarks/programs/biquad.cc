// A second-order recursive filter over several channels, one sample at a time.
#include "native.h"
using namespace dy2st;

Tensors biquad(const Tensors& in) {
  const Tensor& signal = in[0];
  Tensor first = zeros_like(signal[0]), second = first, filtered = zeros_like(signal);
  for (int64_t t = 0; t < signal.size(0); ++t) {
    const Tensor x = signal[t];
    const Tensor y = 0.2 * x + first;
    first = 0.4 * x + 0.37 * y + second;
    second = 0.2 * x - 0.2 * y;
    filtered.at(t) = y;
  }
  return {filtered};
}
WORKLOAD(biquad);
