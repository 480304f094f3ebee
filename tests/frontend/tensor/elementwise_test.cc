// The elementwise functions, and the narrow dtypes. The expected values are NumPy's, and for
// bfloat16 PyTorch's.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <sstream>
#include <vector>

#include "tests/frontend/tensor/op_test_util.h"

namespace dy2st::tensor_test {
namespace {

TEST(Elementwise, FunctionsOfOneFloat) {
  const Tensor x =
      tensor<double>({-2.5, -1, -1e-05, 0, 0.5, 1, 1.5, 89.2, 1e+30, -kInf, kNan}).astype(float32);
  EXPECT_OP((expm1(in[0])), ({x}), float32, {11},
            {-0.91791499, -0.63212055, -9.9999497e-06, 0, 0.64872128, 1.7182819, 3.481689, kInf,
             kInf, -1, kNan},
            5e-7);
  EXPECT_OP((log2(in[0])), ({x}), float32, {11},
            {kNan, kNan, kNan, -kInf, -1, 0, 0.58496249, 6.478972, 99.657845, kNan, kNan}, 5e-7);
  EXPECT_OP((log10(in[0])), ({x}), float32, {11},
            {kNan, kNan, kNan, -kInf, -0.30103001, 0, 0.17609125, 1.9503648, 30, kNan, kNan}, 5e-7);
  EXPECT_OP((tan(in[0])), ({x}), float32, {11},
            {0.74702227, -1.5574077, -9.9999997e-06, 0, 0.5463025, 1.5574077, 14.10142, 2.8689253,
             1.2935861, kNan, kNan},
            5e-7);
  EXPECT_OP(
      (asin(in[0])), ({x}), float32, {11},
      {kNan, -1.5707964, -9.9999997e-06, 0, 0.52359879, 1.5707964, kNan, kNan, kNan, kNan, kNan},
      5e-7);
  EXPECT_OP((acos(in[0])), ({x}), float32, {11},
            {kNan, 3.1415927, 1.5708064, 1.5707964, 1.0471976, 0, kNan, kNan, kNan, kNan, kNan},
            5e-7);
  EXPECT_OP((atan(in[0])), ({x}), float32, {11},
            {-1.19029, -0.78539819, -9.9999997e-06, 0, 0.4636476, 0.78539819, 0.98279375, 1.559586,
             1.5707964, -1.5707964, kNan},
            5e-7);
  EXPECT_OP((sinh(in[0])), ({x}), float32, {11},
            {-6.0502043, -1.1752012, -9.9999997e-06, 0, 0.52109528, 1.1752012, 2.1292794,
             2.7418043e+38, kInf, -kInf, kNan},
            5e-7);
  EXPECT_OP((cosh(in[0])), ({x}), float32, {11},
            {6.1322894, 1.5430807, 1, 1, 1.1276259, 1.5430807, 2.3524096, 2.7418043e+38, kInf, kInf,
             kNan},
            5e-7);
  EXPECT_OP((asinh(in[0])), ({x}), float32, {11},
            {-1.6472311, -0.88137358, -9.9999997e-06, 0, 0.48121181, 0.88137358, 1.1947632,
             5.1840596, 69.770699, -kInf, kNan},
            5e-7);
  EXPECT_OP((acosh(in[0])), ({x}), float32, {11},
            {kNan, kNan, kNan, kNan, kNan, 0, 0.96242362, 5.1839967, 69.770699, kNan, kNan}, 5e-7);
  EXPECT_OP((atanh(in[0])), ({x}), float32, {11},
            {kNan, -kInf, -9.9999997e-06, 0, 0.54930615, kInf, kNan, kNan, kNan, kNan, kNan}, 5e-7);
  EXPECT_OP((reciprocal(in[0])), ({x}), float32, {11},
            {-0.40000001, -1, -100000, kInf, 2, 1, 0.66666669, 0.011210763, 1e-30, 0, kNan}, 5e-7);
  EXPECT_OP((trunc(in[0])), ({x}), float32, {11}, {-2, -1, 0, 0, 0, 1, 1, 89, 1e+30, -kInf, kNan},
            1e-7);
  EXPECT_OP((round(in[0])), ({x}), float32, {11}, {-2, -1, 0, 0, 0, 1, 2, 89, 1e+30, -kInf, kNan},
            1e-7);
  EXPECT_OP((sign(in[0])), ({x}), float32, {11}, {-1, -1, -1, 0, 1, 1, 1, 1, 1, -1, kNan});
  EXPECT_OP((signbit(in[0])), ({x}), bool_, {11}, {1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 0});
  EXPECT_OP((isinf(in[0])), ({x}), bool_, {11}, {0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0});
  const Tensor wide = tensor<double>({-1e+300, -710.2, -1e-09, 1.0000001, 3, 1e+200});
  EXPECT_OP((sinh(in[0])), ({wide}), float64, {6},
            {-kInf, -1.3643036845527107e+308, -1.0000000000000001e-09, 1.175201347951871,
             10.017874927409903, kInf},
            1e-15);
  EXPECT_OP((cosh(in[0])), ({wide}), float64, {6},
            {kInf, 1.3643036845527107e+308, 1, 1.5430807523353709, 10.067661995777765, kInf},
            1e-15);
  EXPECT_OP((asinh(in[0])), ({wide}), float64, {6},
            {-691.46867507877357, -7.2586942967226298, -1.0000000000000001e-09, 0.88137365773021947,
             1.8184464592320668, 461.21016577936911},
            1e-15);
  EXPECT_OP((acosh(in[0])), ({wide}), float64, {6},
            {kNan, kNan, kNan, 0.0004472135919037347, 1.7627471740390861, 461.21016577936911},
            1e-15);
  EXPECT_OP((asinh(in[0])), ({tensor({0, 2})}), float64, {2}, {0, 1.4436354751788103}, 1e-15);
  EXPECT_OP((round(in[0])), ({tensor({-3, 2})}), int32, {2}, {-3, 2});
  EXPECT_OP((signbit(in[0])), ({tensor({-0.0, 0.0, -kNan})}), bool_, {3}, {1, 0, 0});
}

TEST(Elementwise, FunctionsOfTwoFloats) {
  const Tensor a = tensor<double>({-7, 7, 0, 1e+30, -kInf, kInf, kNan, 3}).astype(float32);
  const Tensor b = tensor<double>({2, -0.0, -1, 3e-20, -kInf, kInf, 1, 1e+30}).astype(float32);
  EXPECT_OP((atan2(in[0], in[1])), ({a, b}), float32, {8},
            {-1.2924967, 1.5707964, 3.1415927, 1.5707964, -2.3561945, 0.78539819, kNan, 3e-30},
            3e-7);
  EXPECT_OP((hypot(in[0], in[1])), ({a, b}), float32, {8},
            {7.2801099, 7, 1, 1e+30, kInf, kInf, kNan, 1e+30}, 3e-7);
  EXPECT_OP((copysign(in[0], in[1])), ({a, b}), float32, {8},
            {7, -7, 0, 1e+30, -kInf, kInf, kNan, 3}, 3e-7);
  EXPECT_OP((fmod(in[0], in[1])), ({a, b}), float32, {8},
            {-1, kNan, 0, 2.7853175e-20, kNan, kNan, kNan, 3}, 3e-7);
  EXPECT_OP((logaddexp(in[0], in[1])), ({a, b}), float32, {8},
            {2.0001235, 7.0009112, 0.31326169, 1e+30, -kInf, kInf, kNan, 1e+30}, 3e-7);
  EXPECT_OP((nextafter(in[0], 0)), ({tensor({1.0F, -2.0F})}), float32, {2},
            {0.99999994039535522, -1.9999998807907104});
  EXPECT_OP((hypot(in[0], in[1])), ({tensor({{3}, {5}}), tensor({4, 12})}), float64, {2, 2},
            {5, 12.369316876852981, 6.4031242374328485, 13}, 1e-15);
  EXPECT_OP_ERROR((nextafter(in[0], 0)), ({ones({2}, float16)}),
                  "nextafter(float16[2], int32 number): it takes no 16-bit floats; use astype");
  EXPECT_OP_ERROR((atan2(in[0], in[1])), ({ones({2}), ones({3})}),
                  "atan2(float32[2], float32[3]): the shapes [2] and [3] do not broadcast");
}

TEST(Elementwise, IntegersAndBools) {
  const Tensor x = tensor({-7, 7, -128, 100, 1});
  const Tensor counts = tensor({1, 0, 7, 8, 40});
  EXPECT_OP((in[0] << in[1]), ({x.astype(int8), counts.astype(int8)}), int8, {5},
            {-14, 7, 0, 0, 0});
  EXPECT_OP((in[0] >> in[1]), ({x.astype(int8), counts.astype(int8)}), int8, {5},
            {-4, 7, -1, 0, 0});
  EXPECT_OP((in[0] << in[1]), ({x.astype(uint8), counts.astype(uint8)}), uint8, {5},
            {242, 7, 0, 0, 0});
  EXPECT_OP((in[0] >> in[1]), ({x.astype(uint8), counts.astype(uint8)}), uint8, {5},
            {124, 7, 1, 0, 0});
  EXPECT_OP((in[0] << in[1]), ({x.astype(int32), counts.astype(int32)}), int32, {5},
            {-14, 7, -16384, 25600, 0});
  EXPECT_OP((in[0] >> in[1]), ({x.astype(int32), counts.astype(int32)}), int32, {5},
            {-4, 7, -1, 0, 0});
  EXPECT_OP((in[0] << in[1]), ({x.astype(int64), counts.astype(int64)}), int64, {5},
            {-14, 7, -16384, 25600, 1099511627776.0});
  EXPECT_OP((in[0] >> in[1]), ({x.astype(int64), counts.astype(int64)}), int64, {5},
            {-4, 7, -1, 0, 0});
  EXPECT_OP((in[0] >> -1), ({x}), int32, {5}, {-1, 0, -1, 0, 0});
  EXPECT_OP((in[0] << 2), ({x}), int32, {5}, {-28, 28, -512, 400, 4});
  EXPECT_OP((fmod(in[0], 3)), ({x}), int32, {5}, {-1, 1, -2, 1, 1});
  EXPECT_OP((logical_and(in[0], in[1])), ({x < 0, counts}), bool_, {5}, {1, 0, 1, 0, 0});
  EXPECT_OP((logical_or(in[0], in[1])), ({x < 0, counts}), bool_, {5}, {1, 0, 1, 1, 1});
  EXPECT_OP((logical_xor(in[0], in[1])), ({x < 0, counts}), bool_, {5}, {0, 0, 0, 1, 1});
  EXPECT_OP((1 << in[0]), ({tensor({0, 3})}), int32, {2}, {1, 8});
  EXPECT_TENSOR(round(hypot(ragged<int>({{6, 10}, {}}) >> 1, 4)).flat_values(), float64, {2},
                {5, 6});
  EXPECT_OP_ERROR((fmod(in[0], in[1])), ({x, counts}),
                  "fmod(int32[5], int32[5]): integer division by zero");
  EXPECT_OP_ERROR((in[0] << 1), ({ones({2})}),
                  "operator<<(float32[2], int32 number): the operands must be integers");
}

TEST(Elementwise, TheOperatorsNamesHideNothing) {
  const Tensor x = tensor({-7, 7});
  EXPECT_TENSOR(stack({add(x, 2), subtract(2, x), multiply(x, x), remainder(x, 4), negative(x),
                       positive(x), bitwise_and(x, 3), bitwise_or(x, 2), bitwise_xor(x, 1),
                       bitwise_invert(x), bitwise_left_shift(x, 1), bitwise_right_shift(x, 1)}),
                int32, {12, 2}, {-5, 9, 9,  -5, 49, 49, 1, 3,  7,   -7, -7, 7,
                                 1,  3, -5, 7,  -8, 6,  6, -8, -14, 14, -4, 3});
  EXPECT_TENSOR(stack({equal(x, 7), not_equal(x, 7), less(x, 7), less_equal(x, 7), greater(x, -7),
                       greater_equal(x, -7)}),
                bool_, {6, 2}, {0, 1, 1, 0, 1, 0, 1, 1, 0, 1, 1, 1});
  EXPECT_TENSOR(divide(x, 2), float64, {2}, {-3.5, 3.5});
  using namespace std;
  EXPECT_TRUE(greater<int>()(2, 1));
}

TEST(Elementwise, TilesChangeNoBit) {
  RandomGenerator random(1);
  const Tensor x = random.normal({3, 5, 67, 71});
  const Tensor turned = permute_dims(x, {0, 3, 1, 2});
  for (const Tensor& values : {x, turned, x.astype(float16), (x * 9).astype(int8)}) {
    const auto composed = [](const Tensor& v) {
      return logaddexp(gelu(v), asinh(v)) + nn::log_softmax(v, -1);
    };
    EXPECT_TRUE(all(composed(values) == to_static(composed)(values))) << values.dtype();
  }
}

TEST(NarrowDTypes, BytesWrap) {
  const Tensor a = tensor({-128, -7, 0, 100, 127});
  const Tensor b = tensor({-1, 2, 5, 100, 3});
  EXPECT_OP(
      (stack({in[0] + in[1], in[0] - in[1], in[0] * in[1], floor_divide(in[0], in[1]),
              in[0] % in[1], maximum(in[0], in[1]), abs(in[0]), -in[0], ~in[0], sign(in[0])})),
      ({a.astype(int8), b.astype(int8)}), int8, {10, 5},
      {127, -5,   5,  -56, -126, -127, -9,  -5, 0,  124,  -128, -14, 0,   16,   125, -128, -4,
       0,   1,    42, 0,   1,    0,    0,   1,  -1, 2,    5,    100, 127, -128, 7,   0,    100,
       127, -128, 7,  0,   -100, -127, 127, 6,  -1, -101, -128, -1,  -1,  0,    1,   1});
  EXPECT_OP((in[0] < in[1]), ({a.astype(int8), b.astype(int8)}), bool_, {5}, {1, 1, 1, 0, 0});
  EXPECT_OP((sum(in[0])), ({a.astype(int8), b.astype(int8)}), int64, {}, {92});
  EXPECT_OP((max(in[0])), ({a.astype(int8), b.astype(int8)}), int8, {}, {127});
  EXPECT_OP((matmul(in[0], in[1])), ({a.astype(int8), b.astype(int8)}), int8, {}, {-1});
  EXPECT_OP((argsort(in[0])), ({a.astype(int8), b.astype(int8)}), int64, {5}, {0, 1, 2, 3, 4});
  EXPECT_OP(
      (stack({in[0] + in[1], in[0] - in[1], in[0] * in[1], floor_divide(in[0], in[1]),
              in[0] % in[1], maximum(in[0], in[1]), abs(in[0]), -in[0], ~in[0], sign(in[0])})),
      ({a.astype(uint8), b.astype(uint8)}), uint8, {10, 5},
      {127, 251, 5,  200, 130, 129, 247, 251, 0,   124, 128, 242, 0,   16,  125, 0, 124,
       0,   1,   42, 128, 1,   0,   0,   1,   255, 249, 5,   100, 127, 128, 249, 0, 100,
       127, 128, 7,  0,   156, 129, 127, 6,   255, 155, 128, 1,   1,   0,   1,   1});
  EXPECT_OP((in[0] < in[1]), ({a.astype(uint8), b.astype(uint8)}), bool_, {5}, {1, 0, 1, 0, 0});
  EXPECT_OP((sum(in[0])), ({a.astype(uint8), b.astype(uint8)}), int64, {}, {604});
  EXPECT_OP((max(in[0])), ({a.astype(uint8), b.astype(uint8)}), uint8, {}, {249});
  EXPECT_OP((matmul(in[0], in[1])), ({a.astype(uint8), b.astype(uint8)}), uint8, {}, {255});
  EXPECT_OP((argsort(in[0])), ({a.astype(uint8), b.astype(uint8)}), int64, {5}, {2, 3, 4, 0, 1});
  const Tensor bytes = tensor<uint8_t>({0, 200});
  EXPECT_OP((in[0] < 300), ({bytes}), bool_, {2}, {1, 1});
  EXPECT_OP((in[0] + in[1]), ({bytes, tensor<int8_t>({-1, 100})}), int32, {2}, {-1, 300});
  EXPECT_OP((in[0].astype(int8).astype(int32)), ({bytes}), int32, {2}, {0, -56});
  EXPECT_OP((in[0][in[1]]), ({arange(201), bytes}), int64, {2}, {0, 200});
  EXPECT_OP_ERROR((in[0] + -1), ({bytes}),
                  "operator+(uint8[2], int32 number): the number -1 does not fit uint8");
}

TEST(NarrowDTypes, HalvesRoundAfterEachOp) {
  const Tensor x = tensor<double>({0.1, -2049, 65519, 65520, 6e-08, 2.9e-08, 3.4e+38, -kInf, kNan})
                       .astype(float32);
  const Tensor small = tensor<float>({0.1F, 3, 300});
  EXPECT_OP((in[0].astype(float16)), ({x}), float16, {9},
            {0.0999755859375, -2048, 65504, kInf, 5.9604644775390625e-08, 0, kInf, -kInf, kNan});
  EXPECT_OP(((in[0] * in[0]) + in[0]), ({small.astype(float16)}), float16, {3},
            {0.1099853515625, 12, kInf});
  EXPECT_OP((sigmoid(in[0])), ({small.astype(float16)}), float16, {3},
            {0.52490234375, 0.95263671875, 1});
  EXPECT_OP((sum(in[0])), ({ones({3001}, float16)}), float16, {}, {3000});
  EXPECT_OP((in[0].astype(bfloat16)), ({x}), bfloat16, {9},
            {0.10009765625, -2048, 65536, 65536, 6.0070306062698364e-08, 2.8987415134906769e-08,
             kInf, -kInf, kNan});
  EXPECT_OP(((in[0] * in[0]) + in[0]), ({small.astype(bfloat16)}), bfloat16, {3},
            {0.1103515625, 12, 90624});
  EXPECT_OP((sigmoid(in[0])), ({small.astype(bfloat16)}), bfloat16, {3}, {0.5234375, 0.953125, 1});
  EXPECT_OP((sum(in[0])), ({ones({3001}, bfloat16)}), bfloat16, {}, {3008});
  EXPECT_OP((in[0] / 100000), ({full({1}, 1000, float16)}), float16, {1}, {0.01000213623046875});
  EXPECT_OP((in[0] == 0.1), ({full({1}, 0.1, float16)}), bool_, {1}, {1});
  const RaggedTensor large = ragged<float>({{40000, 40000}, {1}}).astype(float16);
  EXPECT_TENSOR(mean(large, 1).to_tensor(), float16, {2}, {40000, 1});
  EXPECT_TENSOR(mean(large).to_tensor(), float16, {}, {26672});
  EXPECT_EQ((ones({1}, float16) + ones({1}, bfloat16)).dtype(), float32);
  EXPECT_EQ((ones({1}, float16) + ones({1}, int64)).dtype(), float16);
  EXPECT_OP((in[0] + Operand(staged::element_of(in[0][1], "item()"))),
            ({small.astype(float16)[Slice(1)]}), float16, {2}, {303, 600});
}

TEST(NarrowDTypes, EveryHalfSurvivesWideningAndTiesGoToEven) {
  for (const DType dtype : {float16, bfloat16}) {
    const int fraction = dtype == float16 ? 10 : 7;
    const int bias = dtype == float16 ? 15 : 127;
    std::vector<uint16_t> bits((2 * bias + 1) << fraction);  // Up to infinity.
    std::vector<double> values;
    std::vector<double> ties;
    std::vector<double> rounded;
    for (int i = 0; i < std::ssize(bits); ++i) {
      bits[i] = static_cast<uint16_t>(i);
      const int exponent = std::max(i >> fraction, 1);
      values.push_back(std::ldexp(i - ((exponent - 1) << fraction), exponent - bias - fraction));
      if (i == 0) continue;
      ties.push_back((values[i - 1] + values[i]) / 2);
      rounded.push_back(values[i - (i % 2)]);
    }
    const Tensor halves = from_memory(bits.data(), {bits.size()}, dtype);
    EXPECT_OP((-(-in[0]).astype(float64)), ({halves}), float64, {bits.size()}, values);
    EXPECT_OP((in[0].astype(dtype)), ({tensor<float>(ties)}), dtype, {ties.size()}, rounded);
  }
}

TEST(NarrowDTypes, ReachTheHost) {
  std::ostringstream out;
  out << tensor({0.1, 2.5, 33.3}).astype(float16) << scalar(0.1, bfloat16)
      << tensor<int8_t>({-5, 65});
  EXPECT_EQ(out.str(), "[ 0.1  2.5 33.3]0.1[-5 65]");
  const Tensor bytes = tensor<uint8_t>({7, 255});
  EXPECT_EQ(bytes.data<uint8_t>()[1], 255);
  const std::string path = testing::TempDir() + "narrow.npy";
  for (const DType dtype : {uint8, int8, float16}) {
    save_npy(path, arange(3).astype(dtype));
    EXPECT_TENSOR(load_npy(path), dtype, {3}, {0, 1, 2});
  }
  EXPECT_ERROR(save_npy(path, ones({1}, bfloat16)),
               "save_npy(\"" + path + "\"): the format has no bfloat16; use astype(float32)");
  EXPECT_TENSOR(load_npy(path), float16, {3}, {0, 1, 2});
  EXPECT_TENSOR(max(ragged<int8_t>({{1, 2}, {}}), 1).to_tensor(), int8, {2}, {2, -128});
  RandomGenerator random(0);
  EXPECT_TRUE(max(random.uniform({10000}, bfloat16)) < 1);
}

}  // namespace
}  // namespace dy2st::tensor_test
