#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "runtime/sum_order.h"
#include "tests/runtime/arrays.h"

namespace dy2st::runtime::test {
namespace {

using Extrema = EveryIsa;
INSTANTIATE_TEST_SUITE_P(, Extrema, EveryIsa::all(), EveryIsa::name);

/// Along the middle one of three axes.
template <class T>
void expect_extrema(const ArrayPtr& x) {
  const std::vector<T> values = read<T>(x);
  const int64_t terms = x->type().extents[1];
  const int64_t inner = x->type().extents[2];
  for (const bool highest : {true, false}) {
    std::vector<T> extremes;
    std::vector<int64_t> positions;
    for (int64_t result = 0; result < x->numel() / terms; ++result) {
      const T* line = &values[(result / inner * terms * inner) + (result % inner)];
      int64_t best = 0;
      for (int64_t i = 1; i < terms && !std::isnan(line[best * inner]); ++i) {
        const T term = line[i * inner];
        if (std::isnan(term) || (highest ? term > line[best * inner] : term < line[best * inner]))
          best = i;
      }
      extremes.push_back(line[best * inner]);
      positions.push_back(best);
    }
    EXPECT_TRUE(holds(run(highest ? Op::kMax : Op::kMin, {x}, {1}), extremes)) << describe(x);
    EXPECT_TRUE(holds(run(highest ? Op::kArgMax : Op::kArgMin, {x}, {1}), positions))
        << describe(x);
  }
}

TEST_P(Extrema, MatchALoopInEveryDTypeAndLayout) {
  for (const Extents& extents :
       {Extents{3, 1, 1}, {90, 3, 1}, {3, 77, 1}, {2, 5, 70}, {2, 300, 3}, {0, 2, 2}}) {
    for (const Layout layout : kLayouts) {
      for (const DType dtype : {bool_, int32, int64, float32, float64}) {
        visit_dtype(dtype, [&]<class T>(T) { expect_extrema<T>(random<T>(extents, layout)); });
      }
    }
  }
}

TEST_P(Extrema, TheFirstTieWinsAcrossBlocksAndThreads) {
  for (const Extents& extents : {Extents{1, 70'001, 1}, {1, 35'001, 2}, {7001, 10, 1}}) {
    expect_extrema<int32_t>(random<int32_t>(extents));
    expect_extrema<float>(random<float>(extents));
  }
}

TEST_P(Extrema, FindALoneValueWhereverItIs) {
  constexpr int64_t kLength = 2 * (kLaneBlock + 9);
  for (const int64_t position : {int64_t{0}, int64_t{255}, kLaneBlock + 3, kLength - 3}) {
    std::vector<Bool> flags(kLength);
    std::vector<double> values = read<double>(random<double>({kLength}));
    flags[position] = 1;
    values[position] = values[position + 2] = kNan;
    for (const Extents& extents : {Extents{1, kLength, 1}, {1, kLength / 2, 2}}) {
      expect_extrema<Bool>(make(flags, extents));
      expect_extrema<double>(make(values, extents));
    }
  }
}

TEST_P(Extrema, ZerosAreOrderedButTie) {
  const ArrayPtr zeros = make<float>({-0.0F, 0.0F, -0.0F});
  EXPECT_TRUE(holds<float>(run(Op::kMax, {zeros}, {0}), {0.0F}));
  EXPECT_TRUE(holds<float>(run(Op::kMin, {zeros}, {0}), {-0.0F}));
  EXPECT_TRUE(holds<int64_t>(run(Op::kArgMax, {zeros}, {0}), {0}));
}

TEST_P(Extrema, AnEmptyAxisGivesTheIdentity) {
  EXPECT_TRUE(holds<double>(run(Op::kMax, {make<double>({})}, {0}), {-kInfinity}));
  EXPECT_TRUE(holds<int32_t>(run(Op::kMin, {make<int32_t>({})}, {0}),
                             {std::numeric_limits<int32_t>::max()}));
  EXPECT_TRUE(holds<Bool>(run(Op::kMin, {make<Bool>({}, {0, 2})}, {0}), {1, 1}));
  EXPECT_TRUE(holds<int64_t>(run(Op::kArgMax, {make<float>({})}, {0}), {0}));
}

}  // namespace
}  // namespace dy2st::runtime::test
