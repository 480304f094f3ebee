#include "runtime/threads.h"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>

#include "absl/strings/numbers.h"

namespace dy2st::runtime {
namespace {

using Clock = StallGuard::Clock;

/// Longer than it takes to wake a thread, and shorter than a time slice.
constexpr std::chrono::microseconds kShortestStall(750);
constexpr std::chrono::milliseconds kForgivenAfter(20);
constexpr std::chrono::seconds kLongestPause(1);
constexpr int kMostPenalty = 32;

void run_share(RangeBody body, void* context, int64_t count, int64_t team, int64_t member) {
  const int64_t begin = (count / team * member) + std::min(member, count % team);
  const int64_t end = begin + (count / team) + (member < count % team ? 1 : 0);
  if (begin < end) body(context, begin, end);
}

int default_thread_count() {
  const char* text = std::getenv("DY2ST_NUM_THREADS");
  int count = 0;
  if (text != nullptr && absl::SimpleAtoi(text, &count) && count > 0) return count;
  return omp_get_max_threads();
}

std::atomic<int>& setting() {
  static std::atomic<int> count = default_thread_count();
  return count;
}

// A forked process has none of its parent's threads, and libgomp would wait for them for ever.
[[gnu::constructor]] void work_alone_after_fork() {
  pthread_atfork(nullptr, nullptr, [] { set_thread_count(1); });
}

}  // namespace

int thread_count() {
  return std::clamp(setting().load(std::memory_order_relaxed), 1, kMostThreads);
}

void set_thread_count(int count) { setting().store(count, std::memory_order_relaxed); }

StallGuard& StallGuard::current() {
  thread_local StallGuard guard;
  return guard;
}

void StallGuard::record(Clock::time_point now, Clock::duration worked, Clock::duration waited) {
  if (waited < kShortestStall || waited < 2 * worked) return;
  if (now - waited - worked > resume_ + kForgivenAfter) penalty_ = 0;
  resume_ = now + std::min<Clock::duration>(penalty_ * waited, kLongestPause);
  penalty_ = std::clamp(2 * penalty_, 1, kMostPenalty);
}

void parallel_for(RangeBody body, void* context, int64_t count) noexcept {
  if (count <= 0) return;
  const int threads = thread_count();
  if (count == 1 || threads == 1 || omp_in_parallel() != 0) {
    body(context, 0, count);
    return;
  }
  StallGuard& guard = StallGuard::current();
  const Clock::time_point start = Clock::now();
  if (!guard.allows_fork(start)) {
    // The same cuts as in a fork, so that the machine's load cannot change what `body` is given.
    const int team = std::min(threads, omp_get_thread_limit());
    for (int member = 0; member < team; ++member) run_share(body, context, count, team, member);
    return;
  }
  Clock::duration worked{};
  // Always the whole team, even for a short loop: libgomp ends the threads that a team leaves out.
#pragma omp parallel num_threads(threads) default(none) firstprivate(body, context, count) \
    shared(worked)
  {
    const int member = omp_get_thread_num();
    const Clock::time_point begun = member == 0 ? Clock::now() : Clock::time_point();
    run_share(body, context, count, omp_get_num_threads(), member);
    if (member == 0) worked = Clock::now() - begun;  // Member 0 is the calling thread.
  }
  const Clock::time_point end = Clock::now();
  guard.record(end, worked, end - start - worked);
}

}  // namespace dy2st::runtime
