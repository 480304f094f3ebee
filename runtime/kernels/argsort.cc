// A stable sort of positions, on unsigned keys that order as the values do.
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

#include "runtime/array.h"
#include "runtime/buffer.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/kernels/loop_nest.h"
#include "runtime/op.h"
#include "runtime/threads.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {
namespace {

struct Entry {
  uint64_t key;
  int64_t position;
};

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

void load_keys(std::span<Entry> entries, const Array& x, int64_t offset, int64_t stride) {
  visit_dtype(x.type().dtype, [&]<class T>(T) {
    const T* values = elements<T>(x) + offset;
    for (int64_t i = 0; i < std::ssize(entries); ++i) {
      entries[i] = {.key = key_of(values[i * stride]), .position = i};
    }
  });
}

}  // namespace

ArrayPtr argsort(Op /*op*/, Operands operands, const Attributes& attributes, Type result) {
  constexpr int64_t kCost = 64;
  ArrayPtr out = Array::allocate(std::move(result));
  if (out->numel() == 0) return out;
  const Array& x = **operands[0];
  const int64_t axis = attributes[0];
  const auto length = static_cast<size_t>(x.type().extents[axis]);
  const Extents out_strides = without_axis(out->strides(), axis);
  const Extents x_strides = without_axis(x.strides(), axis);
  const LoopNest<2> lines(without_axis(x.type().extents, axis), {&out_strides, &x_strides});

  // Threads must not throw, so each one's memory is allocated here.
  const int64_t shares = std::min<int64_t>(lines.size(), thread_count());
  const int64_t share = ceil_divide(lines.size(), shares);
  const Buffer scratch(static_cast<size_t>(shares) * 2 * length * sizeof(Entry));
  parallel_for(shares, out->numel() * kCost, [&](int64_t begin, int64_t end) {
    const std::span mine(reinterpret_cast<Entry*>(scratch.data()) + (2 * length * begin),
                         2 * length);
    lines.for_each(begin * share, std::min(end * share, lines.size()), [&](const auto& at) {
      load_keys(mine.first(length), x, at[1], x.strides()[axis]);
      int64_t offset = at[0];
      for (const Entry& entry : sort_by_key(mine.first(length), mine.last(length))) {
        elements<int64_t>(*out)[offset] = entry.position;
        offset += out->strides()[axis];
      }
    });
  });
  return out;
}

}  // namespace dy2st::runtime::kernels
