// What calls cost in compiles, memory and threads.
#include <malloc.h>

#include <vector>

#include "tests/parity/parity.h"
#include "tests/support/cache_folder.h"

using namespace dy2st;
using namespace parity_test;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

namespace {

using Caches = test::CacheFolder;

TEST_F(Caches, WrappersOfOneFunctionShareItsCode) {
  const auto wrap = [](int scale) {
    return to_static([scale](const Tensor& x) { return x * scale; });
  };
  const auto first = wrap(2);
  first(i64(1));
  EXPECT_THAT(files(), SizeIs(1));
  std::filesystem::remove(files()[0]);
  const auto second = wrap(2);
  EXPECT_EQ(second(i64(3)).item<int>(), 6);
  EXPECT_EQ(second.stats().compiles, 1);
  EXPECT_THAT(files(), IsEmpty());
  for (int scale = 3; scale < 20; ++scale) EXPECT_EQ(wrap(scale)(i64(1)).item<int>(), scale);
  EXPECT_THAT(files(), SizeIs(1));
  EXPECT_EQ(first(i64(4)).item<int>(), 8);
  EXPECT_EQ(first.stats().compiles, 1);
}

TEST_F(Caches, SharedCodeReportsEachFunctionsOwnLine) {
  constexpr int kLine = __LINE__;
  const auto first = to_static([](const Tensor& i) { return arange(3)[i]; });
  const auto second = to_static([](const Tensor& i) { return arange(3)[i]; });
  EXPECT_THAT([&] { first(scalar(5)); },
              testing::ThrowsMessage<Error>(HasSubstr(":" + std::to_string(kLine + 1) + ":")));
  EXPECT_THAT([&] { second(scalar(5)); },
              testing::ThrowsMessage<Error>(HasSubstr(":" + std::to_string(kLine + 2) + ":")));
  EXPECT_THAT(files(), SizeIs(1));
}

TEST(Memory, StaysFlatOverManyCalls) {
  int offset = 0;
  const auto traced = to_static([&](Tensor x) {
    while (max(x) > 1) x = x / 2 - offset % 2;
    return x;
  });
  const auto pure = to_static([](const Tensor& x, int n) { return x + n; });
  const auto heap_after = [&](int calls) {
    for (offset = 0; offset < calls; ++offset) pure(traced(full({100}, 9)), offset / 3);
    return mallinfo2().uordblks;
  };
  const size_t warm = heap_after(100);
  EXPECT_LE(heap_after(10'000), warm + 4096);
}

TEST(Threads, TheirNumberChangesNoBit) {
  const int before = num_threads();
  const Tensor a = RandomGenerator(1).normal({700, 900}, float64);
  const auto eager = [](const Tensor& x) {
    return concat({sum(x, 0), matmul(transpose(x), softmax(x, 1))[0], reshape(sum(x), {1})});
  };
  const auto fast = to_static(eager);
  const Tensor expected = eager(a);
  for (const int count : {1, 2, 3, 7}) {
    set_num_threads(count);
    EXPECT_EQ(num_threads(), count);
    EXPECT_THAT(eager(a), AllClose(expected, 0, 0));
    EXPECT_THAT(fast(a), AllClose(expected, 0, 0));
  }
  EXPECT_THROW(set_num_threads(0), Error);
  EXPECT_THROW(set_num_threads(1025), Error);
  set_num_threads(before);
}

Tensor halve_logged(Tensor x, std::vector<float>& history) {
  int trips = 0;
  while (true) {
    x /= 2;
    ++trips;
    if (max(x) < 1) return x + trips;
    history.push_back(max(x).to_vector<float>()[0]);
  }
}

TEST(GraphBreaks, TripsWithLittleToComputeRunEagerly) {
  const auto fast = to_static(halve_logged, {.allow_graph_breaks = true});
  const auto graphs_for = [&](int64_t length) {
    std::vector<float> expected;
    std::vector<float> history;
    const Tensor x = full({length}, 5000);
    EXPECT_THAT(fast(x, history), AllClose(halve_logged(x, expected), 0, 0));
    EXPECT_EQ(history, expected);
    return fast.stats().graphs;
  };
  EXPECT_LE(graphs_for(10), 4);
  EXPECT_THAT(fast.explain(), HasSubstr("the rest run eagerly"));
  EXPECT_GE(graphs_for(100'000), 13);
  EXPECT_THAT(fast.explain(), Not(HasSubstr("eagerly")));
}

constexpr int kFirstLine = __LINE__ + 2;
Tensor add_one(const Tensor& x, bool first) {
  if (first) return x + 1;
  return x + 1;
}

TEST(GraphLines, AreThoseOfTheLastCallThoughEqualGraphsShareCode) {
  auto fast = to_static(add_one);
  for (const int offset : {0, 1, 0, 1, 1}) {
    fast(ones({20}), offset == 0);
    const std::string line = std::to_string(kFirstLine + offset);
    EXPECT_THAT(fast.graph(), HasSubstr("resources_test.cc\":" + line));
    EXPECT_THAT(fast.graph(GraphFormat::kDot), HasSubstr("resources_test.cc:" + line));
  }
  EXPECT_EQ(fast.stats().compiles, 1);
}

}  // namespace
