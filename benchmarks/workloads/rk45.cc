#include <algorithm>
#include <cmath>

#include "native.h"
using namespace dy2st;

static Tensor lorenz(const Tensor& s) {
  const Tensor x = s[0], y = s[1], z = s[2];
  return stack({10 * (y - x), x * (28 - z) - y, x * y - 8. / 3 * z});
}

Tensors rk45(const Tensors& in) {
  Tensor y = in[0], k1 = lorenz(y);
  double t = 0, h = 0.1;
  int accepted = 0, rejected = 0;
  while (t < 4 - 1e-9) {
    h = std::min(h, 4 - t);
    const Tensor k2 = lorenz(y + h * (1. / 5 * k1));
    const Tensor k3 = lorenz(y + h * (3. / 40 * k1 + 9. / 40 * k2));
    const Tensor k4 = lorenz(y + h * (44. / 45 * k1 - 56. / 15 * k2 + 32. / 9 * k3));
    const Tensor k5 = lorenz(
        y + h * (19372. / 6561 * k1 - 25360. / 2187 * k2 + 64448. / 6561 * k3 - 212. / 729 * k4));
    const Tensor k6 = lorenz(y + h * (9017. / 3168 * k1 - 355. / 33 * k2 + 46732. / 5247 * k3 +
                                      49. / 176 * k4 - 5103. / 18656 * k5));
    const Tensor next = y + h * (35. / 384 * k1 + 500. / 1113 * k3 + 125. / 192 * k4 -
                                 2187. / 6784 * k5 + 11. / 84 * k6);
    const Tensor k7 = lorenz(next);
    const Tensor drift = h * (71. / 57600 * k1 - 71. / 16695 * k3 + 71. / 1920 * k4 -
                              17253. / 339200 * k5 + 22. / 525 * k6 - 1. / 40 * k7);
    const double error = sqrt(mean(square(drift / (1e-6 + 1e-6 * abs(next))))).item<double>();
    const double factor = std::min(5.0, std::max(0.2, 0.9 * std::pow(error, -0.2)));
    if (error > 1) {
      h *= factor;
      ++rejected;
      continue;
    }
    y = next;
    k1 = k7;
    t += h;
    h *= factor;
    ++accepted;
  }
  return {y, scalar(accepted), scalar(rejected)};
}
WORKLOAD(rk45);
