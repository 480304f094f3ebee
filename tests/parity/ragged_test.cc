// Ragged tensors in one graph: as values, arguments, results and loop state.
#include <utility>
#include <vector>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

using R = RaggedTensor;
using Rs = std::vector<RaggedTensor>;

Tensor ints(const std::vector<int64_t>& values) { return tensor(values); }

const Tensors kLengths = {ints({2, 0, 1, 2}), ints({0, 5, 0, 0}), ints({1, 1, 1, 2})};
constexpr Graph kLoop = {.min_whiles = 1};
constexpr Graph kLarge = {.max_ops = 5000};

RaggedTensor rows_of(const Tensor& lengths) {
  return R::from_row_lengths(f32({7, 8, 9, -1, 5}), lengths);
}

/// Of ragged rank 2 with a dense axis, and no extent that is known before the graph runs.
RaggedTensor nested(const Tensor& lengths) {
  const RaggedTensor counts = ragged_range(lengths[lengths != 1]);
  const Tensor numbers = arange(sum(counts.flat_values()) * 2).astype(float32);
  return R::from_row_splits(
      R::from_row_lengths(reshape(sin(numbers), {-1, 2}), counts.flat_values()),
      counts.row_splits());
}

Tensors ragged_basics(Tensor lengths) {
  const RaggedTensor r = rows_of(lengths) * 2;
  return {r.row_splits(), sum(r, 1).to_tensor(), mean(r, 1).to_tensor(), r.to_tensor(-9),
          r[0].to_tensor()};
}

Tensor loop_over_ragged_rows(Tensor lengths) {
  const RaggedTensor r = rows_of(lengths);
  Tensor total = scalar(0.f);
  for (int64_t i = 0; i < r.nrows(); ++i) {
    const Tensor row = r[i].to_tensor();
    if (row.size(0) == 0) continue;
    if (min(row) < 0) break;
    total = total * 10 + max(row);
  }
  return total;
}

TEST(Ragged, Basics) {
  expect_one_graph(
      ragged_basics, {kLengths[0], kLengths[1]},
      {"[5] 0 2 2 3 5 [4] 30 0 18 8 [4] 15 nan 18 4 [4,2] 14 16 -9 -9 18 -9 -2 10 [2] 14 16",
       "[5] 0 0 5 5 5 [4] 0 56 0 0 [4] nan 11.2 nan nan [4,5] -9 -9 -9 -9 -9 14 16 18 -2 10 -9 -9 "
       "-9 -9 -9 -9 -9 -9 -9 -9 [0]"});
}

TEST(Ragged, IsMovedAndChosenUnderATensorCondition) {
  const auto fn = [](const Tensor& lengths) {
    RaggedTensor r = rows_of(lengths);
    RaggedTensor other = r * 2;
    const Tensor chosen = sum(lengths[0] > 0 ? r : other, 1).to_tensor();
    if (lengths[1] > 0) r = std::move(other);  // NOLINT(performance-move-const-arg)
    return Tensors{chosen, r.to_tensor()};
  };
  expect_one_graph(fn, kLengths);
}

TEST(Ragged, LoopOverRows) {
  expect_one_graph(loop_over_ragged_rows, kLengths, {"[] 89", "[] 0", "[] 789"}, kLoop);
}

TEST(Ragged, BadRowLengths) { expect_throws_alike(ragged_basics, kLengths[0], ints({2, 0, 1, 3})); }

Rs selections(Tensor lengths) {
  const RaggedTensor x = nested(lengths);
  const int64_t first = lengths[0].item<int64_t>();
  return {x[-1],
          x[Slice(first)],
          x[Slice({}, {}, -2)],
          x[{Slice(), Slice(1), Slice(-first, {}, -1), 0}],
          x[argsort(x.row_lengths())],
          x[x > 0],
          x[sum(sum(x, 3), 2) > 0],
          x[x.row_lengths() > 0]};
}

Rs combinations(Tensor lengths) {
  const RaggedTensor x = nested(lengths);
  const Tensor padded = x.to_tensor(-9);
  return {concat({x, x}),
          concat({x, x * 2}, 1),
          concat({x, -x}, 2),
          padded,
          R::from_tensor(padded, -9),
          R::from_value_rowids(x.values(), x.value_rowids()),
          where(x > 0, x - mean(x, 2, true), reshape(x.row_lengths(), {-1, 1, 1, 1}))};
}

Rs reductions(Tensor lengths) {
  const RaggedTensor x = nested(lengths);
  return {sum(x),     max(x),     mean(x, 0),    min(x, 1),
          prod(x, 2), prod(x, 3), any(x > 0, 2), sum(x > 0, 2)};
}

const Tensors kOutlines = {ints({3, 0, 1, 4}), ints({0, 6, 2, 0}), ints({1, 1, 0, 1})};

TEST(Ragged, Selections) { expect_one_graph(selections, kOutlines, {}, kLarge); }
TEST(Ragged, Combinations) { expect_one_graph(combinations, kOutlines, {}, kLarge); }
TEST(Ragged, Reductions) { expect_one_graph(reductions, kOutlines, {}, kLarge); }

RaggedTensor peeled(Tensor lengths) {
  RaggedTensor r = rows_of(lengths);
  for (int trips = 1; max(r.row_lengths()) > 1; ++trips) {
    r = r[{Slice(), Slice(1)}];
    r += trips;
    if (any(r > 11)) return r[r.row_lengths() > 0];
  }
  return r;
}

TEST(Ragged, IsLoopState) {
  expect_one_graph(peeled, kLengths,
                   {"1 [5] 0 1 1 1 2 [2] 9 6", "1 [2] 0 3 [3] 12 2 8", "1 [5] 0 0 0 0 1 [1] 6"},
                   kLoop);
}

struct Batch {
  RaggedTensor rows;
  int64_t count = 0;

  void append(RaggedTensor more) {
    rows = concat({rows, std::move(more)});
    count = rows.nrows();
  }
};

Batch grown(Tensor lengths) {
  Batch batch{ragged<float>({{1}, {}})};
  RaggedTensor other = rows_of(lengths);
  while (sum(batch.rows) < 12) batch.append(other[Slice(0, 2)]);
  if (batch.count > 4) std::swap(batch.rows, other);
  RaggedTensor longer;
  if (batch.rows.nrows() > other.nrows()) {
    longer = batch.rows;
  } else {
    longer = other;
  }
  batch.rows = lengths[0] > 0 ? longer * 2 : other;
  return batch;
}

TEST(Ragged, IsAMemberAndIsChosenBetween) { expect_one_graph(grown, kLengths, {}, kLoop); }

TEST(Ragged, DifferentRaggedRanksAreRefused) {
  const auto either = [](Tensor lengths) {
    RaggedTensor r = rows_of(lengths);
    if (lengths[0] > 0) r = r[0];
    return r;
  };
  expect_refused(either, kLengths[0], "`r`");
}

RaggedTensor centred(const RaggedTensor& x) { return x - mean(x, 1, true); }

void shrink(RaggedTensor& x, int limit) {
  while (max(x) > limit) x = x[x < max(x)];
}

TEST(Ragged, IsAnArgumentOfAnyExtents) {
  const auto fast = to_static(centred);
  for (int rows = 0; rows < 40; ++rows) {
    const RaggedTensor x = ragged_range(arange(rows) % 5) * 0.1f;
    for (int call = 0; call < 3; ++call) EXPECT_THAT(fast(x), AllClose(centred(x), 0, 0));
  }
  EXPECT_LE(fast.stats().compiles, 4);
  EXPECT_EQ(fast.stats().shortcuts, 40);
  EXPECT_THAT(fast(nested(kOutlines[0])[0]), AllClose(centred(nested(kOutlines[0])[0]), 0, 0));
  EXPECT_THAT(fast(eye(2)), RaggedEq(eye(2) - 0.5));
  EXPECT_EQ(fast.stats().graphs, 1);
  EXPECT_PARITY(shrink, rows_of(kLengths[0]), 6);
}

TEST(Ragged, CanBeFrozen) {
  const auto frozen = to_static(centred).freeze(rows_of(kLengths[0]));
  for (const Tensor& lengths : kLengths) {
    EXPECT_THAT(frozen(rows_of(lengths)), AllClose(centred(rows_of(lengths)), 0, 0));
  }
  EXPECT_THROW(frozen(f32({7, 8, 9, -1, 5})), Error);
}

/// Both modes throw, and with one message.
void expect_same_error(RaggedTensor (*fn)(const Tensor&), const Tensors& inputs) {
  for (const Tensor& input : inputs) {
    const parity::Report report = parity::check({}, fn, input);
    EXPECT_EQ(report.verdict, parity::Verdict::kAgree) << report.detail;
    EXPECT_THAT(report.detail, testing::StartsWith("both throw dy2st::Error")) << input;
  }
}

TEST(Ragged, BadPartitionsGiveTheEagerMessage) {
  expect_same_error([](const Tensor& x) { return sum(rows_of(x), 1); },
                    {ints({2, -1, 4}), ints({2, 1, 1}), ints({INT64_MAX, INT64_MAX, 7})});
  expect_same_error(
      [](const Tensor& x) { return sum(R::from_row_splits(ones({5}), x[x != -1]), 1); },
      {ints({-1, -1, -1}), ints({1, 5, -1}), ints({0, 1 << 30, 5}), ints({0, 2, 4})});
  expect_same_error([](const Tensor& x) { return R::from_value_rowids(ones({2}), x, 3); },
                    {ints({1, 0}), ints({-1, 0}), ints({0, 3})});
  expect_same_error([](const Tensor& x) { return R::from_tensor(ones({2, 2}), x); },
                    {ints({1, 3})});
  expect_same_error([](const Tensor& x) { return rows_of(kLengths[0]) + rows_of(x); },
                    {kLengths[1]});
  expect_same_error([](const Tensor& x) { return rows_of(x) + x[x > 0]; }, {kLengths[0]});
  expect_same_error([](const Tensor& x) { return rows_of(x)[x[1]]; }, {kLengths[1]});
  expect_same_error([](const Tensor& x) { return ragged_range(x); }, {ints({INT64_MAX})});
}

}  // namespace
