// The kernels that sort, search and scatter, against plain loops, at sizes that reach each method.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "tests/runtime/arrays.h"

namespace dy2st::runtime::test {
namespace {

class Sorting : public EveryIsa {};
INSTANTIATE_TEST_SUITE_P(, Sorting, EveryIsa::all(), EveryIsa::name);

template <class T>
bool is_before(T a, T b) {
  return a < b || (std::isnan(b) && !std::isnan(a));
}

/// Compares the sorts of each row of a matrix with a comparison sort that keeps ties in order.
template <class T>
void expect_sorted_rows(const ArrayPtr& x, bool descending) {
  const int64_t length = x->type().extents[1];
  const std::vector<T> values = read<T>(x);
  std::vector<std::vector<int64_t>> orders;
  std::vector<T> sorted;
  for (const T* row = values.data(); row != values.data() + values.size(); row += length) {
    std::vector<int64_t>& order = orders.emplace_back(length);
    std::iota(order.begin(), order.end(), 0);
    const auto precedes = [&](int64_t i, int64_t j) {
      return descending ? is_before(row[j], row[i]) : is_before(row[i], row[j]);
    };
    std::ranges::sort(
        order, [&](int64_t i, int64_t j) { return i < j ? !precedes(j, i) : precedes(i, j); });
    for (const int64_t i : order) sorted.push_back(row[i]);
  }
  EXPECT_TRUE(holds(run(Op::kSort, {x}, {1, descending}), sorted)) << describe(x);
  for (const int64_t count : {int64_t{1}, length / 20, length / 2, length}) {
    std::vector<int64_t> firsts;
    for (const auto& order : orders)
      firsts.insert(firsts.end(), order.begin(), order.begin() + count);
    EXPECT_TRUE(holds(run(Op::kArgSort, {x}, {1, descending, count}), firsts))
        << describe(x) << count;
  }
}

TEST_P(Sorting, MatchesAStableSortInEveryDTypeAndLayout) {
  for (const DType dtype : {bool_, int32, int64, float32, float64}) {
    visit_dtype(dtype, []<class T>(T) {
      for (const Extents& extents :
           {Extents{1, 1}, {2, 40}, {5, 3}, {37, 129}, {16, 256}, {3, 2000}}) {
        for (const Layout layout : {Layout::kRowMajor, Layout::kColumnMajor, Layout::kReversed}) {
          expect_sorted_rows<T>(random<T>(extents, layout), layout == Layout::kReversed);
        }
      }
    });
  }
}

TEST_P(Sorting, TellsApartKeysThatDifferOnlyInTheirLowBits) {
  std::vector<int64_t> values = read<int64_t>(random<int64_t>({500}));
  values[7] = INT64_MIN;
  values[300] = INT64_MAX;
  for (const bool descending : {false, true}) {
    expect_sorted_rows<int64_t>(make(values, {1, 500}), descending);
    expect_sorted_rows<int64_t>(make(std::vector(100, INT64_MIN), {1, 100}), descending);
  }
}

TEST_P(Sorting, PutsNansOfEitherSignLastAndTheNegativeZeroFirst) {
  const ArrayPtr x = make<double>({0.0, -kNan, kInfinity, -0.0, kNan, -kInfinity});
  EXPECT_TRUE(
      holds<double>(run(Op::kSort, {x}, {0, 0}), {-kInfinity, -0.0, 0.0, kInfinity, kNan, kNan}));
  std::vector<float> values = read<float>(random<float>({800}));
  for (size_t i = 0; i < values.size(); i += 9) values[i] = i % 2 == 0 ? NAN : -NAN;
  expect_sorted_rows<float>(make(values, {8, 100}), true);
  expect_sorted_rows<float>(make(values, {1, 800}), false);
}

TEST_P(Sorting, SearchesOnTheRightSide) {
  std::vector<int32_t> sorted = read<int32_t>(random<int32_t>({77}));
  std::ranges::sort(sorted);
  std::vector<int32_t> keys = read<int32_t>(random<int32_t>({9003}, 2));
  std::sort(keys.begin(), keys.begin() + 1100);
  std::vector<int64_t> expected(keys.size());
  std::ranges::transform(keys, expected.begin(), [&](int32_t key) {
    return std::ranges::upper_bound(sorted, key) - sorted.begin();
  });
  EXPECT_TRUE(holds(run(Op::kSearchSorted, {make(sorted), make(keys)}, {1}), expected));
}

class AlongAxis : public EveryIsa {};
INSTANTIATE_TEST_SUITE_P(, AlongAxis, EveryIsa::all(), EveryIsa::name);

TEST_P(AlongAxis, TakesAndAddsInOrderHoweverTheIndicesRepeat) {
  const Extents extents = {2, 3, 51, 150};
  const Extents selected = {2, 3, 80, 150};
  const ArrayPtr x = random<float>(extents, Layout::kPadded);
  const ArrayPtr updates = random<float>(selected, 2);
  const std::vector<float> values = read<float>(x);
  const std::vector<float> terms = read<float>(updates);
  for (const Extents& given :
       {selected, {1, 1, 80, 1}, {2, 3, 80, 1}, {1, 3, 80, 150}, {1, 1, 80, 150}}) {
    const ArrayPtr indices = random<int64_t>(given);
    const std::vector<int64_t> each =
        read<int64_t>(run(Op::kBroadcast, {indices}, {selected.begin(), selected.end()}));
    std::vector<float> taken;
    std::vector<float> sums = values;
    for (int64_t i = 0; i < std::ssize(each); ++i) {
      const int64_t place = (((i / 150 / 80 * 51) + ((each[i] + 51) % 51)) * 150) + (i % 150);
      taken.push_back(values[place]);
      sums[place] += terms[i];
    }
    EXPECT_TRUE(holds(run(Op::kTakeAlong, {x, indices}, {2}), taken)) << describe(indices);
    EXPECT_TRUE(
        holds(run(Op::kScatter, {x, indices, updates}, {2, static_cast<int64_t>(Op::kAdd)}), sums))
        << describe(indices);
  }
}

TEST_P(AlongAxis, PutsTheLastOfSomeLongRows) {
  const ArrayPtr indices = run(Op::kAbs, {random<int64_t>({700})});
  const ArrayPtr rows = random<float>({700, 100});
  const ArrayPtr x = random<float>({60, 100}, 2);
  const std::vector<float> values = read<float>(rows);
  std::vector<float> expected = read<float>(x);
  for (int64_t row = 0; const int64_t index : read<int64_t>(indices)) {
    std::copy_n(&values[100 * row++], 100, &expected[100 * index]);
  }
  EXPECT_TRUE(holds(run(Op::kPut, {x, indices, rows}, {0}), expected));
}

}  // namespace
}  // namespace dy2st::runtime::test
