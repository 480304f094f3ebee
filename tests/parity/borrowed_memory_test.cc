// A static call reads from the caller's memory what an eager one would.
#include <algorithm>
#include <array>

#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

const Tensors kCounts = {i64(3), i64(0)};

TEST(BorrowedMemory, EachCallReadsItAfresh) {
  std::vector<float> memory = {1, 2};
  const Tensor view = from_memory(memory, {2});
  auto f = to_static([](Tensor x) {
    while (sum(x) < 10) x *= 2;
    return x;
  });
  EXPECT_THAT(f(view).to_vector<float>(), testing::ElementsAre(4, 8));
  memory[0] = 5;
  EXPECT_THAT(f(view).to_vector<float>(), testing::ElementsAre(10, 4));
  EXPECT_THAT(memory, testing::ElementsAre(5, 2));
  EXPECT_EQ(f.stats().compiles, 1);
}

TEST(BorrowedMemory, WritesBetweenOpsAreSeenByLaterOpsOnly) {
  expect_never_wrong(
      [](Tensor n) {
        std::vector<int64_t> memory = {1, 2};
        const Tensor view = from_memory(memory, {2});
        const Tensor first = view + n;
        memory[0] = 10;
        const Tensor second = view + n;
        std::fill(memory.begin(), memory.end(), 7);
        const Tensor third = view + n;
        memory[1] = n.item<int64_t>();
        return Tensors{first, second, third, view + 0};
      },
      kCounts, {"[2] 4 5 [2] 13 5 [2] 10 10 [2] 7 3", "[2] 1 2 [2] 10 2 [2] 7 7 [2] 7 0"});
}

TEST(BorrowedMemory, WritesInATensorLoop) {
  expect_never_wrong(
      [](Tensor n) {
        std::array<int64_t, 1> memory = {1};
        const Tensor view = from_memory(memory, {1});
        Tensor total = i64(0);
        for (; n > 0; n -= 1) {
          total += view;
          memory[0] *= 2;
        }
        return total;
      },
      kCounts, {"[1] 7", "[1] 0"});
}

TEST(BorrowedMemory, MemoryMayDieBeforeTheGraphRuns) {
  expect_one_graph(
      [](Tensor n) {
        Tensor total = i64(0);
        for (; n > 0; n -= 1) {
          const std::vector<int64_t> memory(64, 2);
          total += sum(from_memory(memory, {64}));
        }
        const std::vector<int64_t> reused(64, -1);
        return total + reused[0];
      },
      kCounts, {"[1] 383", "[1] -1"});
}

}  // namespace
