// Runs the factorisations over batches of matrices.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "dy2st/dtype.h"
#include "runtime/array.h"
#include "runtime/factorize.h"
#include "runtime/kernels/kernels.h"
#include "runtime/op.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

template <class T>
Block<T> matrix_at(const Array& batch, int64_t index) {
  const int64_t rows = batch.type().extents.end()[-2];
  const int64_t columns = batch.type().extents.back();
  return {elements<T>(batch) + (index * rows * columns), rows, columns, columns};
}

/// Calls `visit(matrix, index)` for each matrix of a contiguous batch. Threads share the batch, or
/// else the work on its only matrix.
template <class Visit>
void for_each_matrix(const Array& batch, Visit visit) {
  constexpr int64_t kCost = 16;
  int64_t count = 1;
  for (int axis = 0; axis < batch.type().rank() - 2; ++axis) count *= batch.type().extents[axis];
  parallel_for(count, batch.numel() * kCost, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      if (batch.type().dtype == float32) {
        visit(matrix_at<float>(batch, i), i);
      } else {
        visit(matrix_at<double>(batch, i), i);
      }
    }
  });
}

/// It overflows or underflows only if the whole product does.
template <class T>
double diagonal_product(Block<T> a) {
  constexpr int64_t kBeyondAnyExponent = 1 << 16;
  double fraction = 1;
  int64_t exponent = 0;
  for (int64_t i = 0; i < a.rows; ++i) {
    const double pivot = a.row(i)[i];
    if (pivot == 0) return 0;
    if (!std::isnormal(fraction * pivot)) {
      int first = 0;
      int second = 0;
      fraction = std::frexp(fraction, &first) * std::frexp(pivot, &second);
      exponent += int64_t{first} + second;
    } else {
      fraction *= pivot;
    }
  }
  return std::ldexp(
      fraction, static_cast<int>(std::clamp(exponent, -kBeyondAnyExponent, kBeyondAnyExponent)));
}

}  // namespace

void eliminate(const Array& result, Operands operands, const Attributes& /*attributes*/) {
  if (result.numel() == 0) return;
  copy_into(result, **operands[0]);
  for_each_matrix(result, [](auto matrix, int64_t /*index*/) { runtime::eliminate(matrix); });
}

void solve_triangular(const Array& result, Operands operands, const Attributes& attributes) {
  if (result.numel() == 0) return;
  const ArrayPtr a = contiguous(*operands[0]);
  const Triangle triangle{.lower = attributes[0] != 0, .unit_diagonal = attributes[1] != 0};
  copy_into(result, **operands[1]);
  for_each_matrix(result, [&]<class T>(Block<T> b, int64_t index) {
    substitute<T>(matrix_at<T>(*a, index).part(0, 0, b.rows, b.rows), triangle, b);
  });
}

void cholesky(const Array& result, Operands operands, const Attributes& /*attributes*/) {
  if (result.numel() == 0) return;
  copy_into(result, **operands[0]);
  for_each_matrix(result, [](auto matrix, int64_t /*index*/) { factor_cholesky(matrix); });
}

void determinant(const Array& result, Operands operands, const Attributes& /*attributes*/) {
  for_each_matrix(*copy(**operands[0]), [&]<class T>(Block<T> a, int64_t index) {
    const bool is_odd = runtime::eliminate(a);
    const double product = diagonal_product(a);
    elements<T>(result)[index] = static_cast<T>(is_odd ? 0 - product : product);
  });
}

}  // namespace dy2st::runtime::kernels
