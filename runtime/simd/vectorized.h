// For plain loops that the compiler vectorises well, but only with more than SSE2.
#pragma once

#include "runtime/cpu.h"

namespace dy2st::runtime::simd {

#ifdef __x86_64__
template <class Body>
[[gnu::target("avx2"), gnu::flatten]] auto with_avx2(Body body) {
  return body();
}
#endif

/// Returns `body()`, from a copy that is compiled for AVX2 if the processor has that.
template <class Body>
auto vectorized(Body body) {
#ifdef __x86_64__
  if (host_isa() >= Isa::kAvx2) return with_avx2(body);
#endif
  return body();
}

}  // namespace dy2st::runtime::simd
