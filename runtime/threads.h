// Every parallel loop runs on OpenMP's threads, which oneDNN shares: a second pool would fight it.
#pragma once

#include <chrono>
#include <cstdint>

namespace dy2st::runtime {

/// A cheap loop is worth threading from about this many elements.
inline constexpr int64_t kParallelWork = int64_t{1} << 16;

/// OpenMP ends the process if it cannot start the threads asked for.
inline constexpr int kMostThreads = 1024;

/// DY2ST_NUM_THREADS if that is a positive integer, else OpenMP's default.
int thread_count();
void set_thread_count(int count);

/// OpenMP's threads spin at the end of a loop. If another process has taken one's core, the rest
/// wait a whole time slice, and short forks run a thousand times slower than on one thread. This
/// pauses threading after forks stall, for longer the more often they do. A lone stall costs
/// nothing.
class StallGuard {
 public:
  using Clock = std::chrono::steady_clock;

  /// The calling thread's guard. No other thread touches it, so it needs no lock.
  static StallGuard& current();

  bool allows_fork(Clock::time_point now) const { return now >= resume_; }
  /// A fork has ended, in which the calling thread worked and waited this long.
  void record(Clock::time_point now, Clock::duration worked, Clock::duration waited);

 private:
  Clock::time_point resume_;
  /// The next pause, in lengths of the stall.
  int penalty_ = 0;
};

/// Does the part [begin, end) of a loop. It must not throw.
using RangeBody = void (*)(void* context, int64_t begin, int64_t end);

/// Cuts [0, count) into at most one nonempty range a thread, and waits for them. No result may
/// depend on where the cuts fall. Inside another parallel loop, or while the StallGuard has paused
/// threading, it runs on the calling thread.
/// Generated code calls this by address, as `void(ptr, ptr, i64)`.
void parallel_for(RangeBody body, void* context, int64_t count) noexcept;

/// Calls `body(begin, end)` over [0, count), on several threads if that pays. `work` is the cost of
/// the whole loop, in elements of a cheap one.
template <class Body>
void parallel_for(int64_t count, int64_t work, Body body) {
  if (work < kParallelWork) {
    if (count > 0) body(int64_t{0}, count);
    return;
  }
  const RangeBody call = [](void* context, int64_t begin, int64_t end) {
    (*static_cast<Body*>(context))(begin, end);
  };
  parallel_for(call, &body, count);
}

}  // namespace dy2st::runtime
