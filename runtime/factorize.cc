#include "runtime/factorize.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "dy2st/dtype.h"
#include "runtime/kernels/copy.h"
#include "runtime/kernels/kernels.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/simd/vectorized.h"
#include "runtime/threads.h"

namespace dy2st::runtime {
namespace {

using kernels::ceil_divide;

/// Up to this many rows or columns are done one by one.
constexpr int64_t kLeaf = 8;
/// The columns that a product takes at once, and its rows and terms.
template <class T>
constexpr int64_t kPanel = 128 / sizeof(T);
constexpr int64_t kBand = 48;
constexpr int64_t kDepth = 256;

/// Cuts at a multiple of kLeaf, so that the products' vectors are full.
int64_t first_half(int64_t extent) { return ceil_divide(extent / 2, kLeaf) * kLeaf; }

/// `c -= a b`. If `is_symmetric`, `b` is given transposed, and what is above c's diagonal may be
/// left out.
template <class T>
struct Update {
  void run() const {
    const int64_t panels = ceil_divide(c.columns, kPanel<T>);
    const int64_t bands = ceil_divide(c.rows, kBand);
    const int64_t work = c.rows * a.columns * ceil_divide(c.columns, 8);
    parallel_for(panels * bands, work, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin / bands; i * bands < end; ++i) {
        // From both ends in turn, which evens out the threads' shares of a triangle.
        const int64_t panel = i % 2 == 0 ? i / 2 : panels - 1 - (i / 2);
        const int64_t left = panel * kPanel<T>;
        const int64_t top = std::max((begin - (i * bands)) * kBand, is_symmetric ? left : 0);
        const int64_t bottom = std::min((end - (i * bands)) * kBand, c.rows);
        for (int64_t term = 0; term < a.columns && top < bottom; term += kDepth) {
          run_panel(top, bottom, left, term);
        }
      }
    });
  }

  void run_panel(int64_t top, int64_t bottom, int64_t left, int64_t term) const {
    const int64_t width = std::min(kPanel<T>, c.columns - left);
    const int64_t depth = std::min(kDepth, a.columns - term);
    alignas(64) std::array<T, kDepth * kPanel<T>> packed;
    alignas(64) std::array<T, kBand * kPanel<T>> sums;
    const auto bytes = [](const T* data) { return reinterpret_cast<const std::byte*>(data); };
    using Source = kernels::Strided<const std::byte>;
    kernels::copy_matrix(dtype_of<T>, depth, width,
                         {reinterpret_cast<std::byte*>(packed.data()), width, 1},
                         is_symmetric ? Source{bytes(b.row(left) + term), 1, b.stride}
                                      : Source{bytes(b.row(term) + left), b.stride, 1});
    const simd::ProductKernels products = simd::kernel_set().product(dtype_of<T>);
    for (int64_t row = top; row < bottom; row += kBand) {
      const Block<T> part = c.part(row, left, std::min(kBand, bottom - row), width);
      (width == 1 ? products.in_lanes : products.in_order)({.c = sums.data(),
                                                            .a = a.row(row) + term,
                                                            .b = packed.data(),
                                                            .m = part.rows,
                                                            .k = depth,
                                                            .n = width,
                                                            .c_row_stride = width,
                                                            .a_row_stride = a.stride,
                                                            .a_column_stride = 1,
                                                            .b_row_stride = width});
      simd::vectorized([&] { subtract(part, sums.data()); });
    }
  }

  static void subtract(Block<T> part, const T* sums) {
    for (int64_t i = 0; i < part.rows; ++i, sums += part.columns) {
      T* row = part.row(i);
#pragma omp simd
      for (int64_t j = 0; j < part.columns; ++j) row[j] -= sums[j];
    }
  }

  Block<T> c;
  Block<const T> a;
  Block<const T> b;
  bool is_symmetric = false;
};

template <class T>
void substitute_leaf(Block<const T> a, Triangle triangle, Block<T> b) {
  const auto nth = [&](int64_t step) { return triangle.lower ? step : a.rows - 1 - step; };
  for (int64_t step = 0; step < a.rows; ++step) {
    const T* factors = a.row(nth(step));
    T* row = b.row(nth(step));
    for (int64_t earlier = 0; earlier < step; ++earlier) {
      const T factor = factors[nth(earlier)];
      const T* known = b.row(nth(earlier));
#pragma omp simd
      for (int64_t j = 0; j < b.columns; ++j) row[j] -= factor * known[j];
    }
    if (triangle.unit_diagonal) continue;
    const T pivot = factors[nth(step)];
#pragma omp simd
    for (int64_t j = 0; j < b.columns; ++j) row[j] /= pivot;
  }
}

template <class T>
void substitute_by_halves(Block<const T> a, Triangle triangle, Block<T> b) {
  if (a.rows <= kLeaf) return simd::vectorized([&] { substitute_leaf(a, triangle, b); });
  const int64_t solved = first_half(a.rows);
  const int64_t rest = a.rows - solved;
  const int64_t solved_at = triangle.lower ? 0 : rest;
  const int64_t rest_at = triangle.lower ? solved : 0;
  const Block<T> known = b.part(solved_at, 0, solved, b.columns);
  const Block<T> unknown = b.part(rest_at, 0, rest, b.columns);
  substitute_by_halves(a.part(solved_at, solved_at, solved, solved), triangle, known);
  Update<T>{unknown, a.part(rest_at, solved_at, rest, solved), known}.run();
  substitute_by_halves(a.part(rest_at, rest_at, rest, rest), triangle, unknown);
}

/// Eliminates below the diagonal in the columns [first, end). It changes no other column, except
/// that it exchanges whole rows.
template <class T>
bool eliminate_leaf(Block<T> a, int64_t first, int64_t end) {
  bool is_odd = false;
  for (int64_t column = first; column < end; ++column) {
    T* pivots = a.row(column);
    T* best = pivots;
    T largest = std::abs(pivots[column]);
    for (int64_t i = column + 1; i < a.rows; ++i) {
      if (const T size = std::abs(a.row(i)[column]); size > largest) {
        largest = size;
        best = a.row(i);
      }
    }
    if (largest == 0) continue;
    if (best != pivots) {
#pragma omp simd
      for (int64_t j = 0; j < a.columns; ++j) {
        const T held = pivots[j];
        pivots[j] = best[j];
        best[j] = held;
      }
      is_odd = !is_odd;
    }
    const T pivot = pivots[column];
    for (int64_t i = column + 1; i < a.rows; ++i) {
      T* row = a.row(i);
      const T factor = row[column] /= pivot;
      for (int64_t j = column + 1; j < end; ++j) row[j] -= factor * pivots[j];
    }
  }
  return is_odd;
}

/// The same.
template <class T>
bool eliminate_by_halves(Block<T> a, int64_t first, int64_t end) {
  if (end - first <= kLeaf) return eliminate_leaf(a, first, end);
  const int64_t done = first_half(end - first);
  const int64_t middle = first + done;
  const int64_t below = a.rows - middle;
  const bool is_odd = eliminate_by_halves(a, first, middle);
  const Block<T> upper = a.part(first, middle, done, end - middle);
  substitute<T>(a.part(first, first, done, done), {.lower = true, .unit_diagonal = true}, upper);
  Update<T>{a.part(middle, middle, below, end - middle), a.part(middle, first, below, done), upper}
      .run();
  return is_odd != eliminate_by_halves(a, middle, end);
}

/// `a` is some columns of the matrix, from their diagonal down.
template <class T>
void cholesky_leaf(Block<T> a) {
  for (int64_t column = 0; column < a.columns; ++column) {
    T* pivots = a.row(column);
    const auto remainder = [=](const T* row) {
      T rest = row[column];
      for (int64_t j = 0; j < column; ++j) rest -= row[j] * pivots[j];
      return rest;
    };
    const T square = remainder(pivots);
    const T pivot = pivots[column] = square <= 0 ? 0 : std::sqrt(square);
    for (int64_t i = column + 1; i < a.rows; ++i) a.row(i)[column] = remainder(a.row(i)) / pivot;
  }
}

/// The same.
template <class T>
void cholesky_by_halves(Block<T> a) {
  if (a.columns <= kLeaf) return cholesky_leaf(a);
  const int64_t done = first_half(a.columns);
  cholesky_by_halves(a.part(0, 0, a.rows, done));
  const Block<T> rest = a.part(done, done, a.rows - done, a.columns - done);
  const Block<T> factors = a.part(done, 0, rest.rows, done);
  Update<T>{.c = rest, .a = factors, .b = factors, .is_symmetric = true}.run();
  cholesky_by_halves(rest);
}

}  // namespace

template <class T>
void substitute(Block<const T> a, Triangle triangle, Block<T> b) {
  constexpr int64_t kWidth = 2 * kPanel<T>;
  const int64_t work = a.rows * a.rows * ceil_divide(b.columns, 8);
  parallel_for(ceil_divide(b.columns, kWidth), work, [&](int64_t begin, int64_t end) {
    for (int64_t left = begin * kWidth; left < end * kWidth; left += kWidth) {
      substitute_by_halves(a, triangle,
                           b.part(0, left, b.rows, std::min(kWidth, b.columns - left)));
    }
  });
}

template <class T>
bool eliminate(Block<T> a) {
  const int64_t n = a.rows;
  const bool is_odd = eliminate_by_halves(a, 0, n);
  substitute<T>(a.part(0, 0, n, n), {.lower = true, .unit_diagonal = true},
                a.part(0, n, n, a.columns - n));
  return is_odd;
}

template <class T>
void factor_cholesky(Block<T> a) {
  cholesky_by_halves(a);
  for (int64_t i = 0; i < a.rows; ++i) std::fill(a.row(i) + i + 1, a.row(i) + a.columns, 0);
}

template void substitute(Block<const float>, Triangle, Block<float>);
template void substitute(Block<const double>, Triangle, Block<double>);
template bool eliminate(Block<float>);
template bool eliminate(Block<double>);
template void factor_cholesky(Block<float>);
template void factor_cholesky(Block<double>);

}  // namespace dy2st::runtime
