// The layers of neural networks, for inference. A `bias`, `gain` or `mask` may be undefined.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>

#include "dy2st/shape.h"
#include "dy2st/tensor.h"

namespace dy2st::nn {

/// [batch, channels, space...] or [batch, space..., channels].
enum class Channels : uint8_t { kFirst, kLast };

/// What is added around the space axes.
class Padding {
 public:
  enum class Rule : uint8_t { kExplicit, kSame, kSameLower };

  /// On both sides of every axis, or of each.
  template <detail::WholeNumber T>
  Padding(T width) : Padding({width}) {}
  Padding(std::initializer_list<detail::Integer> widths) : before_(widths), after_(widths) {}

  static Padding valid() { return 0; }
  /// So that an extent `n` becomes `ceil(n / stride)`, or `n * stride` if transposed. Of an odd
  /// total, the extra element goes after.
  static Padding same() { return {Rule::kSame, {}, {}}; }
  /// The same with the extra element before.
  static Padding same_lower() { return {Rule::kSameLower, {}, {}}; }
  static Padding uneven(const Shape& before, const Shape& after) {
    return {Rule::kExplicit, before, after};
  }

  Rule rule() const { return rule_; }
  const Shape& before() const { return before_; }
  const Shape& after() const { return after_; }

 private:
  Padding(Rule rule, Shape before, Shape after)
      : rule_(rule), before_(std::move(before)), after_(std::move(after)) {}

  Rule rule_ = Rule::kExplicit;
  Shape before_;
  Shape after_;
};

/// One integer for every space axis, or one for each.
using PerAxis = detail::Integers;

struct ConvOptions {
  PerAxis stride = 1;
  Padding padding = 0;
  PerAxis dilation = 1;
  /// As many groups as channels make it depthwise.
  int64_t groups = 1;
  Channels channels = Channels::kFirst;
  /// For `conv_transpose`: added to the end of each axis. Not with `same` padding.
  PerAxis output_padding = 0;
};

/// Over one to three space axes. `weights` is [out channels, in channels / groups, window...] in
/// either layout.
Tensor conv(const Tensor& x, const Tensor& weights, const Tensor& bias,
            const ConvOptions& options = {});
/// `weights` is [in channels, out channels / groups, window...].
Tensor conv_transpose(const Tensor& x, const Tensor& weights, const Tensor& bias,
                      const ConvOptions& options = {});

// Those without a bias or a mask are templates only so that `{}` is not ambiguous.
template <class = void>
Tensor conv(const Tensor& x, const Tensor& weights, const ConvOptions& options = {}) {
  return conv(x, weights, Tensor(), options);
}
template <class = void>
Tensor conv_transpose(const Tensor& x, const Tensor& weights, const ConvOptions& options = {}) {
  return conv_transpose(x, weights, Tensor(), options);
}

struct PoolOptions {
  /// The window, unless it is given.
  PerAxis stride = {};
  Padding padding = 0;
  PerAxis dilation = 1;
  /// Keep a last window that overhangs the padding, if it does not start in it.
  bool ceil_mode = false;
  /// Whether an average counts the padding as zeros.
  bool count_padding = false;
  Channels channels = Channels::kFirst;
};

Tensor max_pool(const Tensor& x, const PerAxis& window, const PoolOptions& options = {});
Tensor avg_pool(const Tensor& x, const PerAxis& window, const PoolOptions& options = {});

/// Each of the four holds a value for each channel.
Tensor batch_norm(const Tensor& x, const Tensor& mean, const Tensor& variance, const Tensor& gain,
                  const Tensor& bias, double epsilon = 1e-5, Channels channels = Channels::kFirst);
/// Over as many last axes as `gain` has, or over the last one.
Tensor layer_norm(const Tensor& x, const Tensor& gain = {}, const Tensor& bias = {},
                  double epsilon = 1e-5);
Tensor rms_norm(const Tensor& x, const Tensor& gain = {}, double epsilon = 1e-5);

// `relu`, `gelu`, `sigmoid`, `tanh` and `softmax` are in the main namespace.
Tensor leaky_relu(const Tensor& x, const Operand& slope = 0.01);
Tensor relu6(const Tensor& x);
Tensor elu(const Tensor& x, const Operand& alpha = 1);
Tensor celu(const Tensor& x, const Operand& alpha = 1);
Tensor selu(const Tensor& x);
Tensor silu(const Tensor& x);
Tensor mish(const Tensor& x);
Tensor gelu_tanh(const Tensor& x);
Tensor softplus(const Tensor& x);
Tensor softsign(const Tensor& x);
Tensor log_sigmoid(const Tensor& x);
Tensor hard_sigmoid(const Tensor& x, const Operand& slope = 1.0 / 6, const Operand& offset = 0.5);
Tensor hard_swish(const Tensor& x);
Tensor log_softmax(const Tensor& x, detail::Integer axis);

/// Which varies slowest among the channels: the place in a block, as in TensorFlow and by default
/// in ONNX, or the channel, as in PyTorch's `pixel_shuffle`.
enum class BlockOrder : uint8_t { kBlockFirst, kChannelFirst };
Tensor depth_to_space(const Tensor& x, detail::Integer block,
                      BlockOrder order = BlockOrder::kBlockFirst,
                      Channels channels = Channels::kFirst);
Tensor space_to_depth(const Tensor& x, detail::Integer block,
                      BlockOrder order = BlockOrder::kBlockFirst,
                      Channels channels = Channels::kFirst);

struct AttentionOptions {
  /// A query sees no later key, where the last query is the last key's.
  bool causal = false;
  /// 1 / sqrt(width), unless it is given.
  std::optional<double> scale = std::nullopt;
};

/// `softmax(q kᵀ * scale + mask) v` on [batch..., heads, length, width]. Each key head may serve a
/// group of query heads. A bool mask says which keys a query sees; one that sees none gives zeros.
Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& mask,
                 const AttentionOptions& options = {});
template <class = void>
Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v,
                 const AttentionOptions& options = {}) {
  return attention(q, k, v, Tensor(), options);
}

}  // namespace dy2st::nn
