#pragma once

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

inline int64_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

template <class F>
double seconds(const F& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Calls shorter than `shortest_batch` are timed in batches, since reading the clock takes time
/// too.
template <class F>
double median_seconds(const F& call, double budget = 0.06, double shortest_batch = 2e-5) {
  std::vector<double> times;
  int64_t batch = 1;
  for (double total = 0; total < budget || times.empty();) {
    const double time = seconds([&] {
      for (int64_t i = 0; i < batch; ++i) call();
    });
    total += time;
    if (time < shortest_batch) {
      batch *= 2;
    } else {
      times.push_back(time / static_cast<double>(batch));
    }
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}
