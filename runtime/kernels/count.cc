#include "runtime/kernels/count.h"

#include <cstdint>
#include <numeric>

#include "runtime/element.h"
#include "runtime/simd/vectorized.h"

namespace dy2st::runtime::kernels {

int64_t count_true(const Array& flags) {
  // Whole vectors, and few enough for a byte to count.
  constexpr int64_t kBlock = 224;
  const auto* next = reinterpret_cast<const Bool*>(flags.contiguous_data());
  const Bool* end = next + flags.numel();
  int64_t count = 0;
  simd::vectorized([&] {
    for (; end - next >= kBlock; next += kBlock) {
      uint8_t block = 0;
#pragma omp simd reduction(+ : block)
      for (int64_t i = 0; i < kBlock; ++i) block += next[i];
      count += block;
    }
  });
  return std::accumulate(next, end, count);
}

}  // namespace dy2st::runtime::kernels
