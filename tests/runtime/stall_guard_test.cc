#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <thread>
#include <vector>

#include "runtime/gemm.h"
#include "runtime/threads.h"
#include "tests/runtime/arrays.h"

namespace dy2st::runtime::test {
namespace {

using namespace std::chrono_literals;

const StallGuard::Clock::time_point kStart(1h);

TEST(StallGuard, PausesLongerAsStallsRepeat) {
  StallGuard guard;
  guard.record(kStart, 10us, 4ms);
  EXPECT_TRUE(guard.allows_fork(kStart));
  guard.record(kStart + 5ms, 10us, 4ms);
  EXPECT_FALSE(guard.allows_fork(kStart + 8ms));
  EXPECT_TRUE(guard.allows_fork(kStart + 9ms));
  guard.record(kStart + 14ms, 10us, 4ms);
  EXPECT_FALSE(guard.allows_fork(kStart + 21ms));
  EXPECT_TRUE(guard.allows_fork(kStart + 22ms));
}

TEST(StallGuard, ForgetsOldStalls) {
  StallGuard guard;
  guard.record(kStart, 10us, 4ms);
  guard.record(kStart + 1s, 10us, 4ms);
  EXPECT_TRUE(guard.allows_fork(kStart + 1s));
}

TEST(StallGuard, IgnoresShortWaitsAndUnevenWork) {
  StallGuard guard;
  for (int i = 0; i < 5; ++i) {
    guard.record(kStart, 10us, 100us);
    guard.record(kStart, 10ms, 5ms);
  }
  EXPECT_TRUE(guard.allows_fork(kStart));
}

class PausedGuard : public testing::Test {
 protected:
  void SetUp() override {
    set_thread_count(3);
    StallGuard::current().record(StallGuard::Clock::now() + 24h, 10us, 4ms);
  }
  void TearDown() override {
    set_thread_count(threads_);
    StallGuard::current() = {};
  }

 private:
  int threads_ = thread_count();
};

TEST_F(PausedGuard, KeepsLoopsOnTheCallingThread) {
  std::vector<std::thread::id> visitors(100);
  parallel_for(100, kParallelWork, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) visitors[i] = std::this_thread::get_id();
  });
  EXPECT_THAT(visitors, testing::Each(std::this_thread::get_id()));
}

TEST_F(PausedGuard, LeavesOtherThreadsAlone) {
  std::thread([] {
    EXPECT_TRUE(StallGuard::current().allows_fork(StallGuard::Clock::now()));
  }).join();
}

TEST_F(PausedGuard, LeavesNoPartOfAProductUndone) {
  constexpr int64_t kSide = 200;
  const std::vector<float> ones(kSide * kSide, 1);
  for (int i = 0; i < 2; ++i) {
    std::vector<float> product(ones.size());
    ASSERT_TRUE(gemm(kSide, kSide, kSide, ones.data(), kSide, 1, ones.data(), kSide, 1,
                     product.data(), kSide));
    EXPECT_THAT(product, testing::Each(float{kSide}));
    StallGuard::current() = {};
  }
}

}  // namespace
}  // namespace dy2st::runtime::test
