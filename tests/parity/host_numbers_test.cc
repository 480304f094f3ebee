// C++'s own arithmetic, on numbers that only the graph knows.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <set>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

const Tensors kWide = {i64(0),
                       i64(1),
                       i64(-1),
                       i64(200),
                       i64(-129),
                       i64(70'000),
                       i64(1LL << 31),
                       i64(-(1LL << 40) - 3),
                       i64(std::numeric_limits<int64_t>::max())};

template <class T>
auto conversions_from(const Tensor& n) {
  const T value = static_cast<T>(n.item<int64_t>());
  return std::tuple(
      static_cast<bool>(value), static_cast<int8_t>(value) + 0, static_cast<uint16_t>(value),
      static_cast<int32_t>(value), static_cast<uint32_t>(value), static_cast<int64_t>(value),
      static_cast<uint64_t>(value), static_cast<float>(value), static_cast<double>(value));
}

TEST(HostNumbers, IntegerConversions) {
  expect_one_graph(conversions_from<int8_t>, kWide);
  expect_one_graph(conversions_from<uint16_t>, kWide);
  expect_one_graph(conversions_from<uint32_t>, kWide);
  expect_one_graph(conversions_from<uint64_t>, kWide);
}

TEST(HostNumbers, UnsignedArithmetic) {
  expect_one_graph(
      [](Tensor n) {
        const auto a = n.item<uint64_t>();
        const auto b = n.item<uint32_t>();
        uint8_t byte = 250;
        byte += b;
        byte++;
        return std::tuple(a / 7, a % 7, a >> 3, a < 5, a >= 5, b / 3, b >> 31, ~b, -b, b <= 9,
                          +byte, static_cast<uint64_t>(static_cast<double>(a) / 1.5));
      },
      kWide);
}

TEST(HostNumbers, Cmath) {
  expect_one_graph(
      [](Tensor x) {
        const auto d = x.item<double>();
        const auto f = x.item<float>();
        return std::tuple(std::pow(d, 2), std::pow(d, -0.2), std::exp(f), std::atan2(d, 2),
                          std::round(d), std::abs(f), std::isnan(d), std::isfinite(f),
                          std::signbit(d), std::clamp(d, -1.0, 1.0), std::max(d, 0.5) + 1, sqrtf(f),
                          std::log(static_cast<int>(std::fmin(std::fabs(d), 9))));
      },
      {f32({0.3F}), f32({-2.5F}), f32({-0.0F}), f32({INFINITY}), f32({NAN})});
}

TEST(HostNumbers, MembershipTestsAndListsOfNumbers) {
  const std::vector<int> stops = {2, 5, 5};
  const std::set<int64_t> odd = {1, 3};
  expect_one_graph(
      [&](Tensor n) {
        Tensor total = zeros({4}, int64);
        for (int64_t k = 0, last = 0; n > k; ++k) {
          if (std::find(stops.begin(), stops.end(), k) == stops.end()) total += 100;
          if (std::none_of(stops.begin(), stops.end(), [&](int stop) { return stop < k; }))
            continue;
          total += tensor<int64_t>({std::count(stops.begin(), stops.end(), k), odd.contains(k),
                                    std::exchange(last, k), 1});
        }
        return total;
      },
      {i64(7), i64(1)}, {"[4] 502 501 512 504", "[4] 100 100 100 100"}, {.min_whiles = 1});
}

TEST(HostNumbers, DivisionByZeroIsAnErrorAndNoCrash) {
  auto f = to_static([](Tensor n) { return 12 / n.item<int>(); });
  EXPECT_EQ(f(i64(-5)), -2);
  EXPECT_THAT([&] { f(i64(0)); },
              testing::ThrowsMessage<Error>(testing::ContainsRegex("_test.cc:[0-9]+: .* by zero")));
}

TEST(HostNumbers, BytesOfAStagedNumberAreNeverStale) {
  expect_never_wrong(
      [](Tensor n) {
        union {
          float real;
          uint32_t bits;
        } both{};
        both.real = n.item<float>();
        const auto value = n.item<int32_t>();
        int32_t copy = 0;
        std::memcpy(&copy, &value, sizeof(copy));
        const auto other = (n + 1).item<int32_t>();
        const auto low = *reinterpret_cast<const unsigned char*>(&other);
        return std::tuple(both.bits, copy, +low, std::bit_cast<uint32_t>((n * 2).item<float>()));
      },
      {i64(3), i64(300)});
}

TEST(HostNumbers, CapturesByCopySeeTheValueAtThatTime) {
  expect_never_wrong(
      [](Tensor n) {
        int count = 0;
        for (; n > 0; n -= 1) ++count;
        auto next = [count]() mutable { return ++count; };
        count = 50;
        next();
        return next() + count;
      },
      {i64(3), i64(0)}, {"55", "52"});
}

TEST(HostNumbers, BitFieldsAndPointersAreEffects) {
  expect_never_wrong(
      [](Tensor n) {
        struct {
          unsigned low : 3;
        } flags{};
        const char* text = "abcdefgh";
        for (; n > 0; n -= 1) {
          ++flags.low;
          ++text;
        }
        return flags.low + *text;
      },
      {i64(3), i64(0)}, {"103", "97"});
}

TEST(HostNumbers, ATripCountThatVariesCostsOneMoreCompile) {
  auto f = to_static([](Tensor x, int trips) {
    for (int i = 0; i < trips; ++i) x += x[i % 2] % 3;
    return x;
  });
  for (int trips = 1; trips < 50; ++trips) f(arange(2), trips);
  EXPECT_EQ(f.stats().compiles, 2);
}

TEST(HostNumbers, AnUninitialisedNumberDoesNotRecompile) {
  expect_one_graph(
      [](Tensor n) {
        int sign;
        if (n > 0) {
          sign = 1;
        } else {
          sign = -1;
        }
        return sign;
      },
      {i64(3), i64(-3)}, {"1", "-1"});
}

TEST(HostNumbers, HostLoopsWithoutTensorsKeepTheirNumbersKnown) {
  expect_one_graph(
      [](Tensor n) {
        Tensor total = scalar(0.0F);
        for (; n > 0; n -= 1) {
          int extent = 1;
          for (int k = 1; k < 6; ++k) extent += k;
          total += sum(ones({extent}));
        }
        return total;
      },
      {i64(2)}, {"[] 32"}, {.min_whiles = 1});
}

}  // namespace
