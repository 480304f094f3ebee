#include <algorithm>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using ops::Extents;

/// An operand seen as a batch of matrices.
struct Matrices {
  Extents batch;
  int64_t rows;
  int64_t columns;

  Extents extents_with(Extents leading) const {
    leading.insert(leading.end(), {rows, columns});
    return leading;
  }
};

Matrices split(const Extents& extents) {
  return {Extents(extents.begin(), extents.end() - 2), extents.end()[-2], extents.back()};
}

Tensor prepare(const Tensor& x, DType dtype, const Matrices& matrices, const Extents& batch) {
  return ops::broadcast(ops::reshaped(ops::cast(x, dtype), matrices.extents_with(matrices.batch)),
                        matrices.extents_with(batch));
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
  const ops::Call call("matmul", a, b);
  if (a.ndim() == 0 || b.ndim() == 0) call.fail("an operand has rank 0; use *");
  Matrices left = a.ndim() == 1 ? Matrices{{}, 1, a.size(0)} : split(ops::type_of(a).extents);
  const Matrices right =
      b.ndim() == 1 ? Matrices{{}, b.size(0), 1} : split(ops::type_of(b).extents);
  if (left.columns != right.rows) {
    call.fail(absl::StrCat("the inner extents ", left.columns, " and ", right.rows, " differ"));
  }
  Extents batch = call.common_extents(left.batch, right.batch);
  Extents result = batch;
  if (a.ndim() > 1) result.push_back(left.rows);
  if (b.ndim() > 1) result.push_back(right.columns);
  call.require_valid(result);

  if (right.batch.empty()) {  // One tall product is faster than many that share a matrix.
    for (const int64_t extent : batch) left.rows *= extent;
    left.batch.clear();
    batch.clear();
  }
  const DType dtype = std::max(a.dtype(), b.dtype());
  const DType computed = dtype == bool_ ? int64 : dtype;
  const Tensor product = ops::primitive(
      ops::Op::kMatmul, {prepare(a, computed, left, batch), prepare(b, computed, right, batch)});
  return ops::reshaped(ops::cast(product, dtype), result);
}

}  // namespace dy2st
