
#include <algorithm>
#include <span>
#include <vector>

#include "dy2st/nn.h"
#include "dy2st/ops/elementwise.h"
#include "frontend/nn/image.h"
#include "frontend/tensor/operands.h"

namespace dy2st::nn {
namespace {

using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::Op;

Tensor pool(Op reduction, const Tensor& image, ops::Extents taps, std::span<const Slider> sliders,
            const Dims& result) {
  ops::Sizes attributes(Dims{static_cast<int64_t>(reduction)});
  taps.resize(runtime::kMostSpaceAxes);
  for (const int64_t count : taps) attributes.add(Dim(count));
  add_geometry(attributes, sliders, result);
  return attributes.apply(Op::kPool, {image});
}

class Pooling {
 public:
  Pooling(const Call& call, const Tensor& x, const PerAxis& window, const PoolOptions& options)
      : call_(&call),
        options_(&options),
        taps_(per_axis(call, "the window", window.values(), space_axes(call, x), 1)) {
    call.require(x.dtype() != bool_, "it takes no bools; use astype");
    const int axes = x.ndim() - 2;
    const ops::Extents strides = options.stride.values().empty()
                                     ? taps_
                                     : per_axis(call, "stride", options.stride.values(), axes, 1);
    dilations_ = per_axis(call, "dilation", options.dilation.values(), axes, 1);
    for (int i = 0; i < axes; ++i) {
      const Slider& slider =
          sliders_.emplace_back(call, strides[i], dilations_[i], options.padding, i, axes);
      const Dim span = slider.span(taps_[i]);
      call.require(Dim(std::max(slider.before(), slider.after())) < span,
                   "the padding must be narrower than a window, which spans ", span);
      extents_.push_back(ops::dim_of(x, i + (options.channels == Channels::kFirst ? 2 : 1)));
      windows_.push_back(slider.windows(extents_[i], taps_[i], options.ceil_mode));
    }
  }

  /// Channels are last.
  Tensor reduce(Op reduction, const Tensor& image) const {
    Dims result = ops::dims_of(image);
    std::ranges::copy(windows_, result.begin() + 1);
    call_->require_valid(result);
    return pool(reduction, image, taps_, sliders_, result);
  }

  /// How many terms each window has: [windows..., 1], or rank 0 if they are all alike.
  Tensor counts(DType dtype) const {
    Tensor product = ops::constant(1, dtype);
    for (int i = 0, axes = std::ssize(sliders_); i < axes; ++i) {
      const Slider& slider = sliders_[i];
      const bool is_padded = slider.keeps_extent() || slider.before() + slider.after() > 0;
      const bool overhangs = options_->ceil_mode && !slider.keeps_extent();
      if (!overhangs && (options_->count_padding || !is_padded)) {
        product = product * taps_[i];
        continue;
      }
      const Dim extent =
          extents_[i] + (options_->count_padding ? slider.before() + slider.after() : 0);
      const Slider unpadded(*call_, slider.stride(), dilations_[i], 0, i, axes);
      const Tensor along =
          pool(Op::kSum, ops::broadcast(ops::constant(1, dtype), {1, extent, 1}), {taps_[i]},
               std::span(options_->count_padding ? &unpadded : &slider, 1), {1, windows_[i], 1});
      Dims dims(axes + 1 - i, 1);
      dims[0] = windows_[i];
      product = product * ops::reshaped(along, dims);
    }
    return product;
  }

 private:
  const Call* call_;
  const PoolOptions* options_;
  ops::Extents taps_;
  ops::Extents dilations_;
  std::vector<Slider> sliders_;
  Dims extents_;
  Dims windows_;
};

}  // namespace

Tensor max_pool(const Tensor& x, const PerAxis& window, const PoolOptions& options) {
  const Call call("max_pool", x);
  const Pooling pooling(call, x, window, options);
  return from_channels_last(pooling.reduce(Op::kMax, to_channels_last(x, options.channels)),
                            options.channels);
}

Tensor avg_pool(const Tensor& x, const PerAxis& window, const PoolOptions& options) {
  const Call call("avg_pool", x);
  const Pooling pooling(call, x, window, options);
  const Tensor means =
      ops::in_float(to_channels_last(x, options.channels), [&](const Tensor& image) {
        Tensor sums = pooling.reduce(Op::kSum, image);
        return sums /= pooling.counts(image.dtype());
      });
  return from_channels_last(means, options.channels);
}

}  // namespace dy2st::nn
