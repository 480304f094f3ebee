#include "runtime/simd/kernel_set.h"

#include <algorithm>

#include "runtime/cpu.h"

namespace dy2st::runtime::simd {
namespace {

KernelSet kernels_for([[maybe_unused]] Isa isa) {
#ifdef __x86_64__
  if (isa == Isa::kAvx512) return avx512_kernels();
  if (isa == Isa::kAvx2) return avx2_kernels();
#endif
  return baseline_kernels();
}

KernelSet& chosen() {
  static KernelSet set = kernels_for(host_isa());
  return set;
}

}  // namespace

const KernelSet& kernel_set() { return chosen(); }

void limit_isa(Isa isa) { chosen() = kernels_for(std::min(isa, host_isa())); }

}  // namespace dy2st::runtime::simd
