// A stable sort of positions, on unsigned keys that order as the values do.
#include "runtime/sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>

#include "dy2st/dtype.h"
#include "runtime/element.h"

namespace dy2st::runtime {
namespace {

struct Entry {
  uint64_t key;
  int64_t position;
};
static_assert(2 * sizeof(Entry) == kSortScratch * sizeof(int64_t));

/// Both zeros have one key, and every NaN has the highest.
template <class T>
uint64_t key_of(T value) {
  using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  constexpr Bits kSign = Bits{1} << (std::numeric_limits<Bits>::digits - 1);
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return std::numeric_limits<Bits>::max();
    const auto bits = std::bit_cast<Bits>(value + T{0});
    return (bits & kSign) != 0 ? ~bits : bits | kSign;
  } else {
    return static_cast<Bits>(value) ^ kSign;
  }
}

/// Returns whichever of the two spans holds the result.
std::span<Entry> sort_by_key(std::span<Entry> entries, std::span<Entry> spare) {
  constexpr size_t kShortest = 96;  // For which a radix sort's counting pays.
  constexpr int kDigitBits = 8;
  constexpr uint64_t kDigitMask = (1U << kDigitBits) - 1;
  if (entries.size() < kShortest) {
    std::ranges::sort(entries, {}, [](const Entry& e) { return std::pair(e.key, e.position); });
    return entries;
  }
  uint64_t varying = 0;
  for (const Entry& entry : entries) varying |= entry.key ^ entries[0].key;
  for (int shift = 0; shift < 64; shift += kDigitBits) {
    if (((varying >> shift) & kDigitMask) == 0) continue;
    std::array<size_t, kDigitMask + 1> next{};
    for (const Entry& entry : entries) ++next[(entry.key >> shift) & kDigitMask];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), size_t{0});
    for (const Entry& entry : entries) spare[next[(entry.key >> shift) & kDigitMask]++] = entry;
    std::swap(entries, spare);
  }
  return entries;
}

}  // namespace

void argsort_line(DType dtype, int64_t length, const void* data, int64_t first, int64_t stride,
                  int64_t* result, int64_t result_stride, void* scratch) noexcept {
  const std::span both(static_cast<Entry*>(scratch), 2 * length);
  visit_dtype(dtype, [&]<class T>(T) {
    const T* values = static_cast<const T*>(data);
    for (int64_t i = 0; i < length; ++i) {
      both[i] = {.key = key_of(values[first + (i * stride)]), .position = i};
    }
  });
  const std::span sorted = sort_by_key(both.first(length), both.last(length));
  for (int64_t i = 0; i < length; ++i) result[i * result_stride] = sorted[i].position;
}

}  // namespace dy2st::runtime
