#include "runtime/cpu.h"

namespace dy2st::runtime {
namespace {

Isa detect_isa() {
#ifdef __x86_64__
  __builtin_cpu_init();  // Static tensors may be computed before this would run by itself.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("f16c"))
    return Isa::kBaseline;
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return avx512 ? Isa::kAvx512 : Isa::kAvx2;
#else
  return Isa::kBaseline;
#endif
}

}  // namespace

Isa host_isa() {
  static const Isa isa = detect_isa();
  return isa;
}

}  // namespace dy2st::runtime
