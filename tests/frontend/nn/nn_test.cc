// The network layers. The expected values are PyTorch's.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "tests/frontend/tensor/op_test_util.h"

namespace dy2st::tensor_test {
namespace {

using namespace nn;

/// Quarters from -1.25 to 1.25, whose sums of products are exact.
Tensor wave(const Shape& shape) { return (((counting(shape) * 7) % 11) - 5).astype(float32) / 4; }

double relative_error(const Tensor& actual, const Tensor& expected) {
  EXPECT_EQ(actual.shape(), expected.shape());
  return expected.numel() == 0
             ? 0
             : (max(abs(actual - expected)) / maximum(max(abs(expected)), 1)).item<double>();
}

TEST(Conv, HasEachOption) {
  EXPECT_OP((conv(in[0], in[1], in[2])), ({wave({2, 2, 4}), wave({2, 2, 3}), wave({2})}), float32,
            {2, 2, 2}, {0.1875, -3.4375, -1.125, -1.0625, 0.0625, -2.1875, -1.3125, 1.5});
  EXPECT_OP((conv(in[0], in[1], {.stride = {2, 1}, .padding = {1, 0}, .dilation = {1, 2}})),
            ({wave({1, 2, 4, 5}), wave({1, 2, 3, 2})}), float32, {1, 1, 2, 3},
            {-1.25, 1.625, 1.0625, 2.875, -2.75, 1.25});
  EXPECT_OP((conv(in[0], in[1], in[2], {.groups = 2})),
            ({wave({1, 4, 2, 3}), wave({4, 2, 2, 2}), wave({4})}), float32, {1, 4, 1, 2},
            {1.25, -2.6875, 2.875, 0.375, -0.6875, 1, 0.3125, 2.75});
  EXPECT_OP((conv(in[0], in[1], {.padding = Padding::same(), .groups = 2})),
            ({wave({1, 2, 2, 3}), wave({2, 1, 2, 2})}), float32, {1, 2, 2, 3},
            {1.5, -1.9375, 1, -1.4375, -0.6875, 0.9375, 1, 0.5, -1.5, 0.375, 0.875, -0.3125});
  EXPECT_OP((conv(in[0], in[1], {.stride = 2, .padding = Padding::same_lower()})),
            ({wave({1, 1, 6}), wave({1, 1, 3})}), float32, {1, 1, 3}, {-0.875, -1.5, -1.0625});
  EXPECT_OP((conv(in[0], in[1], in[2], {.padding = Padding::uneven({4}, {0})})),
            ({wave({1, 1, 3}), wave({1, 1, 2}), wave({1})}), float32, {1, 1, 6},
            {-1.25, -1.25, -1.25, -1.875, 0.5625, -2.125});
  EXPECT_OP((conv(in[0], in[1], {.channels = Channels::kLast})),
            ({wave({1, 2, 3, 2, 2}), wave({3, 2, 2, 2, 2})}), float32, {1, 1, 2, 1, 3},
            {2.125, -0.6875, -0.75, 3.875, 2.0625, -4.5625});
  EXPECT_OP((conv_transpose(in[0], in[1], in[2], {.stride = 2, .padding = 1, .output_padding = 1})),
            ({wave({1, 2, 2, 2}), wave({2, 1, 3, 3}), wave({1})}), float32, {1, 1, 4, 4},
            {-1.6875, 0.25, -0.75, -2.5625, -1.9375, -2, -0.0625, -3.125, -1.875, 1.9375, -0.9375,
             -2.1875, -2, 1.5, -1.25, -2.5});
  EXPECT_OP((conv_transpose(in[0], in[1], {.stride = 3, .dilation = 2, .groups = 2})),
            ({wave({1, 4, 2}), wave({4, 1, 2})}), float32, {1, 2, 6},
            {1.8125, 0, -1.25, -1.25, 0, 1.8125, 1.0625, 0, -0.1875, -0.1875, 0, 0.5625});
  EXPECT_OP((conv_transpose(in[0], in[1], {.stride = 2, .padding = Padding::same()})),
            ({wave({1, 1, 3}), wave({1, 1, 3})}), float32, {1, 1, 6},
            {1.5625, -0.625, 0, 0.25, 0.375, -0.25});
  EXPECT_OP((relu(conv(in[0], in[1]))),
            ({wave({1, 1, 5}).astype(float16), wave({1, 1, 2}).astype(float16)}), float16,
            {1, 1, 4}, {1.8125, 0, 1.25, 0});
  EXPECT_OP((conv(in[0], in[1], {})), ({counting({1, 1, 3}), counting({1, 1, 2})}), int64,
            {1, 1, 2}, {1, 2});
  EXPECT_OP((conv(in[0], in[1])), ({wave({0, 1, 3}), wave({2, 1, 2})}), float32, {0, 2, 2}, {});
  EXPECT_OP((conv(in[0], in[1], in[2])), ({wave({1, 0, 3}), wave({1, 0, 2}), wave({1})}), float32,
            {1, 1, 2}, {-1.25, -1.25});
}

TEST(Conv, NamesWhatIsWrong) {
  const Tensor x = wave({1, 2, 4});
  const Tensor w = wave({3, 2, 3});
  const std::string call = "conv(float32[1,2,4], float32[3,2,3]): ";
  EXPECT_OP_ERROR((conv(in[0], in[1], {.stride = 0})), ({x, w}),
                  call + "stride must be at least 1, not 0");
  EXPECT_OP_ERROR((conv(in[0], in[1], {.padding = {1, 1}})), ({x, w}),
                  call + "padding has 2 values for 1 space axes");
  EXPECT_OP_ERROR((conv(in[0], in[1], {.dilation = 2})), ({x, w}),
                  call + "a window that spans 5 does not fit a padded extent of 4");
  EXPECT_OP_ERROR((conv(in[0], in[1], {.groups = 3})), ({x, w}),
                  call + "x has 2 channels, but the weights take 6");
  EXPECT_OP_ERROR((conv(in[0], in[1], in[2])), ({x, w, wave({2})}),
                  call + "the bias is float32[2], but there are 3 channels out");
  EXPECT_OP_ERROR(
      (conv_transpose(in[0], in[0], {}, {.padding = Padding::same(), .output_padding = 1})),
      ({wave({1, 1, 2})}),
      "conv_transpose(float32[1,1,2], float32[1,1,2]): output_padding cannot be combined with "
      "`same` padding");
  EXPECT_OP_ERROR(
      (max_pool(in[0], 2, {.padding = 2})), ({x}),
      "max_pool(float32[1,2,4]): the padding must be narrower than a window, which spans 2");
  EXPECT_OP_ERROR((layer_norm(in[0], in[1])), ({x, wave({3})}),
                  "layer_norm(float32[1,2,4]): the gain is float32[3], but it must have shape [4]");
}

// float64 takes the plain way, through products.
TEST(Conv, EachWayAgreesOnRandomLayers) {
  std::mt19937 engine(6);  // NOLINT(bugprone-random-generator-seed): the test is repeatable.
  const auto between = [&](int low, int high) {
    return low + static_cast<int>(engine() % (high - low + 1));
  };
  RandomGenerator random(6);
  for (int trial = 0; trial < 400; ++trial) {
    const bool is_tiled = trial % 10 == 0;
    const bool is_transposed = !is_tiled && trial % 3 == 0;
    const int groups = is_tiled || trial % 2 == 0 ? 1 : between(1, 9);
    const int in = is_tiled ? between(24, 70) : between(1, trial % 5 == 0 ? 1 : 17);
    const int out = is_tiled ? between(24, 70) : between(1, trial % 5 == 0 ? 1 : 17);
    std::vector<int> x_shape = {between(1, 2), groups * in};
    std::vector<int> w_shape =
        is_transposed ? std::vector{groups * in, out} : std::vector{groups * out, in};
    std::vector<int> strides;
    std::vector<int> dilations;
    std::vector<int> before;
    std::vector<int> after;
    std::vector<int> extra;
    for (int axes = is_tiled ? 2 : between(1, 3); axes > 0; --axes) {
      w_shape.push_back(is_tiled ? 3 : between(1, 4));
      strides.push_back(is_tiled ? 1 : between(1, 3));
      dilations.push_back(is_tiled || trial % 4 != 1 ? 1 : between(1, 3));
      before.push_back(between(0, 2));
      after.push_back(between(0, 2));
      extra.push_back(is_transposed ? between(0, strides.back() - 1) : 0);
      x_shape.push_back(is_tiled ? between(14, 40)
                                 : (is_transposed ? 4 : w_shape.back() * dilations.back()) +
                                       between(0, 3));
    }
    const Tensor x = random.normal(x_shape);
    const Tensor w = random.normal(w_shape);
    const Tensor bias = random.normal({groups * out});
    const ConvOptions options{
        strides, Padding::uneven(before, after), dilations, groups, Channels::kFirst, extra};
    const auto apply = [&](const Tensor& image) {
      return is_transposed ? conv_transpose(image, w, bias, options)
                           : conv(image, w, bias, options);
    };
    ASSERT_LT(relative_error(apply(x), apply(x.astype(float64))), 1e-5) << "trial " << trial;
  }
}

TEST(Conv, KeepsNanAndInfinityWhereTheyBelong) {
  const auto layer = [](const Tensor& x, const Tensor& w) {
    return relu(conv(x, w, {.padding = 1}));
  };
  for (const int channels : {8, 32}) {
    Tensor x = ones({1, channels, 16, 16});
    x.at(0, 0, 5, 5) = kNan;
    x.at(0, 0, 10, 10) = kInf;
    const Tensor w = ones({channels, channels, 3, 3});
    for (const Tensor& y : {layer(x, w), to_static(layer)(x, w)}) {
      EXPECT_EQ(sum(isnan(y)).item<int>(), 9 * channels);
      EXPECT_EQ(sum(isinf(y)).item<int>(), 9 * channels);
    }
  }
}

TEST(Conv, AnOutlierStaysInItsWindows) {
  Tensor x = ones({1, 32, 16, 16});
  x.at(0, 0, 5, 5) = 1e9;
  const Tensor y = conv(x, ones({32, 32, 3, 3}), {.padding = 1});
  EXPECT_TENSOR(y[{0, 0, 7, Slice(4, 8)}], float32, {4}, {288, 288, 288, 288}, 1e-5);
}

TEST(Conv, SeesWeightsChange) {
  const auto layer = [](const Tensor& x, const Tensor& w) { return conv(x, w); };
  const auto compiled = to_static(layer);
  for (const int channels : {8, 32}) {
    const Tensor x = ones({1, channels, 18, 18});
    std::vector<float> memory(channels * channels * 9);
    const Tensor borrowed = from_memory(memory, {channels, channels, 3, 3});
    Tensor owned = borrowed.copy();
    for (int i = 1; i <= 3; ++i) {
      owned += 1;
      std::ranges::fill(memory, i);
      for (const Tensor& y :
           {layer(x, owned), compiled(x, owned), layer(x, borrowed), compiled(x, borrowed)}) {
        EXPECT_LT(relative_error(y, full_like(y, 9 * channels * i)), 1e-5);
      }
    }
  }
}

TEST(Conv, ThreadsShareWeights) {
  const Tensor x = wave({1, 32, 18, 18});
  const Tensor w = wave({32, 32, 3, 3});
  const auto layers = [&](const Tensor& image) { return conv(conv(image, w), w, {.stride = 2}); };
  std::vector<Tensor> results(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (Tensor& result : results) {
      threads.emplace_back([&] {
        for (int i = 0; i < 10; ++i) result = layers(x);
      });
    }
  }
  for (const Tensor& result : results)
    EXPECT_LT(relative_error(result, layers(x.astype(float64))), 1e-5);
}

TEST(Conv, ABlockHasTheSameBitsInBothModes) {
  RandomGenerator random(3);
  const Tensor w = random.normal({32, 32, 3, 3}) / 17;
  const Tensor c = random.uniform({32}) + 0.5;
  const auto block = [&](const Tensor& image) {
    const Tensor x = max_pool(relu(conv(image, w, c)), 2);
    return avg_pool(silu(x + batch_norm(conv(x, w, {.padding = 1}), c, c, c, c)), 2);
  };
  const Tensor image = random.normal({2, 32, 30, 34});
  EXPECT_TRUE(all(block(image) == to_static(block)(image)));
}

TEST(Pool, RoundsAndPads) {
  EXPECT_OP((max_pool(in[0], 2)), ({wave({1, 1, 4, 5})}), float32, {1, 1, 2, 2},
            {1, 1.25, 0.25, 1});
  EXPECT_OP((max_pool(in[0], {2, 3}, {.stride = {3, 2}, .padding = 1, .ceil_mode = true})),
            ({wave({1, 1, 4, 5})}), float32, {1, 1, 2, 3}, {0.5, 1.25, 1.25, 0.25, 1, 1.25});
  EXPECT_OP((max_pool(in[0], 2, {.stride = 1, .dilation = 2})), ({wave({1, 1, 4, 5})}), float32,
            {1, 1, 2, 3}, {0.5, 1.25, 1.25, 1, 1, 1});
  EXPECT_OP((max_pool(in[0], 2, {.padding = 1, .ceil_mode = true})), ({wave({1, 1, 4, 5})}),
            float32, {1, 1, 3, 3}, {-1.25, 0.5, 1.25, -0.25, 1, 1.25, 0.25, 1, 0});
  EXPECT_OP((max_pool(in[0], 2, {.channels = Channels::kLast})), ({wave({1, 2, 2, 4, 2})}), float32,
            {1, 1, 1, 2, 2}, {0.25, 1.25, 1.25, 0.75});
  EXPECT_OP(
      (avg_pool(in[0], 3, {.stride = 2, .padding = 1, .ceil_mode = true, .count_padding = false})),
      ({wave({1, 1, 4, 5})}), float32, {1, 1, 3, 3},
      {-0.125, 0.20833333, 0.3125, -0.29166666, -0.11111111, -0.083333336, -0.25, 0.083333336,
       -0.5},
      1e-6);
  EXPECT_OP(
      (avg_pool(in[0], 3, {.stride = 2, .padding = 1, .ceil_mode = true, .count_padding = true})),
      ({wave({1, 1, 4, 5})}), float32, {1, 1, 3, 3},
      {-0.055555556, 0.1388889, 0.1388889, -0.19444445, -0.11111111, -0.055555556, -0.083333336,
       0.041666668, -0.16666667},
      1e-6);
  EXPECT_OP((avg_pool(in[0], 3, {.stride = 1, .padding = Padding::same()})), ({wave({1, 2, 4})}),
            float32, {1, 2, 4},
            {-0.375, -0.41666666, 0.41666666, 0.375, -0.25, 0.16666667, 0.083333336, 0.5}, 1e-6);
  EXPECT_OP((max_pool(in[0], 2)),
            ({tensor<double>({{{kNan, 1, -kInf, -kInf, 2, kNan}}}).astype(float32)}), float32,
            {1, 1, 3}, {kNan, -kInf, kNan});
  EXPECT_OP((max_pool(in[0], 2, {.padding = 1})), ({tensor<int8_t>({{{-5, -7, -6}}})}), int8,
            {1, 1, 2}, {-5, -6});
}

TEST(Layers, Normalise) {
  EXPECT_OP((batch_norm(in[0], in[1], abs(in[1]), in[1] * 2, in[1] + 1)),
            ({wave({2, 2, 3}), wave({2})}), float32, {2, 2, 3},
            {-0.25, -4.1631036, -1.9270444, 2.5606494, 1.1464502, -0.26774919, -5.2811332,
             -3.045074, -0.8090148, 1.8535498, 0.43935049, -0.97484887},
            1e-5);
  EXPECT_OP((batch_norm(in[0], in[1], abs(in[1]), {}, {}, 0.5, Channels::kLast)),
            ({wave({2, 3}) + 3, wave({3})}), float32, {2, 3},
            {2.267787, 3, 3, 4.1576095, 2.75, 2.75}, 1e-5);
  EXPECT_OP((layer_norm(in[0], in[1], in[1] + 4)), ({wave({2, 2, 3}), wave({2, 3})}), float32,
            {2, 2, 3},
            {4.4913025, 4.8482604, 3.7487576, 7.2400603, 4.349503, 3.847018, 1.0475501, 4.5756645,
             4.0296512, 6.5741277, 4.2121677, 4.2714701},
            1e-5);
  EXPECT_OP((layer_norm(in[0])), ({wave({2, 4})}), float32, {2, 4},
            {-1.3130571, 0.52522284, -0.52522284, 1.3130571, 0.19999743, -1.399982, 1.399982,
             -0.19999741},
            1e-5);
  EXPECT_OP((rms_norm(in[0], in[1])), ({wave({2, 3}), wave({3})}), float32, {2, 3},
            {1.8844321, 0.30150914, 0.30150914, -1.8298, 0.146384, 0.439152}, 1e-5);
  EXPECT_OP((log_softmax(in[0] * 100, 0)), ({wave({2, 3})}), float32, {2, 3},
            {-250, 0, 0, 0, -25, -25}, 1e-5);
}

TEST(Layers, Activate) {
  const Tensor x = tensor<double>({-30, -2, -0.001, 0, 0.5, 4, 100, kNan}).astype(float32);
  EXPECT_OP((leaky_relu(in[0])), ({x}), float32, {8},
            {-0.30000001, -0.02, -1.0000001e-05, 0, 0.5, 4, 100, kNan}, 1e-6);
  EXPECT_OP((relu6(in[0])), ({x}), float32, {8}, {0, 0, 0, 0, 0.5, 4, 6, kNan}, 1e-6);
  EXPECT_OP((elu(in[0])), ({x}), float32, {8},
            {-1, -0.86466473, -0.00099950016, 0, 0.5, 4, 100, kNan}, 1e-6);
  EXPECT_OP((selu(in[0])), ({x}), float32, {8},
            {-1.7580993, -1.5201665, -0.0017572207, 0, 0.52535051, 4.2028041, 105.0701, kNan},
            1e-6);
  EXPECT_OP((silu(in[0])), ({x}), float32, {8},
            {-2.807287e-12, -0.23840584, -0.00049975002, 0, 0.31122968, 3.928055, 100, kNan}, 1e-6);
  EXPECT_OP((mish(in[0])), ({x}), float32, {8},
            {-2.807287e-12, -0.25250149, -0.00059968, 0, 0.37524521, 3.9974129, 100, kNan}, 1e-6);
  EXPECT_OP((gelu_tanh(in[0])), ({x}), float32, {8},
            {0, -0.045402307, -0.00049960107, 0, 0.345714, 3.9999297, 100, kNan}, 1e-6);
  EXPECT_OP((softplus(in[0])), ({x}), float32, {8},
            {9.3576229e-14, 0.12692802, 0.69264728, 0.69314718, 0.97407699, 4.0181499, 100, kNan},
            1e-6);
  EXPECT_OP((softsign(in[0])), ({x}), float32, {8},
            {-0.96774191, -0.66666669, -0.00099900109, 0, 0.33333334, 0.80000001, 0.99009901, kNan},
            1e-6);
  EXPECT_OP((log_sigmoid(in[0])), ({x[Slice(0, 6)]}), float32, {6},
            {-30, -2.1269281, -0.69364733, -0.69314718, -0.47407699, -0.018149927}, 1e-6);
  EXPECT_OP((hard_sigmoid(in[0])), ({x}), float32, {8},
            {0, 0.16666667, 0.49983335, 0.5, 0.58333331, 1, 1, kNan}, 1e-6);
  EXPECT_OP((hard_swish(in[0])), ({x}), float32, {8},
            {0, -0.33333334, -0.00049983338, 0, 0.29166666, 4, 100, kNan}, 1e-6);
  EXPECT_OP((celu(in[0], 2)), ({x}), float32, {8},
            {-1.9999994, -1.2642411, -0.0009997501, 0, 0.5, 4, 100, kNan}, 1e-6);
  EXPECT_OP((leaky_relu(in[0], in[1])), ({wave({2, 3}), wave({3})}), float32, {2, 3},
            {1.5625, 0.5, 0.25, 1.25, 0.25, 0.375});
}

TEST(Layers, MoveBlocks) {
  EXPECT_OP((depth_to_space(in[0], 2, BlockOrder::kChannelFirst)), ({counting({1, 8, 1, 2})}),
            int64, {1, 2, 2, 4}, {0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15});
  EXPECT_OP((depth_to_space(in[0], 2)), ({counting({1, 8, 1, 2})}), int64, {1, 2, 2, 4},
            {0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15});
  EXPECT_OP((space_to_depth(in[0], 2, BlockOrder::kChannelFirst, Channels::kLast)),
            ({counting({1, 2, 4, 2})}), int64, {1, 1, 2, 8},
            {0, 2, 8, 10, 1, 3, 9, 11, 4, 6, 12, 14, 5, 7, 13, 15});
  EXPECT_OP_ERROR(
      (depth_to_space(in[0], 2)), ({wave({1, 6, 1, 1})}),
      "depth_to_space(float32[1,6,1,1]): axis 1 has extent 6, which is not a multiple of 4");
}

TEST(Layers, Attend) {
  const Tensor q = wave({4, 2, 3});
  const Tensor k = wave({2, 3, 3}) + 0.25;
  const Tensor v = wave({2, 3, 1}) + 2;
  EXPECT_OP((attention(in[0], in[1], in[2])), ({q, k, v}), float32, {4, 2, 1},
            {1.0701146, 1.9316628, 1.8840994, 1.8332062, 1.914762, 1.9194583, 1.9308798, 1.9500166},
            1e-6);
  EXPECT_OP((attention(in[0], in[1], in[2], {.causal = true, .scale = 2})), ({q, k, v}), float32,
            {4, 2, 1},
            {0.75337178, 2.0914712, 2.4928775, 1.90212, 2.2519267, 1.8164058, 2.2640636, 1.650949},
            1e-6);
  EXPECT_OP(
      (attention(in[0], in[1], in[2], in[3])), ({q, k, v, wave({2, 3})}), float32, {4, 2, 1},
      {1.5834074, 1.8938272, 2.1935749, 1.7063017, 2.0414693, 2.3814349, 2.0192988, 2.5066559},
      1e-6);
  EXPECT_OP((attention(in[0], in[1], in[2], in[3])), ({q, k, v, counting({2, 3}) > 3}), float32,
            {4, 2, 1}, {0, 2.0270369, 0, 1.9729632, 0, 1.7680345, 0, 1.7139782}, 1e-6);
  EXPECT_OP_ERROR((attention(in[0], in[1], in[1])), ({wave({3, 2, 3}), k}),
                  "attention(float32[3,2,3], float32[2,3,3], float32[2,3,3]): the heads of q must "
                  "be a multiple of those of k");
}

}  // namespace
}  // namespace dy2st::tensor_test
