// Sums and products against the rule of runtime/sum_order.h, written as plain loops.
#include "runtime/sum_order.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "runtime/gemm.h"
#include "tests/runtime/arrays.h"

namespace dy2st::runtime::test {
namespace {

using SumOrder = EveryIsa;
INSTANTIATE_TEST_SUITE_P(, SumOrder, EveryIsa::all(), EveryIsa::name);

/// `step(total, i)` takes in term i. One lane is a sum in order.
template <class T, class Step>
T ordered_sum(int64_t terms, int64_t block, int64_t width, Step step) {
  std::conditional_t<std::is_integral_v<T>, T, double> total = 0;
  for (int64_t first = 0; first < terms; first += block) {
    std::vector<T> storage(width);
    T* lanes = storage.data();
    for (int64_t i = first; i < terms && i < first + block; ++i)
      lanes[i % width] = step(lanes[i % width], i);
    for (int64_t half = width / 2; half > 0; half /= 2) {
      for (int64_t j = 0; j < half; ++j) lanes[j] += lanes[j + half];
    }
    total += lanes[0];
  }
  return static_cast<T>(total);
}

/// Along the middle one of three axes.
template <class T>
void expect_sum(const ArrayPtr& x) {
  const std::vector<T> values = read<T>(x);
  const int64_t terms = x->type().extents[1];
  const int64_t inner = x->type().extents[2];
  std::vector<T> expected;
  for (int64_t i = 0; i < x->type().extents[0]; ++i) {
    for (int64_t j = 0; j < inner; ++j) {
      const auto step = [&](T total, int64_t term) {
        return total + values[(((i * terms) + term) * inner) + j];
      };
      expected.push_back(inner == 1 ? ordered_sum<T>(terms, kLaneBlock, sum_lanes(kDType<T>), step)
                                    : ordered_sum<T>(terms, kRowBlock, 1, step));
    }
  }
  EXPECT_TRUE(holds(run(Op::kSum, {x}, {1}), expected)) << describe(x);
}

TEST_P(SumOrder, SumsFollowItInEveryLayout) {
  for (const Extents& extents : {Extents{3, 0, 1},
                                 {2, 0, 5},
                                 {5, 1, 1},
                                 {4, 1, 3},
                                 {9, 3, 1},
                                 {2, 77, 1},
                                 {2, kLaneBlock + 1, 1},
                                 {3, 7, 19},
                                 {2, (2 * kRowBlock) + 5, 3},
                                 {1, 3, 2100}}) {
    for (const Layout layout : kLayouts) {
      expect_sum<float>(random<float>(extents, layout));
      expect_sum<double>(random<double>(extents, layout));
      expect_sum<int32_t>(random<int32_t>(extents, layout));
    }
  }
}

TEST_P(SumOrder, ThreadsDoNotChangeASum) {
  for (const Extents& extents :
       {Extents{1, 100'003, 1}, {700, 101, 1}, {1, 20'000, 5}, {5, 9, 2001}}) {
    expect_sum<float>(random<float>(extents));
    expect_sum<int64_t>(random<int64_t>(extents));
  }
}

template <class T>
T multiply_add(T a, T b, T c) {
  if constexpr (std::is_integral_v<T>) {
    return (a * b) + c;
  } else {
    return std::fma(a, b, c);
  }
}

template <class T>
std::vector<T> plain_product(const ArrayPtr& a, const ArrayPtr& b) {
  const std::vector<T> left = read<T>(a);
  const std::vector<T> right = read<T>(b);
  const Extents& extents = a->type().extents;
  const int64_t batches = extents.size() == 3 ? extents[0] : 1;
  const int64_t m = extents[extents.size() - 2];
  const int64_t k = extents.back();
  const int64_t n = b->type().extents.back();
  std::vector<T> product;
  for (int64_t row = 0; row < batches * m; ++row) {
    const T* x = left.data() + (row * k);
    const T* y = right.data() + (row / m * k * n);
    for (int64_t column = 0; column < n; ++column) {
      const auto step = [&](T total, int64_t i) {
        return multiply_add(x[i], y[(i * n) + column], total);
      };
      product.push_back(n == 1 ? ordered_sum<T>(k, kLaneBlock, sum_lanes(kDType<T>), step)
                               : ordered_sum<T>(k, kProductBlock, 1, step));
    }
  }
  return product;
}

template <class T>
void expect_product(const Extents& left, Layout left_layout, int64_t n, Layout right_layout) {
  Extents right = left;
  right[right.size() - 2] = left.back();
  right.back() = n;
  const ArrayPtr a = random<T>(left, left_layout, 1);
  const ArrayPtr b = random<T>(right, right_layout, 2);
  EXPECT_TRUE(holds(run(Op::kMatmul, {a, b}), plain_product<T>(a, b)))
      << describe(a) << " by " << describe(b);
}

TEST_P(SumOrder, SmallProductsFollowItInEveryLayout) {
  for (const auto& [m, k, n] : {std::array{1, 1, 1},
                                {3, 0, 2},
                                {0, 2, 3},
                                {5, 1, 3},
                                {4, 1, 1},
                                {1, 45, 1},
                                {7, 37, 1},
                                {1, 9, 21},
                                {7, 3, 19}}) {
    for (const Layout left : kLayouts) {
      for (const Layout right : kLayouts) {
        expect_product<float>({m, k}, left, n, right);
        expect_product<int64_t>({2, m, k}, left, n, right);
      }
    }
  }
}

TEST_P(SumOrder, BlocksTilesAndThreadsDoNotChangeAProduct) {
  constexpr Layout kRows = Layout::kRowMajor;
  constexpr Layout kColumns = Layout::kColumnMajor;
  for (const auto& [m, k, n] : {std::array<int64_t, 3>{17, kLaneBlock + 9, 1},
                                {600, 5, 1},
                                {1, kProductBlock + 3, 70},
                                {2, (2 * kProductBlock) + 1, 5},
                                {13, 5, 119},
                                {50, 125, 91}}) {
    expect_product<float>({m, k}, kRows, n, kRows);
    expect_product<float>({m, k}, kColumns, n, kColumns);
    expect_product<double>({m, k}, kColumns, n, kRows);
    expect_product<int32_t>({m, k}, kRows, n, kColumns);
  }
  expect_product<double>({1100, 8, 8}, kRows, 3, kRows);
}

TEST_P(SumOrder, NoSumIsNegativeZero) {
  const ArrayPtr zeros = make<float>({-0.0F, -0.0F, -0.0F, -0.0F}, {2, 2});
  EXPECT_TRUE(holds<float>(run(Op::kSum, {zeros}, {0}), {0, 0}));
  EXPECT_TRUE(holds<float>(run(Op::kSum, {zeros}, {1}), {0, 0}));
  // Each term underflows to -0.
  const auto filled = [](float value, const Attributes& extents) {
    return run(Op::kBroadcast, {scalar(value)}, extents);
  };
  for (const auto& [m, n] : {std::pair{1, 1}, {1, 2}, {2, 2}}) {
    const ArrayPtr product =
        run(Op::kMatmul, {filled(-1e-30F, {m, 64}), copy(*filled(1e-30F, {64, n}))});
    EXPECT_TRUE(holds(product, std::vector<float>(m * n, 0)));
  }
}

// Small integers make every order of summation exact.
TEST(Gemm, ReadsEveryLayoutAndKeepsToItsColumns) {
  constexpr int64_t kM = 17;
  constexpr int64_t kK = 19;
  constexpr int64_t kN = 67;
  constexpr int64_t kLeading = kN + 2;
  const auto whole_numbers = [](const ArrayPtr& x) {
    auto* data = reinterpret_cast<float*>(x->data());
    for (int64_t i = 0; i < x->numel(); ++i) {
      const int64_t columns = x->type().extents[1];
      float& value = data[(i / columns * x->strides()[0]) + (i % columns * x->strides()[1])];
      value = std::floor(value);
    }
    return data;
  };
  for (const Layout left : kLayouts) {
    for (const Layout right : kLayouts) {
      const ArrayPtr a = random<float>({kM, kK}, left, 1);
      const ArrayPtr b = random<float>({kK, kN}, right, 2);
      const ArrayPtr c = make(std::vector<float>(kM * kLeading, 7), {kM, kLeading});
      ASSERT_TRUE(gemm(kM, kK, kN, whole_numbers(a), a->strides()[0], a->strides()[1],
                       whole_numbers(b), b->strides()[0], b->strides()[1],
                       reinterpret_cast<float*>(c->data()), kLeading));
      EXPECT_EQ(read<float>(run(Op::kSlice, {c}, {0, 1, kM, 0, 1, kN})), plain_product<float>(a, b))
          << describe(a) << " by " << describe(b);
      EXPECT_THAT(read<float>(run(Op::kSlice, {c}, {0, 1, kM, kN, 1, 2})), testing::Each(7));
    }
  }
}

TEST(Gemm, ServesLargeBatchedProducts) {
  ASSERT_TRUE(uses_onednn(float32, 150, 131, 257));
  const auto as_floats = [](const ArrayPtr& x) {
    return run(Op::kCast, {x}, {static_cast<int64_t>(float32)});
  };
  const auto turned = [](const ArrayPtr& x) { return run(Op::kPermute, {x}, {0, 2, 1}); };
  const ArrayPtr a = random<int32_t>({2, 150, 131}, 1);
  const ArrayPtr b = random<int32_t>({2, 131, 257}, 2);
  const std::vector<float> expected = read<float>(as_floats(run(Op::kMatmul, {a, b})));
  for (const ArrayPtr& left : {as_floats(a), turned(as_floats(turned(a)))}) {
    for (const ArrayPtr& right : {as_floats(b), turned(as_floats(turned(b)))}) {
      EXPECT_EQ(read<float>(run(Op::kMatmul, {left, right})), expected);
    }
  }
}

}  // namespace
}  // namespace dy2st::runtime::test
