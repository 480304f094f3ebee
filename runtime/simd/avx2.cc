#ifdef __x86_64__

#include <immintrin.h>

#include "runtime/simd/prelude.h"

DY2ST_BEGIN_TARGET("avx2,fma,f16c")

#include "runtime/simd/loops.h"

namespace dy2st::runtime::simd {
namespace {

struct Avx2 {
  static constexpr size_t kVectorBytes = 32;
  static constexpr int64_t kTileVectors = 2;

  static __m256 fma(__m256 a, __m256 b, __m256 c) { return _mm256_fmadd_ps(a, b, c); }
  static __m256d fma(__m256d a, __m256d b, __m256d c) { return _mm256_fmadd_pd(a, b, c); }
  static __m256 sqrt(__m256 a) { return _mm256_sqrt_ps(a); }
  static __m256d sqrt(__m256d a) { return _mm256_sqrt_pd(a); }
  static __m256 floor(__m256 a) { return _mm256_floor_ps(a); }
  static __m256d floor(__m256d a) { return _mm256_floor_pd(a); }

  static bool has_nan(__m256 a) {
    return _mm256_movemask_ps(_mm256_cmp_ps(a, a, _CMP_UNORD_Q)) != 0;
  }
  static __m256 from_float16(Vector<uint16_t, 16> a) {
    return _mm256_cvtph_ps(__builtin_bit_cast(__m128i, a));
  }
  static __m128i to_float16(__m256 a) { return _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT); }

  static __m256i first(size_t bytes) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(bytes)),
                              _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
  }
  // Masks go by four bytes, which is too coarse for bools.
  template <class T>
  static __m256i load_partial(const T* from, size_t bytes) {
    if (sizeof(T) > 1)
      return _mm256_maskload_epi32(reinterpret_cast<const int*>(from), first(bytes));
    __m256i value{};
    std::memcpy(&value, from, bytes);
    return value;
  }
  template <class T>
  static void store_partial(T* to, __m256i value, size_t bytes) {
    if (sizeof(T) > 1) {
      _mm256_maskstore_epi32(reinterpret_cast<int*>(to), first(bytes), value);
    } else {
      std::memcpy(to, &value, bytes);
    }
  }
};

}  // namespace
}  // namespace dy2st::runtime::simd

DY2ST_END_TARGET

namespace dy2st::runtime::simd {
KernelSet avx2_kernels() { return make_kernel_set<Avx2>(); }
}  // namespace dy2st::runtime::simd

#endif
