#include "compiler/codegen/stall_guard.h"

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "runtime/threads.h"

namespace dy2st::codegen {
namespace {

using Clock = StallGuard::Clock;

/// Longer than it takes to wake a thread, and shorter than a time slice.
constexpr std::chrono::microseconds kShortestStall(750);
constexpr std::chrono::milliseconds kForgivenAfter(20);
constexpr std::chrono::seconds kLongestPause(1);
constexpr int kMostPenalty = 32;

struct TimedLoop {
  runtime::RangeBody body;
  void* context;
  Clock::duration first_part{};
};

void run_part(void* context, int64_t begin, int64_t end) {
  auto& loop = *static_cast<TimedLoop*>(context);
  if (begin != 0) return loop.body(loop.context, begin, end);
  const Clock::time_point start = Clock::now();
  loop.body(loop.context, begin, end);
  loop.first_part = Clock::now() - start;
}

}  // namespace

void StallGuard::record(Clock::time_point now, Clock::duration worked, Clock::duration waited) {
  if (waited < kShortestStall || waited < 2 * worked) return;
  if (now - waited - worked > resume_ + kForgivenAfter) penalty_ = 0;
  resume_ = now + std::min<Clock::duration>(penalty_ * waited, kLongestPause);
  penalty_ = std::clamp(2 * penalty_, 1, kMostPenalty);
}

void guarded_parallel_for(runtime::RangeBody body, void* context, int64_t count) noexcept {
  thread_local StallGuard guard;
  const Clock::time_point start = Clock::now();
  if (!guard.allows_fork(start)) return body(context, 0, count);
  TimedLoop loop{body, context};
  runtime::parallel_for(run_part, &loop, count);
  const Clock::time_point end = Clock::now();
  guard.record(end, loop.first_part, end - start - loop.first_part);
}

}  // namespace dy2st::codegen
