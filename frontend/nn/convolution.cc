#include <algorithm>
#include <string_view>
#include <vector>

#include "dy2st/nn.h"
#include "frontend/nn/image.h"

namespace dy2st::nn {
namespace {

using ops::Call;
using ops::Dim;
using ops::Dims;

/// Fails unless the weights fit the channels of `x`.
Dim out_channels(const Call& call, const Dim& in_channels, const Dims& weights, int64_t groups,
                 bool is_transposed) {
  call.require(groups >= 1 && groups <= INT32_MAX, "groups cannot be ", groups);
  call.require(weights[0] / groups * groups == weights[0], "the weights' first extent, ",
               weights[0], ", is not a multiple of groups, ", groups);
  const Dim grouped = weights[1] * groups;
  const Dim& wanted = is_transposed ? weights[0] : grouped;
  call.require(in_channels == wanted, "x has ", in_channels, " channels, but the weights take ",
               wanted);
  return is_transposed ? grouped : weights[0];
}

Dim spread_extent(const Call& call, const Slider& slider, const Dim& extent, const Dim& taps,
                  int64_t extra) {
  const Dim reach = slider.span(taps);
  call.require(extent <= INT64_MAX / 4 / slider.stride(), "the result is too large");
  if (slider.keeps_extent()) {
    call.require(extra == 0, "output_padding cannot be combined with `same` padding");
    return extent * slider.stride();
  }
  const Dim spread =
      ((extent - 1) * slider.stride()) + reach + (extra - slider.before() - slider.after());
  call.require(spread >= 0, "the padding is wider than the result");
  return spread;
}

Tensor convolve(std::string_view name, const Tensor& x, const Tensor& weights, const Tensor& bias,
                const ConvOptions& options, bool is_transposed) {
  const Call call(name, x, weights);
  const int axes = space_axes(call, x);
  call.require(weights.ndim() == x.ndim(), "the weights must have the rank of x");
  const ops::Extents strides = per_axis(call, "stride", options.stride.values(), axes, 1);
  const ops::Extents dilations = per_axis(call, "dilation", options.dilation.values(), axes, 1);
  const ops::Extents extras =
      per_axis(call, "output_padding", options.output_padding.values(), axes, 0);
  call.require(is_transposed || std::ranges::max(extras) == 0,
               "output_padding is only for conv_transpose");
  const bool has_bias = bias.defined();
  const DType dtype =
      result_type(result_type(x.dtype(), weights.dtype()), has_bias ? bias.dtype() : bool_);
  call.require(dtype != bool_, "it takes no bools; use astype");

  const Tensor image = to_channels_last(x, options.channels);
  const Dims window = ops::dims_of(weights);
  Dims result = ops::dims_of(image);
  result.back() = out_channels(call, result.back(), window, options.groups, is_transposed);
  if (has_bias) {
    call.require(ops::are_equal(ops::dims_of(bias), {result.back()}), "the bias is ", bias,
                 ", but there are ", result.back(), " channels out");
  }
  std::vector<Slider> sliders;
  for (int i = 0; i < axes; ++i) {
    const Slider& slider =
        sliders.emplace_back(call, strides[i], dilations[i], options.padding, i, axes);
    Dim& extent = result[i + 1];
    extent = is_transposed ? spread_extent(call, slider, extent, window[i + 2], extras[i])
                           : slider.windows(extent, window[i + 2], false);
  }
  call.require_valid(result);
  ops::Sizes attributes(Dims{options.groups, is_transposed ? 1 : 0, 0});
  add_geometry(attributes, sliders, result);

  std::vector<Tensor> operands = {ops::cast(image, dtype), ops::cast(weights, dtype)};
  if (has_bias) operands.push_back(ops::cast(bias, dtype));
  ops::Uses uses;
  uses.append(operands);
  return from_channels_last(attributes.apply(ops::Op::kConvolve, uses), options.channels);
}

}  // namespace

Tensor conv(const Tensor& x, const Tensor& weights, const Tensor& bias,
            const ConvOptions& options) {
  return convolve("conv", x, weights, bias, options, false);
}

Tensor conv_transpose(const Tensor& x, const Tensor& weights, const Tensor& bias,
                      const ConvOptions& options) {
  return convolve("conv_transpose", x, weights, bias, options, true);
}

}  // namespace dy2st::nn
