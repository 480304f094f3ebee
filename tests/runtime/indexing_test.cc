#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "tests/runtime/arrays.h"

namespace dy2st::runtime::test {
namespace {

/// The offsets in a row-major [4,5,6] array of the entries `indices` along `axis`.
std::vector<int64_t> offsets_of(const std::vector<int64_t>& indices, int axis) {
  const int64_t entry = std::array{30, 6, 1}[axis];
  const int64_t span = std::array{120, 30, 6}[axis];
  std::vector<int64_t> offsets;
  for (int64_t start = 0; start < 120; start += span) {
    for (const int64_t index : indices) {
      for (int64_t i = 0; i < entry; ++i) offsets.push_back(start + (index * entry) + i);
    }
  }
  return offsets;
}

TEST(Take, MatchesALoopOnEveryAxisAndLayout) {
  for (const Layout layout : kLayouts) {
    const ArrayPtr x = random<double>({4, 5, 6}, layout);
    const std::vector<double> values = read<double>(x);
    for (const ArrayPtr& indices :
         {make<int64_t>({3, 0, 3, 1}, {2, 2}), scalar<int64_t>(2), make<int64_t>({})}) {
      for (const int axis : {0, 1, 2}) {
        std::vector<double> expected;
        for (const int64_t offset : offsets_of(read<int64_t>(indices), axis))
          expected.push_back(values[offset]);
        EXPECT_TRUE(holds(run(Op::kTake, {x, indices}, {axis}), expected)) << describe(x) << axis;
      }
    }
  }
}

TEST(Put, MatchesALoopAndTheLastOneWins) {
  const ArrayPtr x = random<float>({4, 5, 6}, Layout::kReversed);
  const std::vector<int64_t> indices = {3, 0, 3};
  for (const int axis : {0, 1, 2}) {
    Extents extents = x->type().extents;
    extents[axis] = 3;
    for (const ArrayPtr& v : {random<float>(extents, Layout::kColumnMajor, 2), scalar(9.0F)}) {
      const std::vector<float> values = read<float>(v);
      std::vector<float> expected = read<float>(x);
      size_t next = 0;
      for (const int64_t offset : offsets_of(indices, axis))
        expected[offset] = values[next++ % values.size()];
      EXPECT_TRUE(holds(run(Op::kPut, {x, make(indices), v}, {axis}), expected)) << axis;
    }
  }
}

TEST(Update, ReplacesOnlyTheSlice) {
  const ArrayPtr x = make<int32_t>({0, 1, 2, 3, 4, 5}, {2, 3});
  const ArrayPtr v = make<int32_t>({6, 7, 8, 9}, {2, 2});
  EXPECT_TRUE(holds<int32_t>(run(Op::kUpdate, {x, v}, {0, 1, 2, 2, -2, 2}), {7, 1, 6, 9, 4, 8}));
  EXPECT_TRUE(
      holds<int32_t>(run(Op::kUpdate, {x, scalar(9)}, {1, 1, 1, 0, 1, 2}), {0, 1, 2, 9, 9, 5}));
  EXPECT_TRUE(holds<int32_t>(x, {0, 1, 2, 3, 4, 5}));
}

TEST(Concat, JoinsAlongEitherAxis) {
  const ArrayPtr x = make<int32_t>({0, 1, 2, 3}, {2, 2});
  const ArrayPtr turned = run(Op::kPermute, {x}, {1, 0});
  EXPECT_TRUE(holds<int32_t>(run(Op::kConcat, {x, turned}, {0}), {0, 1, 2, 3, 0, 2, 1, 3}));
  EXPECT_TRUE(holds<int32_t>(run(Op::kConcat, {x, make<int32_t>({}, {2, 0}), turned}, {1}),
                             {0, 1, 0, 2, 2, 3, 1, 3}));
}

TEST(Nonzero, ListsTheTruePositions) {
  const ArrayPtr positions = run(Op::kNonzero, {make<Bool>({0, 1, 1, 0, 1, 0})});
  EXPECT_TRUE(holds<int64_t>(positions, {1, 2, 4}));
  EXPECT_TRUE(holds<int64_t>(run(Op::kExtent, {positions}, {0}), {3}));
  EXPECT_TRUE(holds<int64_t>(run(Op::kNonzero, {make<Bool>({0, 0})}), {}));
}

TEST(ArgSort, IsStableWithNanLast) {
  const ArrayPtr x = make<double>({kNan, 0.0, -kNan, -0.0, kInfinity, -1, 0.0});
  EXPECT_TRUE(holds<int64_t>(run(Op::kArgSort, {x}, {0, 0, 7}), {5, 1, 3, 6, 4, 0, 2}));
}

template <class T>
void expect_sorted_columns(int64_t length) {
  const ArrayPtr x = random<T>({length, 3});
  const std::vector<T> values = read<T>(x);
  std::vector<int64_t> expected(values.size());
  for (int64_t column = 0; column < 3; ++column) {
    std::vector<int64_t> order(length);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int64_t i) { return std::pair(values[(i * 3) + column], i); });
    for (int64_t i = 0; i < length; ++i) expected[(i * 3) + column] = order[i];
  }
  EXPECT_TRUE(holds(run(Op::kArgSort, {x}, {0, 0, length}), expected)) << describe(x);
}

TEST(ArgSort, MatchesAComparisonSortInEveryDType) {
  for (const DType dtype : {bool_, int32, int64, float32, float64}) {
    for (const int64_t length : {0, 40, 1000}) {
      visit_dtype(dtype, [&]<class T>(T) { expect_sorted_columns<T>(length); });
    }
  }
}

}  // namespace
}  // namespace dy2st::runtime::test
