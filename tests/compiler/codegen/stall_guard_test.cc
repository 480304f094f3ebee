#include "compiler/codegen/stall_guard.h"

#include <gtest/gtest.h>

#include <chrono>

namespace dy2st::codegen {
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

}  // namespace
}  // namespace dy2st::codegen
