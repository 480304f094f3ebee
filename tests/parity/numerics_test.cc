// Edge arithmetic on which compiled and eager results commonly part.
#include <limits>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr int32_t kMax = std::numeric_limits<int32_t>::max();

Tensor ones_with(int64_t at, float value) {
  Tensor x = ones({37});
  x.at(at) = value;
  return x;
}

TEST(Numerics, Int32Wraps) {
  const auto fn = [](Tensor x) { return Tensors{(x + x).astype(int64), x + 1 > x}; };
  expect_one_graph(fn, {tensor<int32_t>({kMax, 5})}, {"[2] -2 10 [2] 0 1"});
}

TEST(Numerics, FloorDivisionSigns) {
  const auto fn = [](Tensor x) {
    return Tensors{floor_divide(x, 2), x % 2, floor_divide(x, -2), x % -2, x / 2};
  };
  expect_one_graph(fn, {tensor<int64_t>({-7, 7, 0, -8})},
                   {"[4] -4 3 0 -4 [4] 1 1 0 0 [4] 3 -4 0 4 [4] -1 -1 0 0 [4] -3.5 3.5 0 -4"});
}

TEST(Numerics, LowestOverMinusOne) {
  const auto fn = [](Tensor d) {
    return Tensors{floor_divide(full({33}, -kMax - 1, int32), d)[32], (scalar(-kMax - 1) % d)};
  };
  expect_one_graph(fn, {scalar(-1), scalar(2)},
                   {"[] -2.14748365e+09 [] 0", "[] -1.07374182e+09 [] 0"});
}

TEST(Numerics, IntegerDivisionByZero) {
  const auto fn = [](Tensor d) { return floor_divide(i64(6), d); };
  expect_throws_alike(fn, tensor<int64_t>({1, 2}), tensor<int64_t>({1, 0}), {"[2] 6 3"});
}

TEST(Numerics, NanInReductions) {
  const auto fn = [](Tensor x) {
    return Tensors{max(x), min(x), argmax(x), argmin(x), sum(relu(x)), sum(maximum(2, x))};
  };
  expect_one_graph(
      fn,
      {ones_with(0, kNan), ones_with(17, kNan), ones_with(36, kNan), ones_with(20, 1),
       ones_with(35, -kInf)},
      {"[] nan [] nan [] 0 [] 0 [] nan [] nan", "[] nan [] nan [] 17 [] 17 [] nan [] nan",
       "[] nan [] nan [] 36 [] 36 [] nan [] nan", "[] 1 [] 1 [] 0 [] 0 [] 37 [] 74",
       "[] 1 [] -inf [] 0 [] 35 [] 36 [] 74"});
}

TEST(Numerics, NoUnsafeAlgebra) {
  const auto fn = [](Tensor x) { return Tensors{log(exp(x)), sqrt(x * x), x * 0, x - x}; };
  expect_one_graph(fn, {f32({100, 1e30f, kInf, 2})},
                   {"[4] inf inf inf 2 [4] 100 inf inf 2 [4] 0 0 nan 0 [4] 0 0 nan 0"});
}

TEST(Numerics, NarrowingCastsStay) {
  const auto fn = [](Tensor x) {
    return Tensors{x.astype(float32).astype(float64) - 16777216,
                   x.astype(int64).astype(float64) - x};
  };
  expect_one_graph(fn, {tensor<double>({16777217, 2.75})}, {"[2] 0 -16777213.2 [2] 0 -0.75"});
}

TEST(Numerics, Promotion) {
  const auto fn = [](Tensor x) {
    return Tensors{x * 0.5, x + ones({1}), (x > 1) + x, sum(x > 1), mean(x)};
  };
  expect_one_graph(fn, {tensor<int32_t>({1, 2, 4})},
                   {"[3] 0.5 1 2 [3] 2 3 5 [3] 1 3 5 [] 2 [] 2.33333333"});
}

TEST(Numerics, LongSumIsAccurate) {
  const auto fn = [](Tensor x) {
    return Tensors{sum(broadcast_to(x, {1 << 22})), mean(broadcast_to(x, {1 << 21, 2}), 0)};
  };
  expect_one_graph(fn, {f32({0.1f})}, {"[] 419430.406 [2] 0.100000001 0.100000001"});
}

TEST(Numerics, EmptyReductions) {
  const auto fn = [](Tensor x) {
    return Tensors{sum(x), mean(x), sum(x, 0), sum(x, 1), any(x), all(x)};
  };
  expect_one_graph(fn, {zeros({2, 0})}, {"[] 0 [] nan [0] [2] 0 0 [] 0 [] 1"});
}

TEST(Numerics, OverlappingSliceWrite) {
  const auto fn = [](Tensor x) {
    x.at(Slice(1)) = x[Slice(0, -1)] + 1;
    x.at(Slice(0, 6, 3)) *= 2;
    return x;
  };
  expect_one_graph(fn, {f32({1, 20, 3, 40, 5, 60})}, {"[6] 2 2 21 8 41 6"});
}

TEST(Numerics, SumsAreBitIdentical) {
  const auto sums = [](Tensor m) {
    return concat(
        {sum(m, 0), sum(m * m, 1), matmul(m, m[0]), reshape(sum(m[{Slice(1), Slice(1)}]), {1})});
  };
  const Tensor m = reshape(sin(arange(70 * 301).astype(float32)), {70, 301});
  EXPECT_EQ(to_static(sums)(m).to_vector<float>(), sums(m).to_vector<float>())
      << "the modes round differently";
}

TEST(Numerics, WideProductsOfAnyWidthAreSummedAlike) {
  RandomGenerator random(5);
  const Tensor left = random.normal({128, 260}, float64);
  for (const int width : {513, 530}) {
    expect_one_graph([&](const Tensor& right) { return matmul(left, right); },
                     {random.normal({260, width}, float64)});
  }
}

}  // namespace
