// The kernels that walk an axis in order.
#include <algorithm>
#include <cstdint>
#include <numeric>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

template <class T>
void add_up(const T* in, T* out, int64_t length, int64_t inner) {
  if (inner == 1) {
    std::partial_sum(in, in + length, out);
    return;
  }
  std::copy_n(in, inner, out);
  for (int64_t row = inner; row < length * inner; row += inner) {
#pragma omp simd
    for (int64_t i = row; i < row + inner; ++i) out[i] = out[i - inner] + in[i];
  }
}

/// NaN is last, as kArgSort has it.
template <class T>
bool is_before(T a, T b) {
  return a < b || (b != b && a == a);  // NOLINT(misc-redundant-expression)
}

/// Looks near `guess` first, so that keys in order take constant time each.
template <class T>
int64_t count_before(const T* sorted, int64_t length, T key, int64_t guess) {
  constexpr int64_t kNear = 8;
  int64_t low = 0;
  if (guess == 0 || is_before(sorted[guess - 1], key)) {
    for (low = guess; low < std::min(guess + kNear, length); ++low) {
      if (!is_before(sorted[low], key)) return low;
    }
  }
  return std::lower_bound(sorted + low, sorted + length, key, is_before<T>) - sorted;
}

}  // namespace

void cumulative_sum(const Array& result, Operands operands, const Attributes& attributes) {
  if (result.numel() == 0) return;
  const ArrayPtr x = contiguous(*operands[0]);
  const int64_t length = x->type().extents[attributes[0]];
  const int64_t inner = result.strides()[attributes[0]];
  const int64_t block = length * inner;
  visit_dtype(x->type().dtype, [&]<class T>(T) {
    parallel_for(x->numel() / block, x->numel(), [&](int64_t begin, int64_t end) {
      for (int64_t at = begin * block; at < end * block; at += block) {
        add_up(elements<Wrapping<T>>(*x) + at, elements<Wrapping<T>>(result) + at, length, inner);
      }
    });
  });
}

void search_sorted(const Array& result, Operands operands, const Attributes& /*attributes*/) {
  constexpr int64_t kCost = 8;
  const ArrayPtr sorted = contiguous(*operands[0]);
  const ArrayPtr keys = contiguous(*operands[1]);
  auto* out = elements<int64_t>(result);
  visit_dtype(keys->type().dtype, [&]<class T>(T) {
    parallel_for(keys->numel(), keys->numel() * kCost, [&](int64_t begin, int64_t end) {
      const T* haystack = elements<T>(*sorted);
      const T* key = elements<T>(*keys);
      const int64_t length = sorted->numel();
      for (int64_t i = begin, last = 0; i < end; ++i) {
        out[i] = last = count_before(haystack, length, key[i], last);
      }
    });
  });
}

}  // namespace dy2st::runtime::kernels
