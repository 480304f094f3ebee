// The two orders of runtime/sum_order.h, within one block, for reductions and products alike.
//
// A `Terms` class says what is accumulated:
//   Element, identity(), combine(a, b)
//   kOrdered                          whether the order can change the result
//   step(total, row, column)          takes in the vector of terms that starts there
//   step(total, row, column, count)   takes in only its first `count` lanes
#pragma once

#include "runtime/simd/lanes.h"
#include "runtime/simd/prelude.h"

namespace dy2st::runtime::simd {

/// Accumulates `Rows` rows of `count` adjacent terms, in lanes.
template <class Target, size_t Rows, class Terms>
auto accumulate_in_lanes(const Terms& terms, int64_t count) {
  using T = Terms::Element;
  using L = Lanes<Target, T>;
  constexpr int64_t kLanes = Terms::kOrdered ? sum_lanes(dtype_of<T>) : 2 * L::kCount;
  constexpr size_t kVectors = kLanes / L::kCount;
  static_assert(std::has_single_bit(kVectors));

  std::array<std::array<typename L::Vec, kVectors>, Rows> totals;
#pragma GCC unroll 64
  for (size_t i = 0; i < Rows * kVectors; ++i) totals[i % Rows][i / Rows] = Terms::identity();
  int64_t done = 0;
  for (; done + kLanes <= count; done += kLanes) {
#pragma GCC unroll 64
    for (size_t i = 0; i < Rows * kVectors; ++i) {
      auto& total = totals[i % Rows][i / Rows];
      total = terms.step(total, i % Rows, done + (static_cast<int64_t>(i / Rows) * L::kCount));
    }
  }
#pragma GCC unroll 64
  for (size_t i = 0; i < Rows * kVectors; ++i) {
    auto& total = totals[i % Rows][i / Rows];
    if (const int64_t at = done + (static_cast<int64_t>(i / Rows) * L::kCount); at < count) {
      total = terms.step(total, i % Rows, at, std::min(count - at, L::kCount));
    }
  }

  std::array<T, Rows> results{};
#pragma GCC unroll 8
  for (size_t row = 0; row < Rows; ++row) {
    // Counting down visits the upper half, then the upper half of what is left, and so on.
#pragma GCC unroll 64
    for (size_t upper = kVectors - 1; upper > 0; --upper) {
      auto& lower = totals[row][upper - std::bit_floor(upper)];
      lower = Terms::combine(lower, totals[row][upper]);
    }
    results[row] = L::template fold<Terms::combine>(totals[row][0]);
  }
  return results;
}

/// Takes rows [row, row + Rows) into `totals`, which stand for `columns` columns from `first`.
template <class Target, size_t Rows, class Terms, class T>
void accumulate_rows(const Terms& terms, T* totals, int64_t row, int64_t first, int64_t columns) {
  using L = Lanes<Target, T>;
  const auto top = static_cast<size_t>(row);
  int64_t j = 0;
  for (; j + L::kCount <= columns; j += L::kCount) {
    auto total = L::load(totals + j);
#pragma GCC unroll 8
    for (size_t i = 0; i < Rows; ++i) total = terms.step(total, top + i, first + j);
    L::store(totals + j, total);
  }
  if (j == columns) return;
  auto total = L::load(totals + j);
#pragma GCC unroll 8
  for (size_t i = 0; i < Rows; ++i) total = terms.step(total, top + i, first + j, columns - j);
  L::store(totals + j, total);
}

/// Accumulates down each of `columns` adjacent columns, in order. Memory is read along its rows,
/// several at a time, with the totals in the first-level cache.
template <class Target, class Terms, class T>
void accumulate_in_order(const Terms& terms, int64_t rows, int64_t columns, T* out) {
  using L = Lanes<Target, T>;
  constexpr int64_t kWidth = 8192 / sizeof(T);
  constexpr int64_t kRows = 4;
  alignas(Target::kVectorBytes) std::array<T, kWidth> totals;
  for (int64_t first = 0; first < columns; first += kWidth) {
    const int64_t width = std::min(kWidth, columns - first);
    for (int64_t j = 0; j < width; j += L::kCount) L::store(totals.data() + j, Terms::identity());
    int64_t row = 0;
    for (; row + kRows <= rows; row += kRows) {
      accumulate_rows<Target, kRows>(terms, totals.data(), row, first, width);
    }
    for (; row < rows; ++row) accumulate_rows<Target, 1>(terms, totals.data(), row, first, width);
    for (int64_t j = 0; j < width; j += L::kCount) {
      // A sum of products may be -0 until it is added to +0.
      const auto total = Terms::combine(Terms::identity(), L::load(totals.data() + j));
      L::store(out + first + j, total, std::min(L::kCount, width - j));
    }
  }
}

}  // namespace dy2st::runtime::simd
