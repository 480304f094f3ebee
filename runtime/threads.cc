#include "runtime/threads.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>

#include "absl/strings/numbers.h"

namespace dy2st::runtime {
namespace {

// OpenMP ends the process if it cannot start the threads asked for.
constexpr int kMostThreads = 1024;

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

}  // namespace

int thread_count() {
  return std::clamp(setting().load(std::memory_order_relaxed), 1, kMostThreads);
}

void set_thread_count(int count) { setting().store(count, std::memory_order_relaxed); }

void parallel_for(RangeBody body, void* context, int64_t count) noexcept {
  if (count <= 0) return;
  const int threads = thread_count();
  if (count == 1 || threads == 1 || omp_in_parallel() != 0) {
    body(context, 0, count);
    return;
  }
  // Always the whole team, even for a short loop: libgomp ends the threads that a team leaves out.
#pragma omp parallel num_threads(threads) default(none) firstprivate(body, context, count)
  {
    const int64_t team = omp_get_num_threads();
    const int64_t member = omp_get_thread_num();
    const int64_t begin = (count / team * member) + std::min(member, count % team);
    const int64_t end = begin + (count / team) + (member < count % team ? 1 : 0);
    if (begin < end) body(context, begin, end);
  }
}

}  // namespace dy2st::runtime
