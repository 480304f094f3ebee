#pragma once

#include "runtime/simd/accumulate.h"
#include "runtime/simd/lanes.h"
#include "runtime/simd/prelude.h"

namespace dy2st::runtime::simd {

/// The terms of kSum, kMax or kMin: a matrix whose columns are adjacent.
template <class Target, class T, Op Primitive>
struct ReducedTerms {
  using Element = T;
  using L = Lanes<Target, T>;
  using Vec = L::Vec;
  static constexpr bool kOrdered = Primitive == Op::kSum && std::is_floating_point_v<T>;

  static constexpr T start() {
    using Limits = std::numeric_limits<T>;
    if constexpr (Primitive == Op::kSum) {
      return 0;
    } else if constexpr (std::is_same_v<T, Bool>) {
      return Primitive == Op::kMin;
    } else if constexpr (Limits::has_infinity) {
      return Primitive == Op::kMin ? Limits::infinity() : -Limits::infinity();
    } else {
      return Primitive == Op::kMin ? Limits::max() : Limits::min();
    }
  }
  static Vec identity() { return L::splat(start()); }

  static Vec combine(Vec a, Vec b) {
    if constexpr (Primitive == Op::kSum) {
      return a + b;
    } else if constexpr (Primitive == Op::kMax) {
      return L::maximum(a, b);
    } else {
      return L::minimum(a, b);
    }
  }

  Vec step(Vec total, size_t row, int64_t column) const {
    return combine(total, L::load(at(row, column)));
  }
  Vec step(Vec total, size_t row, int64_t column, int64_t count) const {
    const Vec terms = L::load(at(row, column), count);
    if constexpr (Primitive == Op::kSum) return total + terms;
    return combine(total, L::indices() < static_cast<L::Int>(count) ? terms : identity());
  }
  const T* at(size_t row, int64_t column) const {
    return data + (static_cast<int64_t>(row) * row_stride) + column;
  }

  const T* data;
  int64_t row_stride;
};

template <class Target, class T, Op Primitive>
struct ReductionLoops {
  using Terms = ReducedTerms<Target, T, Primitive>;
  using L = Lanes<Target, T>;

  [[gnu::flatten]] static void along_rows(const Reduction& job) {
    auto* out = static_cast<T*>(job.out);
    for (int64_t i = 0; i < job.results; ++i) {
      out[i] = accumulate_in_lanes<Target, 1>(Terms{row(job, i), 0}, job.terms)[0];
    }
  }

  [[gnu::flatten]] static void down_columns(const Reduction& job) {
    accumulate_in_order<Target>(Terms{row(job, 0), job.stride}, job.terms, job.results,
                                static_cast<T*>(job.out));
  }

  [[gnu::flatten]] static void over_windows(const Windows& given) {
    constexpr int64_t kVectors = 4;
    const Windows job = given;  // No store can change a copy.
    for (int64_t i = 0; i < job.windows.count; ++i) {
      const T* in = static_cast<const T*>(job.in) + (i * job.windows.stride);
      T* out = static_cast<T*>(job.out) + (i * job.width);
      int64_t j = 0;
      for (; j + (kVectors * L::kCount) <= job.width; j += kVectors * L::kCount)
        window<kVectors>(job, in + j, out + j);
      for (; j + L::kCount <= job.width; j += L::kCount) window<1>(job, in + j, out + j);
      if (j < job.width) window<1>(job, in + j, out + j, job.width - j);
    }
  }

  // Positions come from a second pass, over a block that is still in the cache. It runs backward
  // and keeps the last match, which needs no branch.

  static void positions_along_rows(const Reduction& job) {
    constexpr int64_t kTermsAtOnce = 4096;
    const int64_t rows_at_once = 1 + (kTermsAtOnce / (job.terms + 1));
    Reduction part = job;
    for (int64_t first = 0; first < job.results; first += rows_at_once) {
      auto* best = static_cast<T*>(job.out) + first;
      part.out = best;
      part.in = row(job, first);
      part.results = std::min(rows_at_once, job.results - first);
      along_rows(part);
      for (int64_t i = 0; i < part.results; ++i) {
        job.positions[first + i] = position_of(best[i], row(part, i), job.terms);
      }
    }
  }

  static void positions_down_columns(const Reduction& job) {
    down_columns(job);
    for (int64_t first = 0; first < job.results; first += L::kCount) {
      const int64_t count = std::min(L::kCount, job.results - first);
      const auto best = L::load(static_cast<const T*>(job.out) + first, count);
      typename L::Ints found{};
      for (int64_t i = job.terms; i-- > 0;) {
        const auto here = typename L::Ints{} + static_cast<L::Int>(i);
        found = keep_matches(found, here, L::load(row(job, i) + first, count), best);
      }
      for (int64_t j = 0; j < count; ++j) {
        job.positions[first + j] = static_cast<std::make_unsigned_t<typename L::Int>>(found[j]);
      }
    }
  }

 private:
  template <int64_t kVectors, class... Count>
  static void window(const Windows& job, const T* in, T* out, Count... count) {
    const auto& [first, second, third] = job.taps;
    std::array<typename L::Vec, kVectors> totals;
#pragma GCC unroll 4
    for (auto& total : totals) total = Terms::identity();
    for (int64_t i = 0; i < first.count; ++i) {
      for (int64_t j = 0; j < second.count; ++j) {
        for (int64_t k = 0; k < third.count; ++k) {
          const T* tap = in + (i * first.stride) + (j * second.stride) + (k * third.stride);
#pragma GCC unroll 4
          for (int64_t v = 0; v < kVectors; ++v)
            totals[v] = Terms::combine(totals[v], L::load(tap + (v * L::kCount), count...));
        }
      }
    }
#pragma GCC unroll 4
    for (int64_t v = 0; v < kVectors; ++v) L::store(out + (v * L::kCount), totals[v], count...);
  }

  static const T* row(const Reduction& job, int64_t index) {
    return static_cast<const T*>(job.in) + (index * job.stride);
  }

  /// Where there is a NaN, it is the best.
  static L::Ints keep_matches(L::Ints found, L::Ints here, L::Vec terms, L::Vec best) {
    found = terms == best ? here : found;
    return terms != terms ? here : found;  // NOLINT(misc-redundant-expression)
  }

  static int64_t position_of(T best, const T* terms, int64_t count) {
    if (count == 0) return 0;
    if constexpr (std::is_same_v<T, Bool>) {
      return static_cast<const T*>(std::memchr(terms, best, static_cast<size_t>(count))) - terms;
    } else {
      using Positions = Lanes<Target, typename L::Int>;
      // The padding may match too, but it comes after a real match.
      int64_t at = (count - 1) / L::kCount * L::kCount;
      auto here = L::indices() + static_cast<L::Int>(at);
      auto found = keep_matches(Positions::splat(static_cast<L::Int>(count)), here,
                                L::load(terms + at, count - at), L::splat(best));
      while (at > 0) {
        at -= L::kCount;
        here -= static_cast<L::Int>(L::kCount);
        found = keep_matches(found, here, L::load(terms + at), L::splat(best));
      }
      return Positions::template fold<Positions::minimum>(found);
    }
  }
};

template <class Target, class T>
ReductionKernels find_reduction(Op op) {
  using Sum = ReductionLoops<Target, Wrapping<T>, Op::kSum>;
  using Max = ReductionLoops<Target, T, Op::kMax>;
  using Min = ReductionLoops<Target, T, Op::kMin>;
  if constexpr (!std::is_same_v<T, Bool>) {
    if (op == Op::kSum) return {Sum::along_rows, Sum::down_columns, Sum::over_windows};
  }
  if (op == Op::kMax) return {Max::along_rows, Max::down_columns, Max::over_windows};
  if (op == Op::kMin) return {Min::along_rows, Min::down_columns};
  if (op == Op::kArgMax) return {Max::positions_along_rows, Max::positions_down_columns};
  return {Min::positions_along_rows, Min::positions_down_columns};
}

}  // namespace dy2st::runtime::simd
