#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <vector>

#include "runtime/libm.h"
#include "tests/runtime/arrays.h"

namespace dy2st::runtime::test {
namespace {

using Elementwise = EveryIsa;
INSTANTIATE_TEST_SUITE_P(, Elementwise, EveryIsa::all(), EveryIsa::name);

constexpr int32_t kLowest32 = std::numeric_limits<int32_t>::min();
constexpr int64_t kLowest64 = std::numeric_limits<int64_t>::min();

/// Repeats the values, so that they reach a loop's vector body as well as its tail.
template <class T>
std::vector<T> repeated(const std::vector<T>& values) {
  std::vector<T> all;
  for (int i = 0; i < 67; ++i) all.insert(all.end(), values.begin(), values.end());
  return all;
}

template <class T, class Result = T>
testing::AssertionResult gives(Op op, const std::vector<std::vector<T>>& operands,
                               const std::vector<Result>& expected) {
  std::vector<ArrayPtr> arrays;
  arrays.reserve(operands.size());
  for (const std::vector<T>& values : operands) arrays.push_back(make(repeated(values)));
  Attributes attributes;
  if (op == Op::kCast || op == Op::kUnsignedCast)
    attributes = {static_cast<int64_t>(kDType<Result>)};
  return holds(run(op, arrays, attributes), repeated(expected));
}

template <class T, class Result = T>
void expect_like_loop(Op op, const ArrayPtr& a, const ArrayPtr& b,
                      const std::type_identity_t<std::function<Result(T, T)>>& function) {
  const std::vector<T> left = read<T>(a);
  const std::vector<T> right = read<T>(b);
  std::vector<Result> expected(std::max(left.size(), right.size()));
  for (size_t i = 0; i < expected.size(); ++i)
    expected[i] = function(left[i % left.size()], right[i % right.size()]);
  EXPECT_TRUE(holds(run(op, {a, b}), expected))
      << info(op).name << " of " << describe(a) << " and " << describe(b);
}

template <class T>
void expect_binary_ops(const ArrayPtr& a, const ArrayPtr& b) {
  expect_like_loop<T, Bool>(Op::kEqual, a, b, std::equal_to());
  expect_like_loop<T, Bool>(Op::kNotEqual, a, b, std::not_equal_to());
  expect_like_loop<T, Bool>(Op::kLess, a, b, std::less());
  expect_like_loop<T, Bool>(Op::kLessEqual, a, b, std::less_equal());
  expect_like_loop<T>(Op::kMaximum, a, b, std::ranges::max);
  expect_like_loop<T>(Op::kMinimum, a, b, std::ranges::min);
  if constexpr (!std::is_same_v<T, Bool>) {
    expect_like_loop<T>(Op::kAdd, a, b, std::plus());
    expect_like_loop<T>(Op::kSubtract, a, b, std::minus());
    expect_like_loop<T>(Op::kMultiply, a, b, std::multiplies());
  }
  if constexpr (std::is_integral_v<T>) {
    expect_like_loop<T>(Op::kAnd, a, b, std::bit_and());
    expect_like_loop<T>(Op::kOr, a, b, std::bit_or());
    expect_like_loop<T>(Op::kXor, a, b, std::bit_xor());
  } else {
    expect_like_loop<T>(Op::kDivide, a, b, std::divides());
  }
}

TEST_P(Elementwise, BinaryOpsMatchALoopInEveryDType) {
  for (const DType dtype : {bool_, int32, int64, float32, float64}) {
    visit_dtype(dtype, []<class T>(T) {
      for (const int64_t length : {1, 3, 16, 211}) {
        expect_binary_ops<T>(random<T>({length}, 1), random<T>({length}, 2));
        expect_binary_ops<T>(random<T>({}, 1), random<T>({length}, 2));
        expect_binary_ops<T>(random<T>({length}, 1), random<T>({}, 2));
      }
    });
  }
}

TEST_P(Elementwise, TakesAnyTwoLayouts) {
  for (const Extents& extents : {Extents{1100}, {400, 3}, {19, 70}, {3, 5, 17}, {0, 4}}) {
    for (const Layout first : kLayouts) {
      const ArrayPtr a = random<float>(extents, first, 1);
      if (a->numel() != 0) expect_like_loop<float>(Op::kMaximum, scalar(1.0F), a, std::ranges::max);
      for (const Layout second : kLayouts) {
        const ArrayPtr b = random<float>(extents, second, 2);
        expect_like_loop<float>(Op::kSubtract, a, b, std::minus());
        expect_like_loop<float, Bool>(Op::kLess, a, b, std::less());
      }
    }
  }
}

TEST_P(Elementwise, ThreadsMaySplitARow) {
  const ArrayPtr b = random<double>({7, 9999}, 2);
  ASSERT_GE(b->numel(), kParallelWork);
  for (const Layout layout : {Layout::kRowMajor, Layout::kPadded, Layout::kColumnMajor}) {
    expect_like_loop<double>(Op::kSubtract, random<double>({7, 9999}, layout), b, std::minus());
  }
}

TEST_P(Elementwise, SelectTakesAScalarAnywhere) {
  for (int scalars = 0; scalars < 8; ++scalars) {
    const auto extents = [&](int bit) { return (scalars & bit) != 0 ? Extents{} : Extents{150}; };
    const std::vector operands = {random<Bool>(extents(1)), random<double>(extents(2), 2),
                                  random<double>(extents(4), 3)};
    const auto condition = read<Bool>(operands[0]);
    const auto a = read<double>(operands[1]);
    const auto b = read<double>(operands[2]);
    std::vector<double> expected(scalars == 7 ? 1 : 150);
    for (size_t i = 0; i < expected.size(); ++i) {
      expected[i] = condition[i % condition.size()] != 0 ? a[i % a.size()] : b[i % b.size()];
    }
    EXPECT_TRUE(holds(run(Op::kSelect, operands), expected)) << scalars;
  }
}

template <class T>
void expect_float_edges() {
  constexpr T kN = kNan;
  constexpr T kI = kInfinity;
  const std::vector<T> a = {0.0, -0.0, -0.0, kN, 1, -kI, -3};
  const std::vector<T> b = {-0.0, 0.0, -0.0, -1, kN, -2, -5};
  EXPECT_TRUE(gives<T>(Op::kMaximum, {a, b}, {0.0, 0.0, -0.0, kN, kN, -2, -3}));
  EXPECT_TRUE(gives<T>(Op::kMinimum, {a, b}, {-0.0, -0.0, -0.0, kN, kN, -kI, -5}));
  EXPECT_TRUE((gives<T, Bool>(Op::kNotEqual, {a, b}, {0, 0, 0, 1, 1, 1, 1})));
  EXPECT_TRUE((gives<T, Bool>(Op::kLessEqual, {a, b}, {1, 1, 1, 0, 0, 1, 0})));
  const std::vector<T> x = {-0.0, 0.25, -0.5, 2.25, kI, kN};
  EXPECT_TRUE(gives<T>(Op::kNegate, {x}, {0.0, -0.25, 0.5, -2.25, -kI, kN}));
  EXPECT_TRUE(gives<T>(Op::kAbs, {x}, {0.0, 0.25, 0.5, 2.25, kI, kN}));
  EXPECT_TRUE(gives<T>(Op::kFloor, {x}, {-0.0, 0.0, -1, 2, kI, kN}));
  EXPECT_TRUE(gives<T>(Op::kCeil, {x}, {-0.0, 1, -0.0, 3, kI, kN}));
  EXPECT_TRUE(gives<T>(Op::kSqrt, {x}, {-0.0, 0.5, kN, 1.5, kI, kN}));
  // As NumPy gives them.
  const std::vector<T> top = {7.5, -7.5, 7.5, -4, 0.0, -1, 1, 1, kI, 0.0};
  const std::vector<T> bottom = {2, 2, -2, 2, -3, kI, kI, 0.0, 2, 0.0};
  EXPECT_TRUE(
      gives<T>(Op::kFloorDivide, {top, bottom}, {3, -4, -4, -2, -0.0, -1, 0.0, kI, kN, kN}));
  EXPECT_TRUE(
      gives<T>(Op::kFloorMod, {top, bottom}, {1.5, 0.5, -0.5, 0.0, -0.0, kI, 1, kN, kN, kN}));
  EXPECT_TRUE(gives<T>(Op::kFloorDivide, {{1}, {T(0.1)}}, {9}));
}

TEST_P(Elementwise, FloatsKeepZerosSignsAndNans) {
  expect_float_edges<float>();
  expect_float_edges<double>();
}

template <class T>
void expect_integer_edges() {
  constexpr T kLow = std::numeric_limits<T>::min();
  constexpr T kHigh = std::numeric_limits<T>::max();
  constexpr T kWidth = 8 * sizeof(T);
  const std::vector<T> a = {7, -7, 7, -7, -6, 5, kLow};
  const std::vector<T> b = {2, 2, -2, -2, 3, 0, -1};
  EXPECT_TRUE(gives<T>(Op::kFloorDivide, {a, b}, {3, -4, -4, 3, -2, 0, kLow}));
  EXPECT_TRUE(gives<T>(Op::kFloorMod, {a, b}, {1, 1, -1, -1, 0, 0, 0}));
  EXPECT_TRUE(gives<T>(Op::kTruncDivide, {a, b}, {3, -3, -3, 3, -2, 0, kLow}));
  EXPECT_TRUE(gives<T>(Op::kTruncMod, {a, b}, {1, -1, 1, -1, 0, 0, 0}));
  EXPECT_TRUE(gives<T>(Op::kUnsignedDivide, {{-1, 5, 5}, {2, -1, 0}}, {kHigh, 0, 0}));
  EXPECT_TRUE(gives<T>(Op::kUnsignedMod, {{-1, 5, 5}, {2, -1, 0}}, {1, 5, 0}));
  EXPECT_TRUE((gives<T, Bool>(Op::kUnsignedLess, {{-1, 5}, {2, -1}}, {0, 1})));
  EXPECT_TRUE(gives<T>(Op::kShiftLeft, {{1, 3, 3}, {kWidth - 1, -1, kWidth}}, {kLow, 0, 0}));
  EXPECT_TRUE(gives<T>(Op::kShiftRight, {{-8, 8, -8}, {1, kWidth, -1}}, {-4, 0, -1}));
  EXPECT_TRUE(gives<T>(Op::kUnsignedShiftRight, {{-1}, {1}}, {kHigh}));
  EXPECT_TRUE(
      gives<T>(Op::kPow, {{-3, 0, 2, 2, 1}, {3, 0, kWidth - 1, kWidth, -1}}, {-27, 1, kLow, 0, 0}));
  EXPECT_TRUE(gives<T>(Op::kAdd, {{kHigh}, {1}}, {kLow}));
  EXPECT_TRUE(gives<T>(Op::kMultiply, {{kHigh}, {2}}, {-2}));
  EXPECT_TRUE(gives<T>(Op::kNegate, {{kLow, 3}}, {kLow, -3}));
  EXPECT_TRUE(gives<T>(Op::kAbs, {{kLow, -3, 3}}, {kLow, 3, 3}));
  EXPECT_TRUE(gives<T>(Op::kNot, {{0, 5}}, {-1, -6}));
}

TEST_P(Elementwise, IntegersWrapAndNeverTrap) {
  expect_integer_edges<int32_t>();
  expect_integer_edges<int64_t>();
  EXPECT_TRUE(gives<Bool>(Op::kNot, {{0, 1}}, {1, 0}));
}

TEST_P(Elementwise, CastsAreDefinedForEveryValue) {
  const std::vector<double> x = {-2.9, 0.5, -0.0, 2147483647.5, 3e9, 1e30, kNan};
  EXPECT_TRUE((gives<double, int32_t>(Op::kCast, {x},
                                      {-2, 0, 0, 2147483647, kLowest32, kLowest32, kLowest32})));
  EXPECT_TRUE((gives<double, int64_t>(Op::kCast, {x},
                                      {-2, 0, 0, 2147483647, 3000000000, kLowest64, kLowest64})));
  EXPECT_TRUE((gives<double, Bool>(Op::kCast, {x}, {1, 1, 0, 1, 1, 1, 1})));
  EXPECT_TRUE((gives<float, int32_t>(Op::kCast, {{0x1p31F, -7.5F}}, {kLowest32, -7})));
  EXPECT_TRUE((gives<int64_t, int32_t>(Op::kCast, {{(int64_t{1} << 32) + 5}}, {5})));
  EXPECT_TRUE((gives<int64_t, Bool>(Op::kCast, {{256, 0}}, {1, 0})));
  EXPECT_TRUE((gives<Bool, float>(Op::kCast, {{1, 0}}, {1, 0})));
  EXPECT_TRUE((gives<int64_t, float>(Op::kUnsignedCast, {{-1, 3}}, {0x1p64F, 3})));
  EXPECT_TRUE((gives<double, int64_t>(Op::kUnsignedCast, {{0x1.8p63, -0.5, -1, kNan}},
                                      {kLowest64 / 2, 0, kLowest64, kLowest64})));
}

TEST(Libm, CallsTheFunctionOfThatName) {
  const auto call = [](std::string_view name, const std::vector<ArrayPtr>& operands) {
    const auto all = libm_functions();
    return run(Op::kLibm, operands,
               {std::ranges::find(all, name, &LibmFunction::name) - all.begin()});
  };
  EXPECT_TRUE(holds<float>(call("round", {make<float>({2.5, -0.5})}), {3, -1}));
  EXPECT_TRUE(holds<double>(call("fdim", {scalar(5.0), make<double>({2, 7})}), {3, 0}));
}

}  // namespace
}  // namespace dy2st::runtime::test
