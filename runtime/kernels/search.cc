// Finds where keys belong among sorted elements.
#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/sort.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

/// Keys are taken in fixed blocks, so that even elements out of order give one result on any number
/// of threads.
constexpr int64_t kBlock = 512;

/// Searches for several keys in step and without a branch, so that their reads overlap.
template <int64_t kKeys, class T, class IsBefore>
void bisect(std::span<const T> sorted, const T* keys, int64_t* out, IsBefore is_before) {
  std::array<const T*, kKeys> low;
  low.fill(sorted.data());
  for (size_t rest = sorted.size(); rest > 1; rest -= rest / 2) {
    const size_t half = rest / 2;
#pragma GCC unroll 8
    for (int64_t i = 0; i < kKeys; ++i) {
      low[i] += half & -static_cast<size_t>(is_before(low[i][half], keys[i]));
    }
  }
  for (int64_t i = 0; i < kKeys; ++i) {
    out[i] = low[i] - sorted.data() + (is_before(*low[i], keys[i]) ? 1 : 0);
  }
}

/// For keys that ascend. It looks just after the last answer first.
template <class T, class IsBefore>
void walk(std::span<const T> sorted, std::span<const T> keys, int64_t* out, IsBefore is_before) {
  constexpr int64_t kNear = 8;
  int64_t place = 0;
  for (const T& key : keys) {
    const int64_t far = std::min(place + kNear, std::ssize(sorted));
    while (place < far && is_before(sorted[place], key)) ++place;
    if (place == far && far < std::ssize(sorted)) {
      bisect<1>(sorted.subspan(far), &key, &place, is_before);
      place += far;
    }
    *out++ = place;
  }
}

template <class T, class IsBefore>
void search_block(std::span<const T> sorted, std::span<const T> keys, int64_t* out,
                  IsBefore is_before) {
  constexpr size_t kInStep = 8;
  if (std::ranges::is_sorted(keys)) return walk(sorted, keys, out, is_before);
  size_t i = 0;
  for (; i + kInStep <= keys.size(); i += kInStep) {
    bisect<kInStep>(sorted, &keys[i], out + i, is_before);
  }
  for (; i < keys.size(); ++i) bisect<1>(sorted, &keys[i], out + i, is_before);
}

/// NaN is last, as kSort has it, which plain comparisons get right unless a key is NaN.
template <class T>
void search(std::span<const T> sorted, std::span<const T> keys, int64_t* out, bool counts_equal) {
  // NOLINTNEXTLINE(misc-redundant-expression)
  if (std::ranges::any_of(keys, [](T key) { return key != key; })) {
    const SortKeys<T> order(false);
    const auto is_before = [=](T element, T key) {
      return order.tied(element) < order.tied(key) ||
             (counts_equal && order.tied(element) == order.tied(key));
    };
    for (const T& key : keys) bisect<1>(sorted, &key, out++, is_before);
  } else if (counts_equal) {
    search_block(sorted, keys, out, [](T element, T key) { return element <= key; });
  } else {
    search_block(sorted, keys, out, [](T element, T key) { return element < key; });
  }
}

}  // namespace

void search_sorted(const Array& result, Operands operands, const Attributes& attributes) {
  constexpr int64_t kCost = 8;
  const ArrayPtr sorted = contiguous(*operands[0]);
  const ArrayPtr keys = contiguous(*operands[1]);
  const int64_t count = keys->numel();
  auto* out = elements<int64_t>(result);
  if (sorted->numel() == 0) {
    std::fill_n(out, count, 0);
    return;
  }
  visit_dtype(keys->type().dtype, [&]<class T>(T) {
    parallel_for(ceil_divide(count, kBlock), count * kCost, [&](int64_t begin, int64_t end) {
      for (int64_t first = begin * kBlock; first < end * kBlock; first += kBlock) {
        search<T>(std::span(elements<T>(*sorted), sorted->numel()),
                  std::span(elements<T>(*keys) + first, std::min(kBlock, count - first)),
                  out + first, attributes[0] != 0);
      }
    });
  });
}

}  // namespace dy2st::runtime::kernels
