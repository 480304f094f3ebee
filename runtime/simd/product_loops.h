#pragma once

#include "runtime/simd/accumulate.h"
#include "runtime/simd/lanes.h"
#include "runtime/simd/prelude.h"

namespace dy2st::runtime::simd {

/// The terms of a matrix times a vector, which runs along the matrix's rows or else down its
/// columns.
template <class Target, class T, bool AlongRows>
struct ProductTerms {
  using Element = T;
  using L = Lanes<Target, T>;
  using Vec = L::Vec;
  static constexpr bool kOrdered = std::is_floating_point_v<T>;

  static Vec identity() { return Vec{}; }
  static Vec combine(Vec a, Vec b) { return a + b; }

  template <class... Count>
  Vec step(Vec total, size_t row, int64_t column, Count... count) const {
    const auto i = static_cast<int64_t>(row);
    const Vec factor =
        AlongRows ? L::load(vector + column, count...) : L::splat(vector[i * vector_stride]);
    return L::fma(L::load(matrix + (i * row_stride) + column, count...), factor, total);
  }

  const T* matrix;
  int64_t row_stride;
  const T* vector;
  int64_t vector_stride;
};

/// A sum of products may be -0, so each is added to +0 as runtime/sum_order.h asks.
template <class Target, class T>
class ProductLoops {
 public:
  static void in_lanes(const Product& job) {
    if (job.k == 2) return short_rows<2>(job);
    if (job.k == 3) return short_rows<3>(job);
    if (job.k == 4) return short_rows<4>(job);
    // As many rows as keep eight vectors of totals in registers.
    constexpr int64_t kRows = std::clamp<int64_t>(8 * L::kCount / sum_lanes(dtype_of<T>), 1, 4);
    int64_t row = 0;
    for (; row + kRows <= job.m; row += kRows) dot_rows<kRows>(job, row);
    for (; row < job.m; ++row) dot_rows<1>(job, row);
  }

  static void in_order(const Product& job) {
    if (job.m == 1) {
      vector_matrix(job);
      return;
    }
    int64_t column = 0;
    for (; column + (Target::kTileVectors * L::kCount) <= job.n;
         column += Target::kTileVectors * L::kCount) {
      panel<Target::kTileVectors>(job, column);
    }
    for (; column + (2 * L::kCount) <= job.n; column += 2 * L::kCount) panel<2>(job, column);
    for (; column < job.n; column += L::kCount) {
      panel<1>(job, column, std::min(L::kCount, job.n - column));
    }
  }

 private:
  using L = Lanes<Target, T>;
  using Vec = L::Vec;
  static constexpr size_t kTileRows = 6;

  /// Each term has a lane of its own, so only the last two folds add anything.
  template <int64_t kTerms>
  static void short_rows(const Product& job) {
    std::array<T, kTerms> b;
    std::copy_n(static_cast<const T*>(job.b), kTerms, b.begin());
    const auto* a = static_cast<const T*>(job.a);
    auto* c = static_cast<T*>(job.c);
    for (int64_t row = 0; row < job.m; ++row, a += job.a_row_stride, c += job.c_row_stride) {
      std::array<T, 4> terms{};
#pragma GCC unroll 4
      for (int64_t i = 0; i < kTerms; ++i) terms[i] = a[i] * b[i];
      *c = T{0} + ((terms[0] + terms[2]) + (terms[1] + terms[3]));
    }
  }

  template <size_t Rows>
  [[gnu::flatten]] static void dot_rows(const Product& job, int64_t first) {
    const ProductTerms<Target, T, true> terms{
        static_cast<const T*>(job.a) + (first * job.a_row_stride), job.a_row_stride,
        static_cast<const T*>(job.b), 1};
    T* c = static_cast<T*>(job.c) + (first * job.c_row_stride);
    for (const T sum : accumulate_in_lanes<Target, Rows>(terms, job.k)) {
      *c = T{0} + sum;
      c += job.c_row_stride;
    }
  }

  [[gnu::flatten]] static void vector_matrix(const Product& job) {
    const ProductTerms<Target, T, false> terms{static_cast<const T*>(job.b), job.b_row_stride,
                                               static_cast<const T*>(job.a), job.a_column_stride};
    accumulate_in_order<Target>(terms, job.k, job.n, static_cast<T*>(job.c));
  }

  /// `Vectors` vectors of columns, or `count` columns.
  template <size_t Vectors, class... Count>
  static void panel(const Product& job, int64_t column, Count... count) {
    for (int64_t row = 0; row < job.m; row += kTileRows) tile<Vectors>(job, row, column, count...);
  }

  /// Keeps its part of c in registers. Past the last row it computes that row again, to the same
  /// end.
  template <size_t Vectors, class... Count>
  [[gnu::flatten]] static void tile(const Product& job, int64_t top, int64_t column,
                                    Count... count) {
    std::array<int64_t, kTileRows> rows{};
    std::array<const T*, kTileRows> a{};
    std::array<Vec, kTileRows * Vectors> sums;
#pragma GCC unroll 32
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = Vec{};
#pragma GCC unroll 8
    for (size_t i = 0; i < kTileRows; ++i) {
      rows[i] = std::min(top + static_cast<int64_t>(i), job.m - 1);
      a[i] = static_cast<const T*>(job.a) + (rows[i] * job.a_row_stride);
    }
    const T* b = static_cast<const T*>(job.b) + column;
    for (int64_t term = 0; term < job.k; ++term) {
      const T* b_row = b + (term * job.b_row_stride);
#pragma GCC unroll 32
      for (size_t i = 0; i < sums.size(); ++i) {
        sums[i] = L::fma(L::splat(a[i / Vectors][term * job.a_column_stride]),
                         L::load(b_row + (i % Vectors * L::kCount), count...), sums[i]);
      }
    }
    T* c = static_cast<T*>(job.c) + column;
    const int64_t c_row_stride = job.c_row_stride;
#pragma GCC unroll 32
    for (size_t i = 0; i < sums.size(); ++i) {
      L::store(c + (rows[i / Vectors] * c_row_stride) + (i % Vectors * L::kCount), Vec{} + sums[i],
               count...);
    }
  }
};

template <class Target, class T>
ProductKernels find_product() {
  if constexpr (std::is_same_v<T, Bool>) {
    return {};
  } else {
    using Loops = ProductLoops<Target, Wrapping<T>>;
    return {Loops::in_lanes, Loops::in_order};
  }
}

}  // namespace dy2st::runtime::simd
