#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "runtime/math/sleef.h"
#include "runtime/math/transcendental.h"
#include "tests/runtime/arrays.h"

namespace dy2st::runtime::test {
namespace {

using Math = EveryIsa;
INSTANTIATE_TEST_SUITE_P(, Math, EveryIsa::all(), EveryIsa::name);

/// Near 0, tanhl is itself off by enough to blur a bound of exactly 1 ULP.
long double exact_tanh(long double x) {
  return std::abs(x) < 0x1p-20L ? x * (1 - (x * x / 3)) : std::tanh(x);
}

struct Function {
  Op op;
  long double (*exact)(long double);
};
constexpr std::array<Function, 7> kFunctions = {{{Op::kExp, expl},
                                                 {Op::kLog, logl},
                                                 {Op::kTanh, exact_tanh},
                                                 {Op::kErf, erfl},
                                                 {Op::kLog1p, log1pl},
                                                 {Op::kSin, sinl},
                                                 {Op::kCos, cosl}}};

/// Special values, every exponent of both signs, and a fine sweep of the middle.
template <class T>
std::vector<T> inputs() {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  constexpr int kSteps = 20011;
  std::vector<T> values = {
      0, 1, Limits::denorm_min(), Limits::min(), Limits::infinity(), Limits::quiet_NaN()};
  for (int i = 0; i < 6; ++i) values.push_back(-values[i]);
  for (int i = 0; i < kSteps; ++i) {
    values.push_back(
        std::bit_cast<T>(static_cast<Bits>(std::numeric_limits<Bits>::max() / kSteps * i)));
    const T fraction = (T(2) * static_cast<T>(i) / kSteps) - 1;
    values.push_back(110 * fraction * fraction * fraction);
    values.push_back(750 * fraction);
    values.push_back(fraction);
  }
  return values;
}

/// Infinite where a NaN, an infinity or the sign of a zero is wrong.
template <class T>
double ulp_error(T actual, long double exact) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(exact);
  if (std::isnan(rounded) || std::isnan(actual))
    return std::isnan(rounded) == std::isnan(actual) ? 0 : kInfinity;
  if (std::signbit(actual) != std::signbit(rounded)) return kInfinity;
  if (std::isinf(rounded)) return actual == rounded ? 0 : kInfinity;
  const int exponent = std::max(std::ilogb(rounded), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(actual - exact), Limits::digits - 1 - exponent));
}

template <class T>
void expect_accurate(double limit) {
  const std::vector<T> x = inputs<T>();
  for (const Function& function : kFunctions) {
    const std::vector<T> y = read<T>(run(function.op, {make(x)}));
    for (size_t i = 0; i < x.size(); ++i) {
      ASSERT_LE(ulp_error(y[i], function.exact(x[i])), limit)
          << info(function.op).name << "(" << x[i] << ") gave " << y[i];
    }
  }
}

TEST_P(Math, Float32IsWithinAboutOneUlp) { expect_accurate<float>(1.1); }
TEST_P(Math, Float64IsWithinOneUlp) { expect_accurate<double>(1); }

TEST_P(Math, ExpOverflowsAndUnderflowsAtTheRightInputs) {
  const auto y = read<float>(run(Op::kExp, {make<float>({88.72283F, 88.72284F, -103.9F, -104})}));
  EXPECT_THAT(y, testing::ElementsAre(testing::FloatEq(3.4027985e38F), HUGE_VALF, 0x1p-149F, 0.0F));
}

TEST_P(Math, AnExponentOfTwoSquares) {
  const ArrayPtr x = make(inputs<float>());
  EXPECT_TRUE(holds(run(Op::kPow, {x, scalar(2.0F)}), read<float>(run(Op::kMultiply, {x, x}))));
}

TEST_P(Math, PowFollowsC) {
  const ArrayPtr base = make<double>({2, -2, -2, 0, kNan, 1, 9});
  const ArrayPtr exponent = make<double>({10, 3, 0.5, -1, 0, kNan, 0.5});
  EXPECT_TRUE(holds<double>(run(Op::kPow, {base, exponent}), {1024, -8, kNan, kInfinity, 1, 1, 3}));
  EXPECT_TRUE(
      holds<float>(run(Op::kPow, {scalar(2.0F), make<float>({-1, 200})}), {0.5, HUGE_VALF}));
}

template <class T>
void expect_polynomials_agree(Isa isa) {
  const ArrayPtr x = make(inputs<T>());
  for (const auto& [op, exact] : kFunctions) {
    if (!math::has_polynomial(op, kDType<T>)) continue;
    simd::limit_isa(isa == Isa::kBaseline ? host_isa() : Isa::kBaseline);
    const std::vector<T> expected = read<T>(run(op, {x}));
    simd::limit_isa(isa);
    EXPECT_TRUE(holds(run(op, {x}), expected)) << info(op).name;
  }
}

TEST_P(Math, PolynomialsGiveTheSameBitsOnEveryInstructionSet) {
  expect_polynomials_agree<float>(GetParam());
  expect_polynomials_agree<double>(GetParam());
}

/// The inputs put huge and ordinary values side by side, which is where lanes could interfere.
template <class T>
void expect_lanes_match_scalar_calls() {
  const std::vector<T> x = inputs<T>();
  const std::vector<T> y = read<T>(random<T>({std::ssize(x)}));
  int compared = 0;
  for (int64_t index = 0; math::sleef_arity(index) > 0; ++index) {
    const std::optional<math::SleefFunction> function = math::sleef_function(index, kDType<T>, 1);
    const bool is_binary = math::sleef_arity(index) == 2;
    ++compared;
    std::vector<T> expected(x.size());
    for (size_t i = 0; i < x.size(); ++i) {
      expected[i] = is_binary ? reinterpret_cast<T (*)(T, T)>(function->address)(x[i], y[i])
                              : reinterpret_cast<T (*)(T)>(function->address)(x[i]);
    }
    EXPECT_TRUE(holds(is_binary ? run(Op::kSleef, {make(x), make(y)}, {index})
                                : run(Op::kSleef, {make(x)}, {index}),
                      expected))
        << function->symbol;
  }
  EXPECT_GT(compared, 15);
}

TEST_P(Math, SleefGivesTheSameBitsAtEveryWidth) {
  expect_lanes_match_scalar_calls<float>();
  expect_lanes_match_scalar_calls<double>();
}

}  // namespace
}  // namespace dy2st::runtime::test
