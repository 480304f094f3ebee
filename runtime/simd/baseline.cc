// The loops for what every processor of the architecture has: NEON, or SSE2.
#ifdef __aarch64__
#include <arm_neon.h>
#endif

#include "runtime/simd/lanes.h"
#include "runtime/simd/loops.h"
#include "runtime/simd/prelude.h"

namespace dy2st::runtime::simd {
namespace {

struct Baseline {
  static constexpr size_t kVectorBytes = 16;
  using Bytes = Vector<uint8_t, kVectorBytes>;

#ifdef __aarch64__
  static constexpr int64_t kTileVectors = 4;
  using Floats = Vector<float, kVectorBytes>;
  using Doubles = Vector<double, kVectorBytes>;

  static Floats fma(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
  static Doubles fma(Doubles a, Doubles b, Doubles c) { return vfmaq_f64(c, a, b); }
  static Floats sqrt(Floats a) { return vsqrtq_f32(a); }
  static Doubles sqrt(Doubles a) { return vsqrtq_f64(a); }
  static Floats floor(Floats a) { return vrndmq_f32(a); }
  static Doubles floor(Doubles a) { return vrndmq_f64(a); }
#else
  static constexpr int64_t kTileVectors = 2;

  // A call to libm for each lane anyway, so inlining would only slow the build.
  template <class Vec>
  [[gnu::noinline]] static Vec fma(Vec a, Vec b, Vec c) {
    for (size_t i = 0; i < sizeof a / sizeof a[0]; ++i) a[i] = std::fma(a[i], b[i], c[i]);
    return a;
  }
  template <class Vec>
  static Vec sqrt(Vec a) {
    for (size_t i = 0; i < sizeof a / sizeof a[0]; ++i) a[i] = std::sqrt(a[i]);
    return a;
  }
  template <class Vec>
  static Vec floor(Vec a) {
    for (size_t i = 0; i < sizeof a / sizeof a[0]; ++i) a[i] = std::floor(a[i]);
    return a;
  }
#endif

  static Bytes load_partial(const void* from, size_t bytes) {
    Bytes value{};
    std::memcpy(&value, from, bytes);
    return value;
  }
  static void store_partial(void* to, Bytes value, size_t bytes) { std::memcpy(to, &value, bytes); }
};

}  // namespace

KernelSet baseline_kernels() { return make_kernel_set<Baseline>(); }

}  // namespace dy2st::runtime::simd
