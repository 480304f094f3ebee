#include "ops/rows.h"
using namespace dy2st;
using namespace dy2st::nn;

constexpr Channels kLast = Channels::kLast;

#define CONV(name) OP_OF(name, Tensor, In x, In w, In b)
#define LAYER(name) OP_OF(name, Tensor, In x)
#define ATTENTION(name) OP_OF(name, Tensor, In q, In k, In v)

CONV(conv1d) { return conv(x, w, b, {.padding = 1}); }
CONV(conv2d) { return conv(x, w, b, {.padding = 1}); }
CONV(conv3d) { return conv(x, w, b, {.padding = 1}); }
CONV(conv2d_pointwise) { return conv(x, w, b); }
CONV(conv2d_image) { return conv(x, w, b, {.stride = 2, .padding = 3}); }
CONV(conv2d_strided) { return conv(x, w, b, {.stride = 2, .padding = 1}); }
CONV(conv2d_dilated) { return conv(x, w, b, {.padding = Padding::same(), .dilation = 2}); }
CONV(conv2d_grouped) { return conv(x, w, b, {.padding = 1, .groups = 4}); }
CONV(conv2d_depthwise) { return conv(x, w, b, {.padding = 1, .groups = x.size(1)}); }
CONV(conv2d_channels_last) { return conv(x, w, b, {.padding = 1, .channels = kLast}); }
CONV(conv2d_relu) { return relu(conv(x, w, b, {.padding = 1})); }
CONV(conv_transpose1d) { return conv_transpose(x, w, b, {.stride = 2, .padding = 1}); }
CONV(conv_transpose2d) { return conv_transpose(x, w, b, {.stride = 2, .padding = 1}); }
CONV(conv_transpose3d) { return conv_transpose(x, w, b, {.stride = 2, .padding = 1}); }

LAYER(max_pool1d) { return max_pool(x, 2); }
LAYER(max_pool2d) { return max_pool(x, 3, {.stride = 2, .padding = 1}); }
LAYER(max_pool3d) { return max_pool(x, 2); }
LAYER(max_pool2d_ceil) { return max_pool(x, 3, {.stride = 2, .ceil_mode = true}); }
LAYER(max_pool2d_channels_last) { return max_pool(x, 2, {.channels = kLast}); }
LAYER(avg_pool1d) { return avg_pool(x, 2); }
LAYER(avg_pool2d) { return avg_pool(x, 3, {.stride = 2, .padding = 1}); }
LAYER(avg_pool3d) { return avg_pool(x, 2); }
LAYER(avg_pool2d_channels_last) { return avg_pool(x, 2, {.channels = kLast}); }

OP_OF(batch_norm, Tensor, In x, In m, In v, In g, In b) { return batch_norm(x, m, v, g, b); }
OP_OF(layer_norm, Tensor, In x, In gain, In bias) { return layer_norm(x, gain, bias); }
OP_OF(rms_norm, Tensor, In x, In gain) { return rms_norm(x, gain); }

LAYER(leaky_relu) { return leaky_relu(x); }
LAYER(relu6) { return relu6(x); }
LAYER(elu) { return elu(x); }
LAYER(celu) { return celu(x, 2); }
LAYER(selu) { return selu(x); }
LAYER(silu) { return silu(x); }
LAYER(mish) { return mish(x); }
LAYER(gelu_tanh) { return gelu_tanh(x); }
LAYER(softplus) { return softplus(x); }
LAYER(softsign) { return softsign(x); }
LAYER(log_sigmoid) { return log_sigmoid(x); }
LAYER(hard_sigmoid) { return hard_sigmoid(x); }
LAYER(hard_swish) { return hard_swish(x); }
LAYER(log_softmax) { return log_softmax(x, 1); }

LAYER(depth_to_space) { return depth_to_space(x, 2, BlockOrder::kChannelFirst); }
LAYER(space_to_depth) { return space_to_depth(x, 2, BlockOrder::kChannelFirst); }

ATTENTION(attention) { return attention(q, k, v); }
ATTENTION(attention_causal) { return attention(q, k, v, {.causal = true}); }
ATTENTION(attention_grouped) { return attention(q, k, v); }
ATTENTION(attention_one_query) { return attention(q, k, v); }
OP_OF(attention_masked, Tensor, In q, In k, In v, In mask) { return attention(q, k, v, mask); }
