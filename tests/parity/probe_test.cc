#include <dy2st/dy2st.h>
#include <dy2st/parity/probe.h>
#include <gmock/gmock.h>

#include <cassert>
#include <string>
#include <vector>

#include "tests/parity/wrong_kernel.h"

namespace {

using namespace dy2st;
using parity_test::Fault;
using parity_test::WrongKernel;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

using Function = Tensor (*)(Tensor);

parity::StaticCall call_of(Function fn, const Tensor& x, bool allows_breaks) {
  return [=](Options options) {
    options.allow_graph_breaks = allows_breaks;
    try {
      to_static(fn, options)(x);
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("out of"));
    }
  };
}

/// As in "abs at a.cc:3, trips 2 1: the detail".
std::string divergence(Function fn, const Tensor& x, bool allows_breaks = false) {
  const auto found = parity::first_divergence(call_of(fn, x, allows_breaks), {1e-3, 1e-3});
  if (!found) return "nothing";
  std::string text = found->op + " at " + found->file + ":" + std::to_string(found->line);
  if (!found->trips.empty()) text += ", trips";
  for (const int64_t trip : found->trips) text += " " + std::to_string(trip);
  return text + ": " + found->detail;
}

/// Each as in "3 break", in the order of the source.
std::vector<std::string> ways(Function fn, const Tensor& x, bool reached,
                              bool allows_breaks = false) {
  std::vector<std::string> found;
  for (const parity::Way& way : parity::ways_taken(call_of(fn, x, allows_breaks))) {
    if (way.reached == reached) found.push_back(std::to_string(way.line) + " " + way.what);
  }
  return found;
}

// The functions under test are at the end, where `#line` gives them lines that stay as they are.
Tensor nested_loops(Tensor x);
Tensor first_trip_peeled(Tensor x);
Tensor unrolled(Tensor x);
Tensor broken_up(Tensor x);
Tensor stopped_by_check(Tensor x);
Tensor climbs(Tensor x);
Tensor rectified(Tensor x);
Tensor product(Tensor x);
Tensor counts_calls(Tensor x);
Tensor decides(Tensor x);
Tensor host_decides(Tensor x);
Tensor retraced(Tensor x);
int64_t quiet_trips = 0;

TEST(Divergence, NamesAWrongKernelInACalleeWithItsTrips) {
  const Tensor x = tensor({-9.0F, -6.0F});
  EXPECT_EQ(divergence(nested_loops, x), "nothing");
  const WrongKernel wrong(Fault::kAbsNegates);
  EXPECT_EQ(divergence(nested_loops, x),
            "abs at helper.h:1, trips 2 2: its result at index [1]: eager -0.125, static 0.125");
}

TEST(Divergence, CountsTripsThatAreNotInTheWhileOp) {
  const WrongKernel wrong(Fault::kAbsNegates);
  EXPECT_THAT(divergence(first_trip_peeled, tensor({-9})), StartsWith("abs at a.cc:25, trips 5:"));
  // It is also the sign of a zero that differs, in a statement from another file.
  EXPECT_EQ(divergence(unrolled, tensor({-3.0F})),
            "abs at b.cc:7, trips 3: its result at index [0]: eager -0, static 0");
  EXPECT_THAT(divergence(broken_up, tensor({-1.5F}), true), StartsWith("abs at a.cc:44, trips 2:"));
}

TEST(Divergence, IsFoundWhereOnlyOneModeFailsACheck) {
  const WrongKernel wrong(Fault::kAbsNegates);
  EXPECT_EQ(divergence(stopped_by_check, tensor({1, 3})),
            "abs at a.cc:50: its result: eager -3, static 3");
}

TEST(Divergence, IsFoundWhereTheWrongKernelWouldLoopForEver) {
  const WrongKernel wrong(Fault::kAbsNegates);
  EXPECT_THAT(divergence(climbs, tensor({-1.5F})), StartsWith("abs at a.cc:52, trips 2:"));
}

TEST(Divergence, NamesAFaultThatOnlyFusedCodeHas) {
  const WrongKernel wrong(Fault::kFusedReluIsSkipped);
  EXPECT_EQ(divergence(rectified, full({1, 2, 1}, 3.5, float64)),
            "maximum at a.cc:65, trips 4: its result at index [0,0,0]: eager 0, static -0.5; only "
            "when it is optimised together with convolve at a.cc:64");
}

TEST(Divergence, BlamesRoundingOnlyIfNothingElseDiffers) {
  const Tensor x = full({128, 128}, 1.0F);
  const WrongKernel rounds(Fault::kProductRoundsUp);
  EXPECT_THAT(divergence(product, x),
              StartsWith("matmul at a.cc:71: its result at index [0,0]: eager 128.00002, static "
                         "128; that is within the tolerance"));
  const WrongKernel wrong(Fault::kAbsNegates);
  EXPECT_THAT(divergence(product, x), StartsWith("abs at a.cc:72:"));
}

TEST(Divergence, NamesTheFirstOpThatStateReaches) {
  quiet_trips = 2;
  EXPECT_THAT(divergence(counts_calls, tensor({0.0})),
              StartsWith("multiply at a.cc:85, trips 3: two identical calls first differ here"));
  // More ops than the log has room for.
  quiet_trips = 60'000;
  EXPECT_THAT(divergence(counts_calls, tensor({0.0})),
              StartsWith("multiply at a.cc:85, trips 60001:"));
}

TEST(Ways, OfACompiledLoopCountOnlyIfTheyRun) {
  EXPECT_THAT(
      ways(decides, tensor({2.0F}), true),
      ElementsAre("92 the loop ends by its condition", "94 the if is false", "95 the if is false",
                  "95 the if is true", "95 the left side of && is false",
                  "95 the left side of && is true", "95 continue", "96 the if is false",
                  "98 case 1", "100 default", "103 the ?: is false"));
  EXPECT_THAT(ways(decides, tensor({2.0F}), false),
              ElementsAre("94 the if is true", "94 return", "96 the if is true", "96 break",
                          "99 case 7", "103 the ?: is true"));
  EXPECT_THAT(ways(decides, tensor({-1.0F}), true), ElementsAre("94 the if is true", "94 return"));
}

TEST(Ways, IncludeCodeThatTheHostRunsOrSkips) {
  EXPECT_THAT(ways(host_decides, tensor({1.0F, 2.0F}), false),
              ElementsAre("113 the if is true", "114 the if is false", "114 the if is true",
                          "114 return", "123 no case matches", "126 the ?: is false",
                          "127 the if is true", "127 the if is false"));
  const auto all = parity::ways_taken(call_of(host_decides, tensor({1.0F, 2.0F}), false));
  EXPECT_EQ(all.size(), 18);
  EXPECT_THAT(all.back().file, EndsWith("a.cc"));
}

TEST(Ways, AreNotLeftByARewoundTraceOrAfterAFailedCheck) {
  EXPECT_THAT(ways(retraced, tensor({0, 1}), true),
              ElementsAre("133 the if is false", "139 the if is true"));
  EXPECT_THAT(ways(retraced, tensor({5, 1}), true), ElementsAre("133 the if is false"));
  EXPECT_THAT(ways(broken_up, tensor({-3.5F}), false, true), ElementsAre());
}

// clang-format off
#line 1 "helper.h"
Tensor size_of(const Tensor& x) { return abs(x); }

#line 10 "a.cc"
Tensor nested_loops(Tensor x) {
  Tensor total = x * 0;
  while (x[0] < 0) {
    for (int i = 0; i < 5; ++i) {
      x = x + 0.875;
      total = total + size_of(x);
    }
  }
  return total;
}
#line 21
Tensor first_trip_peeled(Tensor x) {
  Tensor total = x;
  for (int i = 0; i < 50; ++i) {
    x = x + 2.0;
    total = total + abs(x);
  }
  return total;
}
#line 30
Tensor unrolled(Tensor x) {
  Tensor total = x;
  for (int i = 0; i < 4; ++i) {
    x = x + 1;
#line 7 "b.cc"
    total = total + 1 / abs(x);
#line 35 "a.cc"
  }
  return total;
}
#line 40
Tensor broken_up(Tensor x) {
  Tensor total = x;
  while (x.data<float>()[0] < 1) {
    x = x + ones({1});
    total = total + abs(x);
  }
  return total;
}
#line 50
Tensor stopped_by_check(Tensor x) { return x[abs(x[1]) + 1]; }
Tensor climbs(Tensor x) {
  while (x < 2) x = abs(x + 1);
  return x;
}
#line 60
Tensor rectified(Tensor x) {
  Tensor total = x;
  for (int i = 0; i < 9; ++i) {
    x = x - 1;
    const Tensor y = nn::conv(x, ones({1, 1, 1}, float64), {.channels = nn::Channels::kLast});
    const Tensor z = relu(y);
    total = (total * 2) + z;
  }
  return total;
}
Tensor product(Tensor x) {
  const Tensor y = matmul(x, x);
  return abs(y) - 128;
}
#line 80
Tensor counts_calls(Tensor x) {
  static int calls = 0;
  const double factor = ++calls;
  for (int64_t i = 0; i <= quiet_trips; ++i) {
    x = x + 1;
    if (i == quiet_trips) x = x * factor;
  }
  return x;
}
#line 90
Tensor decides(Tensor x) {
  if constexpr (sizeof(int) == 4) x = x + 0;
  for (int i = 0; i < 5; ++i) {
    assert(i >= 0);
    if (x < 0) return x;
    if (i > 3 && x > 0) continue;
    if (x > 100) break;
    switch (i) {
      case 1: x = x + 1; break;
      case 7: x = x + 2; break;
      default: x = x + 3;
    }
  }
  return x > 50 ? x : -x;
}
#line 110
int halvings(int n) {
  int count = 0;
  for (; n > 1; n /= 2, ++count) {
    if (n > 100) {
      if (n > 1000) return -1;
    }
  }
  return count;
}
#line 120
Tensor host_decides(Tensor x) {
  int n = halvings(static_cast<int>(x.size(0)) * 4);
  while (true) {
    switch (n) { case 3: case 2: --n; }  // NOLINT(bugprone-switch-missing-default-case)
    if (n == 1) break;
  }
  const char* name = n == 1 ? "one" : "many";
  if (name[0] == 'm') { x = x + 1; } if (name[0] == 'o') { x = x + 2; }
  return x;
}
#line 131
Tensor retraced(Tensor x) {
  Tensor y = x;
  if (x[1] < 0) {
    int first = 1;
    for (;;) { y = y + first; first = 0; if (y[0] > 3) break; }
  }
  y = x[x[0]];
  const bool is_pair = x.size(0) == 2;
  if (is_pair) y = y + 1;
  return y;
}
// clang-format on

}  // namespace
