// Sorts values: long lines one at a time, and short ones side by side in the lanes of vectors.
#include "runtime/sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/kernels/lines.h"
#include "runtime/simd/vectorized.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

constexpr int64_t kCost = 16;
constexpr int64_t kLanes = 16;
constexpr int64_t kLongestInLanes = 256;

/// Sorts each column of `keys[length][kLanes]` by Batcher's merge exchange, whose comparisons do
/// not depend on the keys.
template <class Key>
void sort_columns(Key* keys, int64_t length) {
  const auto top = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length)) / 2);
  const auto exchange = [=](int64_t first, int64_t run, int64_t distance) {
    for (; first < length - distance; first += 2 * run) {
      for (int64_t row = first; row < std::min(first + run, length - distance); ++row) {
        Key* low = keys + (row * kLanes);
        Key* high = low + (distance * kLanes);
#pragma omp simd simdlen(kLanes)
        for (int64_t lane = 0; lane < kLanes; ++lane) {
          const Key a = low[lane];
          const Key b = high[lane];
          low[lane] = a < b ? a : b;
          high[lane] = a < b ? b : a;
        }
      }
    }
  };
  for (int64_t run = top; run > 0; run /= 2) {
    exchange(0, run, run);
    for (int64_t reach = top; reach > run; reach /= 2) exchange(run, run, reach - run);
  }
}

template <class T>
class Sorter {
 public:
  Sorter(const Array& result, const Array& x, int64_t axis, bool descending)
      : lines_(result, x, axis),
        keys_(descending),
        in_(elements<T>(x)),
        out_(elements<T>(result)) {}

  void run() const {
    const int64_t count = lines_.starts.size();
    if (lines_.length > kLongestInLanes || count < kLanes / 4) {
      lines_.for_each(kCost, sizeof(Key), [&](const Lines::Start& start, std::byte* scratch) {
        simd::vectorized([&] { sort_line(start, reinterpret_cast<Key*>(scratch)); });
      });
      return;
    }
    const auto sort_groups = [&](int64_t begin, int64_t end) {
      for (int64_t line = begin * kLanes; line < end * kLanes; line += kLanes) {
        std::array<Lines::Start, kLanes> starts;
        size_t used = 0;
        lines_.starts.for_each(line, std::min(line + kLanes, count),
                               [&](const Lines::Start& start) { starts[used++] = start; });
        // Spare lanes sort the first line again, to the same end.
        std::fill(starts.begin() + used, starts.end(), starts[0]);
        simd::vectorized([&] { sort_in_lanes(starts); });
      }
    };
    parallel_for(ceil_divide(count, kLanes), count * lines_.length * kCost, sort_groups);
  }

 private:
  using Key = SortKeys<T>::Key;

  auto to_key() const {
    return [keys = keys_](T value) { return keys.exact(value); };
  }
  auto to_value() const {
    return [keys = keys_](Key key) { return keys.value_of(key); };
  }

  void sort_line(const Lines::Start& start, Key* keys) const {
    convert_line(lines_.length, keys, 1, in_ + start[1], lines_.in_stride, to_key());
    sort_integers(std::span(keys, lines_.length));
    convert_line(lines_.length, out_ + start[0], lines_.out_stride, keys, 1, to_value());
  }

  void sort_in_lanes(const std::array<Lines::Start, kLanes>& starts) const {
    alignas(64) std::array<T, kLongestInLanes * kLanes> values;
    alignas(64) std::array<Key, kLongestInLanes * kLanes> keys;
    const int64_t length = lines_.length;
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      move(&values[lane], kLanes, in_ + starts[lane][1], lines_.in_stride);
    }
    convert_line(length * kLanes, keys.data(), 1, values.data(), 1, to_key());
    sort_columns(keys.data(), length);
    convert_line(length * kLanes, values.data(), 1, keys.data(), 1, to_value());
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      move(out_ + starts[lane][0], lines_.out_stride, &values[lane], kLanes);
    }
  }

  void move(T* to, int64_t to_stride, const T* from, int64_t from_stride) const {
    const int64_t length = lines_.length;
#pragma GCC unroll 4
    for (int64_t i = 0; i < length; ++i) to[i * to_stride] = from[i * from_stride];
  }

  Lines lines_;
  SortKeys<T> keys_;
  const T* in_;
  T* out_;
};

}  // namespace

void sort(const Array& result, Operands operands, const Attributes& attributes) {
  if (result.numel() == 0) return;
  visit_dtype(result.type().dtype, [&]<class T>(T) {
    Sorter<T>(result, **operands[0], attributes[0], attributes[1] != 0).run();
  });
}

}  // namespace dy2st::runtime::kernels
