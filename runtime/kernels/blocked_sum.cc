#include "runtime/kernels/blocked_sum.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "dy2st/dtype.h"
#include "runtime/buffer.h"
#include "runtime/element.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

// Enough block sums at a time to keep every thread busy, and few enough to stay in the cache.
constexpr int64_t kSumsAtOnce = int64_t{1} << 16;

template <class T>
void add_blocks(T* out, int64_t results, int64_t blocks, SumBlocks sum_blocks) {
  using Total = std::conditional_t<std::is_floating_point_v<T>, double, Wrapping<T>>;
  const int64_t group = std::clamp<int64_t>(kSumsAtOnce / results, 1, blocks);
  const Buffer sum_buffer(static_cast<size_t>(group * results) * sizeof(T));
  const Buffer total_buffer(static_cast<size_t>(results) * sizeof(Total));
  const auto* sums = reinterpret_cast<const T*>(sum_buffer.data());
  auto* totals = reinterpret_cast<Total*>(total_buffer.data());
  std::fill_n(totals, results, Total{0});
  for (int64_t first = 0; first < blocks; first += group) {
    const int64_t count = std::min(group, blocks - first);
    sum_blocks(sum_buffer.data(), first, count);
    parallel_for(results, results, [&](int64_t begin, int64_t end) {
      for (const T* row = sums; row != sums + (count * results); row += results) {
#pragma omp simd
        for (int64_t i = begin; i < end; ++i) totals[i] += static_cast<Total>(row[i]);
      }
    });
  }
#pragma omp simd
  for (int64_t i = 0; i < results; ++i) out[i] = static_cast<T>(totals[i]);
}

}  // namespace

void blocked_sum(DType dtype, std::byte* out, int64_t results, int64_t blocks,
                 SumBlocks sum_blocks) {
  if (blocks <= 1) {
    sum_blocks(out, 0, 1);
    return;
  }
  visit_dtype(dtype, [&]<class T>(T) {
    add_blocks(reinterpret_cast<T*>(out), results, blocks, sum_blocks);
  });
}

}  // namespace dy2st::runtime::kernels
