// One use of kConvolve, and the ways to compute it.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/array.h"
#include "runtime/windows.h"

namespace dy2st::runtime::kernels {

/// All its arrays but the weights are contiguous, and the result is not empty.
struct Convolution {
  struct Axis {
    int64_t input = 1;
    int64_t output = 1;
    int64_t taps = 1;
    Sliding sliding;  // With a number for its padding.
  };

  int space_axes() const { return x->type().rank() - 2; }
  int64_t batch() const { return x->type().extents.front(); }
  int64_t in_channels() const { return x->type().extents.back(); }
  int64_t out_channels() const { return result->type().extents.back(); }
  int64_t taps() const { return axes[0].taps * axes[1].taps * axes[2].taps; }

  ArrayPtr x;
  ArrayPtr weights;
  ArrayPtr bias;  // May be null.
  const Array* result;
  int64_t groups;
  bool is_transposed;
  bool is_rectified;
  /// The unused ones are last.
  std::array<Axis, kMostSpaceAxes> axes;
};

/// For 3 by 3 windows with many channels. False if it does not pay, or if it would spread a NaN, an
/// infinity or the rounding of an outlier over a whole tile.
bool convolve_by_winograd(const Convolution& convolution);

// These two do not rectify. oneDNN's relu would turn NaN into 0.

/// False, with nothing done, if oneDNN has no fast and sound way to compute it.
bool convolve_by_onednn(const Convolution& convolution);
/// Gathers the windows into a matrix, a block at a time, and multiplies that. It takes any dtype.
void convolve_by_products(const Convolution& convolution);

}  // namespace dy2st::runtime::kernels
