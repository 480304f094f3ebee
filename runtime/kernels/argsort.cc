// The first positions of a stable sort. Each is packed below its key, so any sort of integers does.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/kernels/lines.h"
#include "runtime/op.h"
#include "runtime/simd/vectorized.h"
#include "runtime/sort.h"

namespace dy2st::runtime::kernels {
namespace {

/// Sorts `positions`, which ascend, by their keys. Where a key and a position do not fit one word,
/// it sorts by the keys' high bits, and then again within each run that those leave tied.
template <class Key>
void sort_by_keys(std::span<int64_t> positions, const Key* keys) {
  Key lowest = keys[positions[0]];
  Key highest = lowest;
  for (const int64_t position : positions) {
    lowest = std::min(lowest, keys[position]);
    highest = std::max(highest, keys[position]);
  }
  if (lowest == highest) return;
  const auto above_lowest = [=](Key key) {
    return static_cast<uint64_t>(key) - static_cast<uint64_t>(lowest);
  };
  const auto width = [](uint64_t value) { return static_cast<int>(std::bit_width(value)); };
  const int position_bits = width(positions.back());
  const int dropped = std::max(width(above_lowest(highest)) + position_bits - 63, 0);
  for (int64_t& word : positions) {
    word |= static_cast<int64_t>(above_lowest(keys[word]) >> dropped << position_bits);
  }
  sort_integers(positions);

  const int64_t mask = (int64_t{1} << position_bits) - 1;
  for (size_t first = 0, end = 0; first < positions.size(); first = end) {
    const int64_t last_tied = positions[first] | mask;
    positions[end++] &= mask;
    if (dropped == 0) continue;
    while (end < positions.size() && positions[end] <= last_tied) positions[end++] &= mask;
    if (end - first > 1) sort_by_keys(positions.subspan(first, end - first), keys);
  }
}

/// Sorts in linear time, if the keys span no more values than there are keys.
template <class Key>
bool sort_by_counting(std::span<const Key> keys, int64_t* positions, Key* counts) {
  constexpr int64_t kFewest = 32;
  const int64_t length = std::ssize(keys);
  if (length < kFewest || length > std::numeric_limits<Key>::max()) return false;
  Key lowest = keys[0];
  Key highest = lowest;
#pragma omp simd reduction(min : lowest) reduction(max : highest)
  for (int64_t i = 0; i < length; ++i) {
    lowest = keys[i] < lowest ? keys[i] : lowest;
    highest = keys[i] > highest ? keys[i] : highest;
  }
  const uint64_t spread = static_cast<uint64_t>(highest) - static_cast<uint64_t>(lowest);
  if (spread >= keys.size()) return false;
  std::fill_n(counts, spread + 1, 0);
  for (const Key key : keys) ++counts[key - lowest];
  std::exclusive_scan(counts, counts + spread + 1, counts, Key{0});
  for (int64_t i = 0; i < length; ++i) positions[counts[keys[i] - lowest]++] = i;
  return true;
}

/// A key that at least `wanted` keys do not exceed, and seldom many more: that many of the
/// minima of some interleaved groups are no higher.
template <class Key>
Key bound_of_lowest(std::span<const Key> keys, int64_t wanted, Key* minima) {
  constexpr int64_t kGroupUnit = 16;
  const int64_t length = std::ssize(keys);
  const int64_t groups = std::min(ceil_divide(2 * wanted, kGroupUnit) * kGroupUnit, length);
  std::copy_n(keys.begin(), groups, minima);
  for (int64_t first = groups; first < length; first += groups) {
    const Key* next = &keys[first];
    const int64_t count = std::min(groups, length - first);
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) minima[i] = next[i] < minima[i] ? next[i] : minima[i];
  }
  std::nth_element(minima, minima + wanted - 1, minima + groups);
  return minima[wanted - 1];
}

/// Writes the positions of the keys below `bound`, and of the first `wanted` or so that equal it.
template <class Key>
int64_t find_within(std::span<const Key> keys, Key bound, int64_t wanted, int64_t* positions) {
  constexpr int64_t kBlock = 16;
  int64_t found = 0;
  const auto collect = [&](int64_t first, int64_t end) {
    for (int64_t i = first; i < end; ++i) {
      positions[found] = i;
      found += keys[i] <= bound ? 1 : 0;
    }
  };
  int64_t first = 0;
  for (; first + kBlock <= std::ssize(keys); first += kBlock) {
    Key hits = 0;
#pragma omp simd reduction(| : hits) simdlen(kBlock)
    for (int64_t i = 0; i < kBlock; ++i) hits |= keys[first + i] <= bound ? 1 : 0;
    if (hits == 0) continue;
    const bool had_enough = found >= wanted;
    collect(first, first + kBlock);
    if (had_enough || found < wanted) continue;
    // A later key that equals the bound would come after all of these.
    if (bound == std::numeric_limits<Key>::min()) return found;
    --bound;
  }
  collect(first, std::ssize(keys));
  return found;
}

/// Leaves the first `wanted` positions of the sort at the start of `positions`.
template <class Key>
void find_order(std::span<const Key> keys, int64_t wanted, int64_t* positions, Key* spare) {
  int64_t candidates = std::ssize(keys);
  if (2 * wanted > candidates) {
    if (simd::vectorized([&] { return sort_by_counting(keys, positions, spare); })) return;
    std::iota(positions, positions + candidates, 0);
  } else {
    candidates = simd::vectorized(
        [&] { return find_within(keys, bound_of_lowest(keys, wanted, spare), wanted, positions); });
  }
  sort_by_keys(std::span(positions, candidates), keys.data());
}

}  // namespace

void argsort(const Array& result, Operands operands, const Attributes& attributes) {
  constexpr int64_t kCost = 16;
  if (result.numel() == 0) return;
  const Array& x = **operands[0];
  const Lines lines(result, x, attributes[0]);
  const int64_t length = lines.length;
  const int64_t wanted = result.type().extents[attributes[0]];
  visit_dtype(x.type().dtype, [&]<class T>(T) {
    using Key = SortKeys<T>::Key;
    const auto to_key = [keys = SortKeys<T>(attributes[1] != 0)](T value) {
      return keys.tied(value);
    };
    const auto order_line = [&](const Lines::Start& start, std::byte* scratch) {
      int64_t* out = elements<int64_t>(result) + start[0];
      auto* room = reinterpret_cast<int64_t*>(scratch);
      auto* keys = reinterpret_cast<Key*>(room + length);
      simd::vectorized([&] {
        convert_line(length, keys, 1, elements<T>(x) + start[1], lines.in_stride, to_key);
      });
      int64_t* positions = wanted == length && lines.out_stride == 1 ? out : room;
      find_order<Key>({keys, keys + length}, wanted, positions, keys + length);
      if (positions == out) return;
      for (int64_t i = 0; i < wanted; ++i) out[i * lines.out_stride] = positions[i];
    };
    lines.for_each(kCost, sizeof(int64_t) + (2 * sizeof(Key)), order_line);
  });
}

}  // namespace dy2st::runtime::kernels
