#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "tests/runtime/arrays.h"

namespace dy2st::runtime::test {
namespace {

TEST(CumulativeSum, AddsInOrderOnEveryAxisAndLayout) {
  const Extents extents = {40, 50, 60};  // Enough for threads.
  for (const Layout layout : kLayouts) {
    const ArrayPtr x = random<float>(extents, layout);
    for (const int axis : {0, 1, 2}) {
      std::vector<float> expected = read<float>(x);
      const int64_t stride = row_major_strides(extents)[axis];
      for (int64_t i = 0; i < x->numel(); ++i) {
        if (i / stride % extents[axis] != 0) expected[i] += expected[i - stride];
      }
      EXPECT_TRUE(holds(run(Op::kCumulativeSum, {x}, {axis}), expected)) << describe(x) << axis;
    }
  }
}

TEST(CumulativeSum, WrapsIntegersAndTakesNoElements) {
  using Limits = std::numeric_limits<int32_t>;
  EXPECT_TRUE(holds<int32_t>(run(Op::kCumulativeSum, {make<int32_t>({Limits::max(), 1})}, {0}),
                             {Limits::max(), Limits::min()}));
  EXPECT_EQ(run(Op::kCumulativeSum, {make<float>({}, {3, 0})}, {1})->type(),
            (Type{float32, {3, 0}}));
}

TEST(SearchSorted, CountsTheLesserForKeysInAnyOrder) {
  std::vector<int64_t> sorted = read<int64_t>(random<int64_t>({300}));
  std::ranges::sort(sorted);
  std::vector<int64_t> keys = read<int64_t>(random<int64_t>({9000}, 2));
  keys.insert(keys.end(), {-99, 99, 99, -99});
  std::sort(keys.begin(), keys.begin() + 200);
  std::vector<int64_t> expected(keys.size());
  std::ranges::transform(keys, expected.begin(), [&](int64_t key) {
    return std::ranges::lower_bound(sorted, key) - sorted.begin();
  });
  EXPECT_TRUE(holds(run(Op::kSearchSorted, {make(sorted), make(keys)}, {0}), expected));
}

TEST(SearchSorted, PutsNanLastAndTakesNoElements) {
  const ArrayPtr keys = make<double>({kNan, kInfinity, -0.0, kNan});
  EXPECT_TRUE(holds<int64_t>(
      run(Op::kSearchSorted, {make<double>({-1, 0, kInfinity, kNan}), keys}, {0}), {3, 2, 1, 3}));
  EXPECT_TRUE(holds<int64_t>(run(Op::kSearchSorted, {make<double>({}), keys}, {0}), {0, 0, 0, 0}));
}

}  // namespace
}  // namespace dy2st::runtime::test
