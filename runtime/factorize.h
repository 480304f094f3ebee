// Dense factorisations, in place. Each halves its problem until little is left, so nearly all the
// work is in products. No result depends on the number of threads, and nothing is allocated.
#pragma once

#include <cstdint>

namespace dy2st::runtime {

/// Part of a row-major matrix of float or double.
template <class T>
struct Block {
  T* row(int64_t i) const { return data + (i * stride); }
  Block part(int64_t top, int64_t left, int64_t height, int64_t width) const {
    return {row(top) + left, height, width, stride};
  }
  operator Block<const T>() const { return {data, rows, columns, stride}; }

  T* data;
  int64_t rows;
  int64_t columns;
  int64_t stride;
};

struct Triangle {
  bool lower;
  bool unit_diagonal;
};

/// Replaces `b` with the x of `a x = b`.
template <class T>
void substitute(Block<const T> a, Triangle triangle, Block<T> b);

/// As kEliminate. Returns whether it exchanged rows an odd number of times.
template <class T>
bool eliminate(Block<T> a);

/// As kCholesky.
template <class T>
void factor_cholesky(Block<T> a);

}  // namespace dy2st::runtime
