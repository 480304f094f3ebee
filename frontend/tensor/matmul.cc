#include <algorithm>
#include <cstdint>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using ops::Dim;
using ops::Dims;

/// An operand seen as a batch of matrices.
struct Matrices {
  Dims batch;
  Dim rows;
  Dim columns;

  Dims extents_with(Dims leading) const {
    leading.insert(leading.end(), {rows, columns});
    return leading;
  }
};

Matrices split(const Dims& extents) {
  return {Dims(extents.begin(), extents.end() - 2), extents.end()[-2], extents.back()};
}

Tensor prepare(const Tensor& x, DType dtype, const Matrices& matrices, const Dims& batch) {
  if (x.ndim() == 2 && batch.empty()) return ops::cast(x, dtype);
  return ops::broadcast(ops::reshaped(ops::cast(x, dtype), matrices.extents_with(matrices.batch)),
                        matrices.extents_with(batch));
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
  const ops::Call call("matmul", a, b);
  if (a.ndim() == 0 || b.ndim() == 0) call.fail("an operand has rank 0; use *");
  Matrices left = a.ndim() == 1 ? Matrices{{}, 1, ops::dim_of(a, 0)} : split(ops::dims_of(a));
  const Matrices right =
      b.ndim() == 1 ? Matrices{{}, ops::dim_of(b, 0), 1} : split(ops::dims_of(b));
  call.require(left.columns == right.rows, "the inner extents ", left.columns, " and ", right.rows,
               " differ");
  Dims batch = call.common_dims(left.batch, right.batch);
  Dims result = batch;
  if (a.ndim() > 1) result.push_back(left.rows);
  if (b.ndim() > 1) result.push_back(right.columns);
  call.require_valid(result);

  if (right.batch.empty()) {  // One tall product is faster than many that share a matrix.
    left.rows = left.rows * ops::count_of(batch);
    left.batch.clear();
    batch.clear();
  }
  const DType dtype = result_type(a.dtype(), b.dtype());
  const DType computed = dtype == bool_ ? int64 : dtype;
  const Tensor product = ops::primitive(
      ops::Op::kMatmul, {prepare(a, computed, left, batch), prepare(b, computed, right, batch)});
  if (a.ndim() == 2 && b.ndim() == 2) return ops::cast(product, dtype);
  return ops::reshaped(ops::cast(product, dtype), result);
}

}  // namespace dy2st
