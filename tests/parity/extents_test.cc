// Extents that depend on values: between branches, between trips, and from masks and bounds.
#include <gmock/gmock.h>
#include <cstdint>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

const Tensors kCounts = {i64(5), i64(0), i64(1), i64(2), i64(7)};
const Tensors kSigns = {f32({1, -2, 3, 4}), f32({-1, -2, -3, -4}), f32({-1, 2, -3, -4}),
                        f32({1, 2, 3, 4})};

TEST(Extents, DoublesUntil) {
  const auto fn = [](Tensor n) {
    Tensor x = ones({1});
    while (n > x.size(0)) x = concat({x, x + 1});
    return x * x.size(0);
  };
  expect_one_graph(fn, {i64(3), i64(0), i64(2)}, {"[4] 4 8 8 12", "[1] 1", "[2] 2 4"},
                   {.min_whiles = 1});
}

TEST(Extents, BranchesDiffer) {
  const auto fn = [](Tensor n) {
    const Tensor x = arange(3);
    if (n > 2) return x[Slice(0, 2)];
    return x * n;
  };
  expect_one_graph(fn, {i64(5), i64(2)}, {"[2] 0 1", "[3] 0 2 4"}, {.min_conds = 1});
}

TEST(Extents, Sieve) {
  const auto fn = [](Tensor n) {
    Tensor rest = arange(20)[Slice(2)];
    for (; n > 0 && rest.size(0) > 0; n -= 1) rest = rest[rest % rest[0] != 0];
    return rest;
  };
  expect_one_graph(fn, {i64(2), i64(6), i64(30)}, {"[6] 5 7 11 13 17 19", "[2] 17 19", "[0]"},
                   {.min_whiles = 1});
}

TEST(Extents, JoinOnOneAxisAndThenAnother) {
  const auto fn = [](Tensor n) {
    Tensor x = reshape(arange(6), {2, 3});
    if (n > 1) x = concat({x, x});
    if (n % 2 == 1) x = x[{Slice(), Slice(1)}];
    for (int i = 0; n > i; ++i) {
      if (i == 3) return transpose(x);
      if (i == 1) continue;
      x = concat({x, sum(x, 1, true)}, 1);
    }
    return x;
  };
  expect_one_graph(fn, kCounts);
}

TEST(Extents, SizesAreNumbers) {
  const auto fn = [](const Tensor& x) {
    const Tensor kept = x[x > 0];
    const int64_t n = kept.size(0);
    const Shape shape = kept.shape();
    Tensor grid = full({n + 1, 2}, kept.numel()) + eye(n + 1)[{Slice(), Slice(0, 1)}];
    if (shape[0] % 2 == 1 || shape == x.shape()) grid = reshape(grid, {-1, n + 1});
    return std::tuple(grid, zeros(shape), x[Slice(n, -1)], shape != Shape{0}, n);
  };
  expect_one_graph(fn, kSigns);
}

TEST(Extents, EveryKindOfOp) {
  const auto fn = [](const Tensor& x) {
    const Tensor v = x[x > 0];
    const Tensor m = expand_dims(v, 1) * v + 1;
    Tensor written = m;
    written.at(Slice(1), Slice({}, {}, -2)) += 3;
    written.at(m > 4) = m[m > 4] * 2;
    written.at(argsort(-v)) = v;
    RandomGenerator random(3);
    return Tensors{matmul(m, v),
                   matmul(m, m),
                   softmax(m, 1),
                   mean(m, 0),
                   logsumexp(v),
                   written,
                   stack({v, v}, 1),
                   broadcast_to(v, {2, v.size(0)}),
                   take(x, nonzero(v)[0]),
                   nonzero(m > 3),
                   unique(m),
                   where(m > 3, v, 0),
                   any(v > 2),
                   v.copy(),
                   random.normal(m.shape()),
                   random.uniform({2}),
                   v.astype(int32) % 2};
  };
  expect_one_graph(fn, kSigns, {}, {.max_ops = 3000});
}

TEST(Extents, BoundsFromTensors) {
  const auto fn = [](const Tensor& n) {
    const Tensor x = arange(6);
    const int i = n.item<int>();
    return Tensors{x[Slice(n)],   x[Slice(-n, n + 3, 2)], x[Slice(i, 0, -1)], arange(n),
                   arange(i - 3), arange(n, -2, -2),      arange(0.5, n, 1.5)};
  };
  expect_one_graph(fn, kCounts);
}

TEST(Extents, BroadcastWhereOneOfThemTurnsOutToBeOne) {
  const auto fn = [](const Tensor& x) { return x[x > 0] + x[x < 0]; };
  expect_one_graph(fn, {f32({1, -2, 3, 4}), f32({1, -2, -3, 4}), f32({0, 0, 0, 4})},
                   {"[3] -1 1 2", "[2] -1 1", "[0]"});
  expect_throws_alike(fn, f32({1, -2, 3, 4}), f32({1, 2, 3, 4}));
}

TEST(Extents, ErrorsAreThoseOfAnEagerCall) {
  const Tensor good = f32({1, 2, -3, -4});
  const Tensor none = f32({-1, -2, -3, -4});
  const Tensor three = f32({1, 2, 3, -4});
  expect_throws_alike([](const Tensor& x) { return max(x[x > 0]); }, good, none);
  expect_throws_alike([](const Tensor& x) { return x[x > 0][1]; }, good, none);
  expect_throws_alike([](const Tensor& x) { return reshape(x[x > 0], {2, -1}); }, good, three);
  expect_throws_alike([](const Tensor& x) { return matmul(x[x > 0], x[x < 0]); }, good, three);
  expect_throws_alike([](const Tensor& x) { return stack({x[x > 0], x[x < 0]}); }, good, three);
  expect_throws_alike([](const Tensor& x) { return x[x > 1].item<float>(); }, good, three);
  expect_throws_alike([](const Tensor& x) { return x[x > 0][x[x < 0] < 0]; }, good, three);
  expect_throws_alike([](const Tensor& x) { return x[2] > 0 ? sum(x[x > 0], 1) : sum(x); }, good,
                      three);
}

TEST(Extents, ThatAreNegativeOrTooLargeThrow) {
  const auto square = [](const Tensor& n) {
    return zeros({n.item<int64_t>(), n.item<int64_t>()}) + 1;
  };
  expect_throws_alike(square, i64(2), i64(-1));
  expect_throws_alike(square, i64(2), i64(int64_t{1} << 32));
  const auto fast = to_static(square);
  EXPECT_THROW(fast(i64(1 << 28)), Error);
  EXPECT_EQ(fast(i64(3)).numel(), 9);
}

TEST(Extents, ShortHostLoopsKeepTheirShapesKnown) {
  const auto grow = [](int trips) {
    const auto fast = to_static([=](const Tensor& row) {
      Tensor x = zeros({0});
      for (int i = 0; i < trips; ++i) x = concat({x, row + i});
      return x;
    });
    EXPECT_EQ(fast(ones({2})).size(0), 2 * trips);
    return fast.stats().while_ops;
  };
  EXPECT_EQ(grow(8), 0);
  EXPECT_EQ(grow(100'000), 1);
}

// Eager code may use a size anywhere, so these split the graph and are not refused.
TEST(Extents, TheHostMayNeedASize) {
  const auto fn = [](const Tensor& x) {
    std::ostringstream log;
    Tensor kept = x[x > 0];
    if (kept.size(0) > 1) log << "many";
    kept = x[x > 1];
    for (int64_t i = 0; i < kept.size(0); ++i) log << i;
    kept = x[x > 2];
    Tensor total = sum(x);
    while (total < 20) total += std::string(kept.size(0) + 1, ' ').size();
    kept = x[x < 0];
    Tensor either = kept.size(0) > 1 ? kept : sum(kept);
    return std::tuple(log.str(), total, either + 1);
  };
  const auto fast = to_static(fn);
  for (const Tensor& x : kSigns) EXPECT_THAT(fast(x), AllClose(fn(x), 0, 0));
}

Tensor quicksort(const Tensor& x) {
  if (x.size(0) <= 1) return x;
  const Tensor rest = x[Slice(1)];
  return concat({quicksort(rest[rest < x[0]]), x[Slice(0, 1)], quicksort(rest[rest >= x[0]])});
}

TEST(Extents, RecursionOnSizesSplitsAtEachLevel) {
  const auto fast = to_static(quicksort);
  EXPECT_THAT(fast(f32({3, 1, 4, 1, 5})), AllClose(f32({1, 1, 3, 4, 5}), 0, 0));
  EXPECT_LT(fast.stats().ops, 1000);
}

TEST(Extents, ASizeThatChangesOnEveryTripCannotReachTheHost) {
  const auto fn = [](Tensor x) {
    while (sum(x) > 5) x = x[Slice(std::string(x[x > 1].size(0), ' ').find(' ') + 1)];
    return x;
  };
  expect_refused(fn, f32({1, 2, 3, 4}), "needs the host");
}

}  // namespace
