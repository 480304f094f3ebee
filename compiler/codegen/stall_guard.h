// Forking threads on a machine that may be busy.
//
// OpenMP's threads spin at the end of a loop. If another process has taken one's core, the rest
// wait a whole time slice, and a loop of short forks runs a thousand times slower than on one
// thread.
#pragma once

#include <chrono>
#include <cstdint>

#include "runtime/threads.h"

namespace dy2st::codegen {

/// Pauses threading after forks stall, for longer the more often they do. A lone stall costs
/// nothing.
class StallGuard {
 public:
  using Clock = std::chrono::steady_clock;

  bool allows_fork(Clock::time_point now) const { return now >= resume_; }
  /// A fork has ended, in which the calling thread worked and waited this long.
  void record(Clock::time_point now, Clock::duration worked, Clock::duration waited);

 private:
  Clock::time_point resume_;
  /// The next pause, in lengths of the stall.
  int penalty_ = 0;
};

/// runtime::parallel_for, or the calling thread alone while that is faster.
void guarded_parallel_for(runtime::RangeBody body, void* context, int64_t count) noexcept;

}  // namespace dy2st::codegen
