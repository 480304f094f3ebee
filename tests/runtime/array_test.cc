#include "runtime/array.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <numeric>
#include <thread>
#include <utility>
#include <vector>

#include "dy2st/error.h"
#include "runtime/buffer.h"
#include "runtime/threads.h"
#include "tests/runtime/arrays.h"

namespace dy2st::runtime::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

template <class... Others>
void run_into(ArrayPtr& target, Op op, const Attributes& attributes, const Others&... others) {
  evaluate_into(target, op, std::array<const ArrayPtr*, 1 + sizeof...(Others)>{&target, &others...},
                attributes);
}

TEST(Array, IsAlignedUnlessTiny) {
  for (const int64_t length : {33, 1000, 1 << 21}) {
    EXPECT_EQ(std::bit_cast<uintptr_t>(Array::allocate({float32, {length}})->data()) % 64, 0);
  }
}

TEST(Array, RefusesAbsurdShapes) {
  constexpr int64_t kHuge = int64_t{1} << 40;
  EXPECT_THAT([] { Array::allocate({float32, {kHuge, kHuge}}); },
              ThrowsMessage<Error>(HasSubstr("too large")));
  EXPECT_THAT([] { Array::allocate({float32, {-1}}); },
              ThrowsMessage<Error>(HasSubstr("float32[-1]")));
  EXPECT_THAT([] { Array::allocate({float32, {kHuge << 20}}); },
              ThrowsMessage<Error>(HasSubstr("out of memory")));
}

TEST(Buffer, ReusesALargeBlockForANearbySize) {
  const std::byte* first = Buffer(1'000'000).data();
  const Buffer second(1'010'000);
  EXPECT_EQ(second.data(), first);
  EXPECT_GE(second.capacity(), 1'010'000);
  EXPECT_NE(Buffer(1'000'000).data(), first);
}

TEST(Array, CopiesEveryLayout) {
  for (const Extents& extents :
       {Extents{1}, {200}, {300, 3}, {5, 1, 7, 2, 3}, {256, 301}, {2, 0}}) {
    for (const Layout layout : kLayouts) {
      const ArrayPtr x = random<float>(extents, layout);
      EXPECT_TRUE(holds(copy(*x), read<float>(x))) << describe(x);
      const ArrayPtr flags = random<Bool>(extents, layout);
      EXPECT_TRUE(holds(copy(*flags), read<Bool>(flags))) << describe(flags);
    }
  }
}

TEST(Array, ThreadsShareOnePackedCopyOfAView) {
  const ArrayPtr x = random<double>({100, 90}, Layout::kColumnMajor);
  const std::byte* theirs = nullptr;
  std::thread other([&] { theirs = x->contiguous_data(); });
  const std::byte* mine = x->contiguous_data();
  other.join();
  EXPECT_EQ(mine, theirs);
  const auto* values = reinterpret_cast<const double*>(mine);
  EXPECT_TRUE(holds(x, std::vector(values, values + x->numel())));
}

TEST(Views, ShareTheirSourceAndOutliveIt) {
  ArrayPtr x = random<float>({20, 30});
  const std::vector<float> values = read<float>(x);
  const std::byte* data = x->data();
  EXPECT_EQ(run(Op::kReshape, {x}, {600})->data(), data);
  EXPECT_EQ(run(Op::kBroadcast, {x}, {4, 20, 30})->data(), data);
  EXPECT_EQ(run(Op::kSlice, {x}, {0, 2, 10, 0, 1, 30})->data(), data);
  x = run(Op::kPermute, {x}, {1, 0});
  x = run(Op::kReshape, {x}, {30, 1, 20});
  x = run(Op::kPermute, {x}, {2, 1, 0});
  EXPECT_EQ(x->data(), data);
  EXPECT_TRUE(holds(x, values));
}

TEST(Views, SelectTheRightElements) {
  const ArrayPtr x = make<int32_t>({0, 1, 2, 3, 4, 5}, {2, 3});
  const ArrayPtr turned = run(Op::kPermute, {x}, {1, 0});
  EXPECT_TRUE(holds<int32_t>(turned, {0, 3, 1, 4, 2, 5}));
  EXPECT_TRUE(holds<int32_t>(run(Op::kReshape, {turned}, {2, 3}), {0, 3, 1, 4, 2, 5}));
  EXPECT_TRUE(holds<int32_t>(run(Op::kSlice, {x}, {1, -1, 2, 2, -2, 2}), {5, 3, 2, 0}));
  EXPECT_TRUE(holds<int32_t>(run(Op::kSlice, {x}, {9, 1, 0, 0, 1, 3}), {}));
  const ArrayPtr column = run(Op::kSlice, {x}, {0, 1, 2, 1, 1, 1});
  EXPECT_TRUE(holds<int32_t>(run(Op::kBroadcast, {column}, {2, 2, 2}), {1, 1, 4, 4, 1, 1, 4, 4}));
}

TEST(Views, TakeRunTimeAttributesInOrder) {
  const ArrayPtr x = run(Op::kIota, {scalar<int64_t>(100)}, {kDynamic});
  const auto slice = [&](int64_t start, int64_t length) {
    return run(Op::kSlice, {x, scalar(start), scalar(length)}, {kDynamic, -3, kDynamic});
  };
  EXPECT_TRUE(holds<int64_t>(slice(50, 3), {50, 47, 44}));
  EXPECT_THROW(slice(3, 3), Error);
  EXPECT_THROW(slice(kDynamic, 3), Error);
}

TEST(Views, NeverSeeLaterChangesToBorrowedMemory) {
  std::vector<float> memory(100, 1);
  ArrayPtr x = Array::borrow({float32, {100}}, memory.data());
  const std::vector results = {run(Op::kReshape, {x}, {100}), run(Op::kPermute, {x}, {0}),
                               run(Op::kBroadcast, {x}, {1, 100}),
                               run(Op::kSlice, {x}, {0, 1, 100})};
  run_into(x, Op::kNegate, {});
  EXPECT_EQ(memory[0], 1);
  memory[0] = 2;
  for (const ArrayPtr& result : results) EXPECT_TRUE(holds(result, std::vector<float>(100, 1)));
}

TEST(InPlace, ASoleOwnerKeepsItsMemory) {
  ArrayPtr x = run(Op::kReshape, {make<int32_t>({1, 2, 3, 4}, {2, 2})}, {4});
  const std::byte* data = x->data();
  run_into(x, Op::kAdd, {}, x);
  run_into(x, Op::kUpdate, {kDynamic, 2, 2}, scalar<int32_t>(0), scalar<int64_t>(1));
  run_into(x, Op::kPut, {0}, make<int64_t>({2}), scalar<int32_t>(9));
  EXPECT_EQ(x->data(), data);
  EXPECT_TRUE(holds<int32_t>(x, {2, 0, 9, 0}));
}

TEST(InPlace, LeavesOtherOwnersAndViewsAlone) {
  ArrayPtr x = make<int32_t>({1, 2});
  const ArrayPtr other = x;
  run_into(x, Op::kNegate, {});
  ArrayPtr view = run(Op::kReshape, {x}, {1, 2});
  run_into(view, Op::kAdd, {}, view);
  const ArrayPtr kept = run(Op::kReshape, {x}, {2, 1});
  run_into(x, Op::kUpdate, {0, 1, 1}, scalar<int32_t>(7));
  EXPECT_TRUE(holds<int32_t>(other, {1, 2}));
  EXPECT_TRUE(holds<int32_t>(view, {-2, -4}));
  EXPECT_TRUE(holds<int32_t>(kept, {-1, -2}));
  EXPECT_TRUE(holds<int32_t>(x, {7, -2}));
}

TEST(InPlace, NeverWritesThroughABroadcastOrChangesAType) {
  ArrayPtr x = run(Op::kBroadcast, {scalar<int32_t>(1)}, {3});
  run_into(x, Op::kAdd, {}, make<int32_t>({1, 2, 3}));
  EXPECT_TRUE(holds<int32_t>(x, {2, 3, 4}));
  run_into(x, Op::kLess, {}, scalar<int32_t>(3));
  EXPECT_TRUE(holds<Bool>(x, {1, 0, 0}));
}

TEST(InPlace, ReadsAnOperandThatOverlapsTheTargetAsItWas) {
  ArrayPtr x = make<int64_t>({1, 2, 0});
  run_into(x, Op::kUpdate, {2, -1, 3}, x);
  EXPECT_TRUE(holds<int64_t>(x, {0, 2, 1}));
  run_into(x, Op::kPut, {0}, x, make<int64_t>({2, 0, 1}));
  EXPECT_TRUE(holds<int64_t>(x, {2, 1, 0}));

  x = run(Op::kIota, {}, {100});
  run_into(x, Op::kAdd, {}, run(Op::kSlice, {x}, {99, -1, 100}));
  EXPECT_TRUE(holds(x, std::vector<int64_t>(100, 99)));
}

TEST(InPlace, ALiveRowDoesNotForceACopyOfItsTable) {
  ArrayPtr table = random<float>({100, 100});
  const std::byte* data = table->data();
  const ArrayPtr row = run(Op::kSlice, {table}, {0, 1, 1, 0, 1, 100});
  run_into(table, Op::kUpdate, {1, 1, 1, 0, 1, 100}, row);
  EXPECT_EQ(table->data(), data);
}

TEST(Threads, VisitEachIndexOnceEvenWhenNested) {
  const int before = thread_count();
  set_thread_count(3);
  for (const int64_t count : {0, 1, 2, 100}) {
    std::vector<int> visits(count * 5);
    std::atomic<int> shares = 0;
    parallel_for(count, kParallelWork, [&](int64_t begin, int64_t end) {
      ++shares;
      parallel_for((end - begin) * 5, kParallelWork, [&](int64_t first, int64_t last) {
        for (int64_t i = first; i < last; ++i) ++visits[(begin * 5) + i];
      });
    });
    EXPECT_THAT(visits, testing::Each(1));
    EXPECT_EQ(shares, std::min<int64_t>({count, 3, omp_get_thread_limit()}));
  }
  set_thread_count(before);
}

ArrayPtr append(const ArrayPtr& x, int64_t value) {
  return run(Op::kConcat, {x, make<int64_t>({value})}, {0});
}

std::vector<int64_t> counting_then(int64_t count, const std::vector<int64_t>& rest) {
  std::vector<int64_t> values(count);
  std::iota(values.begin(), values.end(), 0);
  values.insert(values.end(), rest.begin(), rest.end());
  return values;
}

/// The numbers from 0, in a buffer with room for more.
ArrayPtr grown_to(int64_t count) {
  return append(append(run(Op::kIota, {}, {count - 2}), count - 2), count - 1);
}

TEST(Append, CopiesALinearNumberOfElements) {
  constexpr int64_t kAppends = 20'000;
  ArrayPtr x = make<int64_t>({});
  int64_t copied = 0;
  for (int64_t i = 0; i < kAppends; ++i) {
    const ArrayPtr old = std::exchange(x, append(x, i));
    if (x->data() != old->data()) copied += old->numel();
  }
  EXPECT_TRUE(holds(x, counting_then(kAppends, {})));
  EXPECT_LT(copied, 6 * kAppends);
}

TEST(Append, TwoToOneArrayDoNotSeeEachOther) {
  const ArrayPtr x = grown_to(300);
  const ArrayPtr first = append(x, -1);
  const ArrayPtr second = append(x, -2);
  const ArrayPtr of_part = append(run(Op::kSlice, {first}, {0, 1, 299}), -3);
  EXPECT_EQ(first->data(), x->data());
  EXPECT_TRUE(holds(x, counting_then(300, {})));
  EXPECT_TRUE(holds(first, counting_then(300, {-1})));
  EXPECT_TRUE(holds(second, counting_then(300, {-2})));
  EXPECT_TRUE(holds(of_part, counting_then(299, {-3})));
}

TEST(Append, AWriteToEitherArrayLeavesTheOther) {
  for (const bool to_longer : {false, true}) {
    ArrayPtr shorter = append(grown_to(299), 299);
    ArrayPtr longer = append(shorter, 300);
    ASSERT_EQ(longer->data(), shorter->data());
    run_into(to_longer ? longer : shorter, Op::kNegate, {});
    EXPECT_TRUE(holds(to_longer ? shorter : longer, counting_then(to_longer ? 300 : 301, {})));
  }
}

TEST(Append, ThreadsMayAppendToOneArray) {
  const ArrayPtr x = grown_to(300);
  std::array<std::jthread, 4> threads;
  std::array<ArrayPtr, 4> results;
  for (int64_t i = 0; i < 4; ++i) threads[i] = std::jthread([&, i] { results[i] = append(x, -i); });
  threads = {};
  for (int64_t i = 0; i < 4; ++i) EXPECT_TRUE(holds(results[i], counting_then(300, {-i})));
}

TEST(Append, ReadsAFirstOperandOfAnyLayout) {
  const ArrayPtr row = random<float>({1, 9}, 2);
  for (const Layout layout : kLayouts) {
    const ArrayPtr x = random<float>({40, 9}, layout);
    std::vector<float> expected = read<float>(x);
    for (const float value : read<float>(row)) expected.push_back(value);
    EXPECT_TRUE(holds(run(Op::kConcat, {x, row}, {0}), expected)) << describe(x);
  }
}

}  // namespace
}  // namespace dy2st::runtime::test
