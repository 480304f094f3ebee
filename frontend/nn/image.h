// What the layers that work on space axes share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "dy2st/nn.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"
#include "runtime/windows.h"

namespace dy2st::nn {

/// Fails unless `x` has a batch axis, a channel axis and one to three others, which this counts.
int space_axes(const ops::Call& call, const Tensor& x);

// These only make views, which cancel between one layer and the next.
Tensor to_channels_last(const Tensor& x, Channels from);
Tensor from_channels_last(const Tensor& x, Channels to);

/// The option `name` for each space axis. Fails if one is below `least`, or absurdly large.
ops::Extents per_axis(const ops::Call& call, const char* name, std::span<const int64_t> values,
                      int axes, int64_t least);

/// How windows slide along one axis.
class Slider {
 public:
  Slider(const ops::Call& call, int64_t stride, int64_t dilation, const Padding& padding, int axis,
         int axes);

  bool keeps_extent() const { return sliding_.padding < 0; }
  int64_t stride() const { return sliding_.stride; }
  /// Of explicit padding.
  int64_t before() const { return std::max<int64_t>(sliding_.padding, 0); }
  int64_t after() const { return after_; }
  /// From a window's first tap to its last.
  ops::Dim span(const ops::Dim& taps) const;
  /// Fails if not even one fits.
  ops::Dim windows(const ops::Dim& extent, const ops::Dim& taps, bool ceil_mode) const;

  const runtime::Sliding& sliding() const { return sliding_; }

 private:
  const ops::Call* call_;
  runtime::Sliding sliding_;
  int64_t after_ = 0;
};

/// The last attributes of kConvolve and kPool.
void add_geometry(ops::Sizes& attributes, std::span<const Slider> sliders, const ops::Dims& result);

}  // namespace dy2st::nn
