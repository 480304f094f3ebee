// Ops on the diagonals of matrices, and on the triangles beside them.
#include "frontend/tensor/diagonals.h"

#include <cstdint>

#include "dy2st/creation.h"
#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"
#include "runtime/array.h"

namespace dy2st {
namespace {

using detail::Integer;
using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::Op;

/// A diagonal of a matrix. One that lies far outside is moved to just outside.
struct Diagonal {
  Diagonal(const Dim& rows, const Dim& columns, const Dim& k)
      : offset(k.is(0) ? k : ops::smaller(ops::larger(k, 0 - rows), columns)),
        row(ops::larger(0 - offset, 0)),
        column(ops::larger(offset, 0)),
        length(ops::smaller(rows - row, columns - column)),
        width(columns) {}

  /// Of its elements, in the flattened matrix.
  Tensor positions() const {
    Tensor steps = ops::iota(length);
    steps *= (width + 1).operand();
    if (!offset.is(0)) steps += ((row * width) + column).operand();
    return steps;
  }

  Dim offset;
  Dim row;  // With `column`, of its first element.
  Dim column;
  Dim length;
  Dim width;
};

void require_matrices(const Call& call, const Tensor& x) {
  call.require(x.ndim() >= 2, "the operand must have at least two axes");
}

/// Zeros, with `values` on a diagonal.
Tensor diagonal_matrix(const Call& call, const Tensor& values, const Dims& dims, const Dim& k) {
  call.require_valid(dims);
  const Tensor zeros = ops::broadcast(ops::constant(0, values.dtype()), {ops::count_of(dims)});
  const Tensor positions = Diagonal(dims[0], dims[1], k).positions();
  return ops::reshaped(ops::primitive(Op::kPut, {zeros, positions, values}, {0}), dims);
}

Tensor triangle(const Call& call, const Tensor& x, const Dim& k, bool is_lower) {
  require_matrices(call, x);
  const Dims dims = ops::dims_of(x);
  const Dim& rows = dims.end()[-2];
  const Dim offset = Diagonal(rows, dims.back(), k).offset;
  Tensor edges = ops::iota(rows);
  if (!offset.is(0)) edges += offset.operand();
  edges = ops::reshaped(edges, {rows, 1});
  const Tensor columns = ops::iota(dims.back());
  const Tensor is_kept = is_lower ? columns <= edges : edges <= columns;
  return ops::primitive(Op::kSelect,
                        {ops::broadcast(is_kept, dims), x, ops::constant(0, x.dtype())});
}

/// No primitive adds strides, and flattening a view first would copy all of it.
Tensor diagonal_view(const runtime::ArrayPtr& x, const Diagonal& diagonal) {
  ops::Extents extents = x->type().extents;
  ops::Extents strides = x->strides();
  const int64_t across = strides.back();
  extents.pop_back();
  strides.pop_back();
  const int64_t first =
      (diagonal.row.value() * strides.back()) + (diagonal.column.value() * across);
  extents.back() = diagonal.length.value();
  strides.back() += across;
  const bool is_empty = x->numel() == 0 || extents.back() == 0;
  return Tensor(detail::Handle(
      runtime::Array::view(x, std::move(extents), std::move(strides), is_empty ? 0 : first)));
}

}  // namespace

Tensor ops::diagonal_of(const Tensor& x, const Dim& k) {
  Dims dims = dims_of(x);
  const Diagonal diagonal(dims.end()[-2], dims.back(), k);
  if (!detail::recording) return diagonal_view(trace::host_array(x.handle(), "diagonal"), diagonal);
  dims.pop_back();
  dims.back() = dims.back() * diagonal.width;
  return gathered(reshaped(x, dims), diagonal.positions(), x.ndim() - 2);
}

Tensor tril(const Tensor& x, Integer k) {
  return triangle(Call("tril", x), x, Dim(k.number()), true);
}
Tensor triu(const Tensor& x, Integer k) {
  return triangle(Call("triu", x), x, Dim(k.number()), false);
}

Tensor diagonal(const Tensor& x, Integer k) {
  require_matrices(Call("diagonal", x), x);
  return ops::diagonal_of(x, Dim(k.number()));
}

Tensor diag(const Tensor& x, Integer k) {
  constexpr int64_t kFarthest = INT32_MAX;  // No larger matrix is valid, and no sum wraps.
  const Call call("diag", x);
  const Dim offset(k.number());
  if (x.ndim() == 2) return ops::diagonal_of(x, offset);
  call.require(x.ndim() == 1, "the operand must have rank 1 or 2");
  call.require((offset >= -kFarthest) & (offset <= kFarthest), "k is ", offset,
               ", which makes the matrix too large");
  const Dim side = ops::dim_of(x, 0) + ops::larger(offset, 0 - offset);
  return diagonal_matrix(call, x, {side, side}, offset);
}

Tensor eye(Integer n, DType dtype) { return eye(n, n, 0, dtype); }
Tensor eye(Integer rows, Integer columns, Integer k, DType dtype) {
  return diagonal_matrix(Call("eye"), ops::constant(1, dtype),
                         {Dim(rows.number()), Dim(columns.number())}, Dim(k.number()));
}

}  // namespace dy2st
