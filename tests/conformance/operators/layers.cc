// Convolution, pooling and normalisation, and their quantised forms.
#include "tests/conformance/operators/table.h"

namespace conformance {
namespace {

nn::Padding padding(const Call& c) {
  if (c.text("auto_pad") == "SAME_UPPER") return nn::Padding::same();
  if (c.text("auto_pad") == "SAME_LOWER") return nn::Padding::same_lower();
  const Integers widths = c.integers("pads");
  if (widths.empty()) return nn::Padding::valid();
  const auto middle = widths.begin() + std::ssize(widths) / 2;
  return nn::Padding::uneven(Integers(widths.begin(), middle), Integers(middle, widths.end()));
}

nn::ConvOptions conv_options(const Call& c) {
  return {.stride = c.integers("strides", {1}),
          .padding = padding(c),
          .dilation = c.integers("dilations", {1}),
          .groups = c.integer("group", 1),
          .output_padding = c.integers("output_padding", {0})};
}

/// The extent that `count` windows cover along a space axis.
int64_t covered(const Call& c, size_t axis, int64_t count, int64_t window) {
  return ((count - 1) * c.integers("strides").at(axis)) + window;
}

Tensor conv_transpose(const Call& c) {
  nn::ConvOptions options = conv_options(c);
  if (Integers extra = c.integers("output_shape"); !extra.empty()) {
    for (size_t i = 0; i < extra.size(); ++i) {
      extra[i] -= covered(c, i, c[0].size(i + 2), c[1].size(i + 2));
    }
    options.output_padding = extra;
  }
  return nn::conv_transpose(c[0], c[1], c[2], options);
}

template <Tensor (*kPool)(const Tensor&, const nn::PerAxis&, const nn::PoolOptions&)>
Tensor pool(const Call& c) {
  return kPool(c[0], c.integers("kernel_shape"),
               {.stride = c.integers("strides", {1}),
                .padding = padding(c),
                .dilation = c.integers("dilations", {1}),
                .ceil_mode = c.flag("ceil_mode"),
                .count_padding = c.flag("count_include_pad")});
}

Tensor max_unpool(const Call& c) {
  Integers shape = {c[0].size(0), c[0].size(1)};
  for (const int64_t window : c.integers("kernel_shape")) {
    shape.push_back(covered(c, shape.size() - 2, c[0].size(shape.size()), window));
  }
  const auto flat = [](const Tensor& x) { return reshape(x, {-1}); };
  Tensor y = reshape(scatter(flat(zeros(shape)), flat(c[1]), flat(c[0])), shape);
  if (!c.has(2)) return y;
  Integers extra = c.read(2);
  for (size_t axis = 0; axis < extra.size(); ++axis) extra[axis] -= shape.at(axis);
  return pad(y, Integers(extra.size(), 0), extra);
}

float epsilon(const Call& c) { return c.real("epsilon", 1e-5); }

Tensors batch_norm(const Call& c) {
  if (!c.flag("training_mode")) return {nn::batch_norm(c[0], c[3], c[4], c[1], c[2], epsilon(c))};
  Integers axes = axes_from(2, c[0]);
  axes.push_back(0);
  const Tensor average = mean(c[0], axes);
  const Tensor variance = var(c[0], axes);
  const float kept = c.real("momentum", 0.9);
  return {nn::batch_norm(c[0], average, variance, c[1], c[2], epsilon(c)),
          kept * c[3] + (1 - kept) * average, kept * c[4] + (1 - kept) * variance};
}

Tensors layer_norm(const Call& c) {
  const Integers axes = axes_from(c.integer("axis", -1), c[0]);
  return {nn::layer_norm(c[0], c[1], c[2], epsilon(c)), mean(c[0], axes, true),
          1 / sqrt(var(c[0], axes, true) + epsilon(c))};
}

Tensor instance_norm(const Call& c) {
  const Tensor rows = reshape(c[0], {c[0].size(0), c[0].size(1), -1});
  const Tensor normal = reshape(nn::layer_norm(rows, {}, {}, epsilon(c)), c[0].shape());
  return normal * along(c[1], 1, normal) + along(c[2], 1, normal);
}

Tensor mean_variance_norm(const Call& c) {
  const Integers axes = c.integers("axes", {0, 2, 3});
  return (c[0] - mean(c[0], axes, true)) / (stddev(c[0], axes, true) + 1e-9);
}

Tensor local_response_norm(const Call& c) {
  const Tensor squares = reshape(square(c[0]), {c[0].size(0), 1, c[0].size(1), -1});
  const Tensor nearby =
      nn::avg_pool(squares, {c.integer("size", 1), 1},
                   {.stride = 1, .padding = nn::Padding::same(), .count_padding = true});
  return c[0] / pow(c.real("bias", 1) + c.real("alpha", 1e-4) * reshape(nearby, c[0].shape()),
                    c.real("beta", 0.75));
}

Tensor depth_to_space(const Call& c) {
  return nn::depth_to_space(
      c[0], c.integer("blocksize", 1),
      c.text("mode") == "CRD" ? nn::BlockOrder::kChannelFirst : nn::BlockOrder::kBlockFirst);
}

/// A scale or a zero point is one number, or one for each channel.
Tensor per_channel(const Tensor& values, const Tensor& x) {
  return values.numel() == 1 ? values : along(values, 1, x);
}

Tensor centred(const Tensor& x, const Tensor& zero) {
  return zero.defined() ? x.astype(int32) - per_channel(zero, x) : x.astype(int32);
}

Tensor dequantize(const Tensor& x, const Tensor& scale, const Tensor& zero) {
  return centred(x, zero) * per_channel(scale, x);
}

Tensor quantize(const Tensor& x, const Tensor& scale, const Tensor& zero) {
  return clip(round(x / per_channel(scale, x)) + per_channel(zero, x), 0, 255).astype(uint8);
}

Tensors quantize_to_fit(const Call& c) {
  const Tensor low = minimum(min(c[0]), 0);
  const Tensor scale = (maximum(max(c[0]), 0) - low) / 255;
  const Tensor zero = quantize(-low, scale, scalar(0, uint8));
  return {quantize(c[0], scale, zero), scale, zero};
}

Tensor conv_integer(const Call& c) {
  return nn::conv(centred(c[0], c[2]).astype(float32), centred(c[1], c[3]).astype(float32),
                  conv_options(c))
      .astype(int32);
}

Tensor quantized_conv(const Call& c) {
  return quantize(
      nn::conv(dequantize(c[0], c[1], c[2]), dequantize(c[3], c[4], c[5]), conv_options(c)), c[6],
      c[7]);
}

Tensor quantized_matmul(const Call& c) {
  return quantize(matmul(dequantize(c[0], c[1], c[2]), dequantize(c[3], c[4], c[5])), c[6], c[7]);
}

}  // namespace

Operators layer_operators() {
  return {
      {"Conv", [](const Call& c) { return nn::conv(c[0], c[1], c[2], conv_options(c)); }},
      {"ConvTranspose", conv_transpose},
      {"AveragePool", pool<nn::avg_pool>},
      {"MaxPool", pool<nn::max_pool>},
      {"MaxUnpool", max_unpool},
      {"GlobalAveragePool", [](const Call& c) { return mean(c[0], axes_from(2, c[0]), true); }},
      {"GlobalMaxPool", [](const Call& c) { return max(c[0], axes_from(2, c[0]), true); }},
      {"DepthToSpace", depth_to_space},
      {"SpaceToDepth",
       [](const Call& c) { return nn::space_to_depth(c[0], c.integer("blocksize", 1)); }},

      {"BatchNormalization", batch_norm},
      {"InstanceNormalization", instance_norm},
      {"LayerNormalization", layer_norm},
      {"LRN", local_response_norm},
      {"MeanVarianceNormalization", mean_variance_norm},

      {"QuantizeLinear", [](const Call& c) { return quantize(c[0], c[1], c[2]); }},
      {"DequantizeLinear", [](const Call& c) { return dequantize(c[0], c[1], c[2]); }},
      {"DynamicQuantizeLinear", quantize_to_fit},
      {"ConvInteger", conv_integer},
      {"MatMulInteger",
       [](const Call& c) { return matmul(centred(c[0], c[2]), centred(c[1], c[3])); }},
      {"QLinearConv", quantized_conv},
      {"QLinearMatMul", quantized_matmul},
  };
}

}  // namespace conformance
