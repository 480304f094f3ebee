// Elementwise ops and reductions. Expected values are NumPy's and SciPy's.
#include <cstdint>

#include "tests/frontend/tensor/tensor_test_util.h"

namespace dy2st::tensor_test {
namespace {

constexpr double kFloat32Rtol = 3e-7;
constexpr double kFloat64Rtol = 1e-15;

TEST(Promotion, TensorsPromoteWhateverTheirRank) {
  EXPECT_EQ((ones({2}, bool_) + ones({2}, int32)).dtype(), int32);
  EXPECT_EQ((ones({2}, int32) + ones({}, int64)).dtype(), int64);
  EXPECT_EQ((ones({2}, int64) + ones({2})).dtype(), float32);
  EXPECT_EQ((ones({2}) + scalar(1.0)).dtype(), float64);
}

TEST(Promotion, NumbersNeverWidenTheirOwnKind) {
  EXPECT_EQ((ones({2}) * 0.5).dtype(), float32);
  EXPECT_EQ((int64_t{2} * ones({2}, int32)).dtype(), int32);
  EXPECT_EQ((arange(2) * 0.5).dtype(), float64);
  EXPECT_EQ((arange(2) * 0.5F).dtype(), float32);
  EXPECT_EQ((ones({2}, bool_) + 1).dtype(), int32);
  EXPECT_EQ(where(ones({2}), 1, 2.5F).dtype(), float32);
}

TEST(Promotion, WideNumberIsComparedExactlyAndOtherwiseRefused) {
  const Tensor x = tensor({0, -1});
  EXPECT_TENSOR(x == (int64_t{1} << 32), bool_, {2}, {0, 0});
  EXPECT_TENSOR(4000000000U > x, bool_, {2}, {1, 1});
  EXPECT_TENSOR(x / (int64_t{1} << 32), float64, {2}, {0, -0x1p-32});
  EXPECT_ERROR(x + (int64_t{1} << 32),
               "operator+(int32[2], int64 number): the number 4294967296 does not fit int32");
}

TEST(Elementwise, Broadcasts) {
  EXPECT_TENSOR(counting({2, 1}) * 10 - arange(3), int64, {2, 3}, {0, -1, -2, 10, 9, 8});
  EXPECT_TENSOR(ones({1}) + ones({2, 0}), float32, {2, 0}, {});
  EXPECT_TENSOR(where(tensor({{1}, {0}}), arange(2), -1), int64, {2, 2}, {0, 1, -1, -1});
  EXPECT_ERROR(ones({2}) >= ones({3}),
               "operator>=(float32[2], float32[3]): the shapes [3] and [2] do not broadcast");
}

TEST(Elementwise, Compares) {
  const Tensor x = tensor({1.0, 2.0, 3.0, kNan});
  EXPECT_TENSOR(stack({x < 2, x <= 2, x > 2, x >= 2, x == 2, x != 2}), bool_, {6, 4},
                {1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 1, 0, 1, 1});
}

TEST(Elementwise, DivisionRoundsTowardMinusInfinity) {
  const Tensor x = tensor({-7, 7});
  EXPECT_TENSOR(x / 2, float64, {2}, {-3.5, 3.5});
  EXPECT_TENSOR(floor_divide(x, 2), int32, {2}, {-4, 3});
  EXPECT_TENSOR(x % -2, int32, {2}, {-1, -1});
  EXPECT_TENSOR(x % 2.5, float64, {2}, {0.5, 2});
  EXPECT_TENSOR(x / 0, float64, {2}, {-kInf, kInf});
  EXPECT_TENSOR(pow(x, 3), int32, {2}, {-343, 343});
  EXPECT_TENSOR(pow(2.0, x), float64, {2}, {0.0078125, 128});
}

TEST(Elementwise, IntegersRefuseZeroDivisorsAndNegativePowers) {
  const Tensor x = arange(2);
  EXPECT_ERROR(x % 0, "operator%(int64[2], int32 number): integer division by zero");
  EXPECT_ERROR(floor_divide(1, x),
               "floor_divide(int32 number, int64[2]): integer division by zero");
  EXPECT_ERROR(pow(x, -1), "pow(int64[2], int32 number): an integer cannot have a negative power");
  EXPECT_ERROR(pow(x, -x), "pow(int64[2], int64[2]): an integer cannot have a negative power");
  EXPECT_TENSOR(arange(0) % 0, int64, {0}, {});
}

TEST(Elementwise, BoolsAndBits) {
  const Tensor a = tensor({true, true, false});
  const Tensor b = tensor({true, false, false});
  EXPECT_TENSOR(stack({a + b, a * b, a ^ b, ~a}), bool_, {4, 3},
                {1, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1});
  EXPECT_TENSOR(stack({scalar(6) & 3, scalar(6) | 3, ~scalar(6)}), int32, {3}, {2, 7, -7});
  EXPECT_TENSOR(logical_not(tensor({0.0, 0.5})), bool_, {2}, {1, 0});
  EXPECT_ERROR(a - b, "operator-(bool[3], bool[3]): bools cannot be subtracted; use ^ or astype");
  EXPECT_ERROR(-a, "operator-(bool[3]): bools cannot be negated; use ~ or astype");
  EXPECT_ERROR(sign(a), "sign(bool[3]): bools have no sign; use astype");
  EXPECT_ERROR(a & 1.0,
               "operator&(bool[3], float64 number): the operands must be bools or integers");
  EXPECT_ERROR(~ones({1}), "operator~(float32[1]): the operand must hold bools or integers");
}

TEST(Compound, KeepsDtypeAndShape) {
  Tensor x = tensor({5, 6});
  x += tensor<int64_t>({1L << 32});
  x *= x;
  x -= tensor({true, false});
  x %= 10;
  x |= 1;
  x &= 6;
  EXPECT_TENSOR((x ^= 1) <= 5, bool_, {2}, {1, 0});
  EXPECT_ERROR(
      x += 0.5,
      "operator+=(int32[2], float64 number): the float64 result cannot be stored as int32");
  EXPECT_ERROR(x /= 2,
               "operator/=(int32[2], int32 number): the float64 result cannot be stored as int32");
  EXPECT_ERROR(x *= ones({1, 2}, int32),
               "operator*=(int32[2], int32[1,2]): the shape [1,2] does not broadcast to [2]");
  EXPECT_ERROR(x %= tensor({1, 0}), "operator%=(int32[2], int32[2]): integer division by zero");
  EXPECT_TENSOR(x, int32, {2}, {5, 7});
}

TEST(Compound, RoundsOnceFromTheWiderDtype) {
  Tensor x = full({1}, 16777216);
  x += tensor({1.00000001});
  EXPECT_TENSOR(x, float32, {1}, {16777218});
}

TEST(Elementwise, ExactFunctions) {
  const Tensor x = tensor({-1.5, 0.0, 2.25, kNan, -kInf});
  EXPECT_TENSOR(abs(x), float64, {5}, {1.5, 0, 2.25, kNan, kInf});
  EXPECT_TENSOR(square(x), float64, {5}, {2.25, 0, 5.0625, kNan, kInf});
  EXPECT_TENSOR(sign(x), float64, {5}, {-1, 0, 1, kNan, -1});
  EXPECT_TENSOR(floor(x), float64, {5}, {-2, 0, 2, kNan, -kInf});
  EXPECT_TENSOR(ceil(x), float64, {5}, {-1, 0, 3, kNan, -kInf});
  EXPECT_TENSOR(relu(x), float64, {5}, {0, 0, 2.25, kNan, 0});
  EXPECT_TENSOR(minimum(1, x), float64, {5}, {-1.5, 0, 1, kNan, -kInf});
  EXPECT_TENSOR(clip(x, -1, 1), float64, {5}, {-1, 0, 1, kNan, -1});
  EXPECT_TENSOR(isnan(x), bool_, {5}, {0, 0, 0, 1, 0});
  EXPECT_TENSOR(isfinite(x), bool_, {5}, {1, 1, 1, 0, 0});
  EXPECT_TENSOR(isfinite(floor(arange(1))), bool_, {1}, {1});
  EXPECT_TENSOR(clip(arange(3), 1, 1.5), float64, {3}, {1, 1, 1.5});
}

TEST(Elementwise, FloatFunctionsOfIntegersGiveFloat64) {
  const Tensor x = scalar(2);
  EXPECT_TENSOR(stack({sqrt(x), exp(x), log(x), log1p(x), sin(x), cos(x), tanh(x), erf(x),
                       sigmoid(x), gelu(x)}),
                float64, {10},
                {1.4142135623730951, 7.38905609893065, 0.6931471805599453, 1.0986122886681098,
                 0.9092974268256817, -0.4161468365471424, 0.9640275800758169, 0.9953222650189527,
                 0.8807970779778823, 1.9544997361036416},
                kFloat64Rtol);
}

TEST(Elementwise, SigmoidSaturates) {
  EXPECT_TENSOR(sigmoid(tensor<double>({-kInf, -1000, -50, 1000, kInf}).astype(float32)), float32,
                {5}, {0, 0, 1.9287498479639178e-22, 1, 1}, kFloat32Rtol);
}

TEST(Reductions, OverAllElementsOrOneAxis) {
  const Tensor x = tensor({{3, 1, 3}, {0, 5, 0}});
  EXPECT_TENSOR(sum(x), int64, {}, {12});
  EXPECT_TENSOR(sum(x > 0, -1, true), int64, {2, 1}, {3, 1});
  EXPECT_TENSOR(mean(x, 0), float64, {3}, {1.5, 3, 1.5});
  EXPECT_TENSOR(mean(x.astype(float32)), float32, {}, {2});
  EXPECT_TENSOR(stack({max(x, 1), min(x, 1)}), int32, {2, 2}, {3, 5, 1, 0});
  EXPECT_TENSOR(stack({argmax(x, 1), argmin(x, 1)}), int64, {2, 2}, {0, 1, 1, 0});
  EXPECT_TENSOR(stack({any(x, 1), all(x, 1)}), bool_, {2, 2}, {1, 1, 1, 0});
  EXPECT_TENSOR(stack({argmax(x), argmin(x), argmax(scalar(5))}), int64, {3}, {4, 3, 0});
  EXPECT_TENSOR(sum(full({2}, INT32_MAX, int32)), int64, {}, {4294967294});
  EXPECT_ERROR(sum(x, -3), "sum(int32[2,3]): axis -3 is out of range for rank 2");
}

TEST(Reductions, NanWins) {
  const Tensor x = tensor({1.0, kNan, 3.0, kNan});
  EXPECT_TENSOR(stack({max(x), min(x), logsumexp(x)}), float64, {3}, {kNan, kNan, kNan});
  EXPECT_TENSOR(stack({argmax(x), argmin(x)}), int64, {2}, {1, 1});
}

TEST(Reductions, OverNothing) {
  const Tensor x = zeros({2, 0});
  EXPECT_TENSOR(stack({sum(x), mean(x), logsumexp(x)}), float32, {3}, {0, kNan, -kInf});
  EXPECT_TENSOR(stack({any(x), all(x)}), bool_, {2}, {0, 1});
  EXPECT_TENSOR(max(x, 0), float32, {0}, {});
  EXPECT_TENSOR(softmax(x, 1), float32, {2, 0}, {});
  EXPECT_ERROR(max(x), "max(float32[2,0]): there are no elements to choose from");
  EXPECT_ERROR(argmin(x, 1), "argmin(float32[2,0]): there are no elements to choose from");
}

TEST(Reductions, LogsumexpAndSoftmaxDoNotOverflow) {
  const Tensor x =
      tensor<double>({{1000, 1001}, {-kInf, -1000}, {-kInf, -kInf}, {kInf, 1}}).astype(float32);
  EXPECT_TENSOR(logsumexp(x, 1), float32, {4}, {1001.3132616875182, -1000, -kInf, kInf},
                kFloat32Rtol);
  EXPECT_TENSOR(softmax(x[Slice(0, 2)], -1), float32, {2, 2},
                {0.2689414213699951, 0.7310585786300049, 0, 1}, kFloat32Rtol);
}

}  // namespace
}  // namespace dy2st::tensor_test
