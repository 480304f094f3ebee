// Windows and Fourier transforms. A last axis of two holds real and imaginary parts.
#include <numbers>

#include "tests/conformance/operators/table.h"

namespace conformance {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

Tensor cosine_window(const Call& c, double a0, double a1, double a2) {
  const Tensor angles = linspace(0, kTurn, c.read(0).at(0), float64, !c.flag("periodic", true));
  return (a0 - a1 * cos(angles) + a2 * cos(2 * angles)).astype(float32);
}

/// Along the last axis but one. It is in float64, since what should cancel has to come within 1e-7.
Tensor fourier(const Tensor& x, bool onesided, bool inverse) {
  const int64_t n = x.size(-2);
  const Tensor frequencies = expand_dims(arange(onesided ? (n / 2) + 1 : n), 1);
  const Tensor angles = frequencies * arange(n) % n * ((inverse ? kTurn : -kTurn) / n);
  Tensors parts = unstack(x.astype(float64), -1);
  parts.resize(2, zeros_like(parts[0]));
  const auto product = [](const Tensor& part, const Tensor& waves) {
    return tensordot(part, waves, -1, -1);
  };
  const Tensor y = stack({product(parts[0], cos(angles)) - product(parts[1], sin(angles)),
                          product(parts[0], sin(angles)) + product(parts[1], cos(angles))},
                         -1);
  return (inverse ? y / n : y).astype(x.dtype());
}

Tensor dft(const Call& c) {
  const int64_t axis = c.integer("axis", 1);
  const Tensor y = fourier(moveaxis(c[0], axis, -2), c.flag("onesided"), c.flag("inverse"));
  return moveaxis(y, -2, axis);
}

Tensor stft(const Call& c) {
  const int64_t length = c.has(2) ? c[2].size(0) : c.read(3).at(0);
  const Tensor starts = arange(0, c[0].size(1) - length + 1, c[1]);
  const Tensor frames = take(c[0], expand_dims(starts, 1) + arange(length), 1);
  return fourier(c.has(2) ? frames * expand_dims(c[2], 1) : frames, c.flag("onesided", true),
                 false);
}

}  // namespace

Operators signal_operators() {
  return {
      {"BlackmanWindow", [](const Call& c) { return cosine_window(c, 0.42, 0.5, 0.08); }},
      {"HammingWindow", [](const Call& c) { return cosine_window(c, 25.0 / 46, 21.0 / 46, 0); }},
      {"HannWindow", [](const Call& c) { return cosine_window(c, 0.5, 0.5, 0); }},
      {"DFT", dft},
      {"STFT", stft},
  };
}

}  // namespace conformance
