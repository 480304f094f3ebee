// What every use of oneDNN shares: an engine, a team of threads, and primitives that are kept.
#pragma once

#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <oneapi/dnnl/dnnl.hpp>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "runtime/threads.h"

namespace dy2st::runtime {

/// It is never destroyed, since the memory that static tensors keep may outlive any other.
inline const dnnl::engine& onednn_engine() {
  static const auto* const kEngine = new dnnl::engine(dnnl::engine::kind::cpu, 0);
  return *kEngine;
}

/// oneDNN takes its thread count from the caller's OpenMP setting, and leaves part of the work
/// undone if its team then turns out smaller.
class ThreadCountScope {
 public:
  explicit ThreadCountScope(int count) {
    omp_set_num_threads(std::min(count, omp_get_thread_limit()));
    omp_set_dynamic(0);
  }
  ThreadCountScope(const ThreadCountScope&) = delete;
  ThreadCountScope& operator=(const ThreadCountScope&) = delete;
  ~ThreadCountScope() {
    omp_set_num_threads(saved_count_);
    omp_set_dynamic(saved_dynamic_);
  }

 private:
  int saved_count_ = omp_get_max_threads();
  int saved_dynamic_ = omp_get_dynamic();
};

/// All that a primitive depends on.
using PlanKey = absl::InlinedVector<int64_t, 32>;

/// Keep one for each thread, since a primitive's scratch memory belongs to the thread that made it.
template <class Plan>
class PlanCache {
 public:
  /// Calls `execute(plan, stream)` with the plan that `make()` gave for this key and thread count.
  /// `terms` is the number of multiplications.
  template <class Make, class Execute>
  void run(PlanKey key, int64_t terms, const Make& make, const Execute& execute) {
    StallGuard& guard = StallGuard::current();
    const bool forks =
        terms >= kFewestSharedTerms && omp_in_parallel() == 0 && guard.allows_fork(Clock::now());
    const int threads = forks ? thread_count() : 1;
    const ThreadCountScope scope(threads);
    key.push_back(threads);
    auto found = entries_.find(key);
    if (found == entries_.end()) {
      if (entries_.size() == kMostPlans) entries_.clear();
      found = entries_.emplace(key, Entry{make()}).first;
    }
    Entry& entry = found->second;
    const Clock::time_point start = Clock::now();
    execute(entry.plan, stream_);
    stream_.wait();
    const Clock::time_point end = Clock::now();
    entry.fastest = std::min(entry.fastest, end - start);
    if (threads == 1) return;
    // oneDNN does not say how long it waited. Any team should do as well as two threads.
    const Clock::duration worked = time_on_one_thread(std::move(key), terms) / 2;
    guard.record(end, worked, end - start - worked);
  }

 private:
  using Clock = StallGuard::Clock;

  static constexpr size_t kMostPlans = 256;
  static constexpr int64_t kFewestSharedTerms = 1 << 17;

  struct Entry {
    Plan plan;
    Clock::duration fastest = Clock::duration::max();
  };

  /// A guess until the plan has run on one thread. If the guess is low enough to cause a pause,
  /// that pause corrects it.
  Clock::duration time_on_one_thread(PlanKey key, int64_t terms) const {
    constexpr int64_t kTermsPerNanosecond = 16;
    key.back() = 1;
    const auto found = entries_.find(key);
    if (found != entries_.end()) return found->second.fastest;
    return std::chrono::nanoseconds(terms / kTermsPerNanosecond);
  }

  dnnl::stream stream_{onednn_engine()};
  absl::flat_hash_map<PlanKey, Entry> entries_;
};

}  // namespace dy2st::runtime
