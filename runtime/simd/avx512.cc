#ifdef __x86_64__

#include <immintrin.h>

#include "runtime/simd/prelude.h"

DY2ST_BEGIN_TARGET("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl")

#include "runtime/simd/loops.h"

namespace dy2st::runtime::simd {
namespace {

struct Avx512 {
  static constexpr size_t kVectorBytes = 64;
  static constexpr int64_t kTileVectors = 4;

  static __m512 fma(__m512 a, __m512 b, __m512 c) { return _mm512_fmadd_ps(a, b, c); }
  static __m512d fma(__m512d a, __m512d b, __m512d c) { return _mm512_fmadd_pd(a, b, c); }
  // In g++ 12, the forms without a mask warn about their own undefined operand.
  static __m512 sqrt(__m512 a) { return _mm512_maskz_sqrt_ps(0xffff, a); }
  static __m512d sqrt(__m512d a) { return _mm512_maskz_sqrt_pd(0xff, a); }
  static __m512 floor(__m512 a) { return _mm512_floor_ps(a); }
  static __m512d floor(__m512d a) { return _mm512_floor_pd(a); }

  static bool has_nan(__m512 a) { return _mm512_cmp_ps_mask(a, a, _CMP_UNORD_Q) != 0; }
  static __m512 from_float16(Vector<uint16_t, 32> a) {
    return _mm512_maskz_cvtph_ps(0xffff, __builtin_bit_cast(__m256i, a));
  }
  static __m256i to_float16(__m512 a) {
    return _mm512_maskz_cvtps_ph(0xffff, a, _MM_FROUND_TO_NEAREST_INT);
  }

  static __mmask64 first(size_t bytes) { return bytes < 64 ? (1ULL << bytes) - 1 : ~0ULL; }
  static __m512i load_partial(const void* from, size_t bytes) {
    return _mm512_maskz_loadu_epi8(first(bytes), from);
  }
  static void store_partial(void* to, __m512i value, size_t bytes) {
    _mm512_mask_storeu_epi8(to, first(bytes), value);
  }
};

}  // namespace
}  // namespace dy2st::runtime::simd

DY2ST_END_TARGET

namespace dy2st::runtime::simd {
KernelSet avx512_kernels() { return make_kernel_set<Avx512>(); }
}  // namespace dy2st::runtime::simd

#endif
