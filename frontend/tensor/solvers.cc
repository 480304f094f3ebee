// Linear systems, and the factorisations behind them.
#include <cstdint>

#include "dy2st/linalg.h"
#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::linalg {
namespace {

using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::Op;
using ops::primitive;

Dims batch_of(const Tensor& x) {
  const Dims dims = ops::dims_of(x);
  return {dims.begin(), dims.end() - 2};
}

/// The number of rows of the square matrices `a`.
Dim order_of(const Call& call, const Tensor& a) {
  if (a.ndim() < 2) call.fail("the matrix must have rank 2 or more");
  const Dim order = ops::dim_of(a, a.ndim() - 2);
  call.require(order == ops::dim_of(a, a.ndim() - 1), "the matrix is not square");
  return order;
}

void require_pivots(const Call& call, const Tensor& triangles, const char* complaint) {
  call.require(ops::Fact(all(diagonal(triangles))), complaint);
}

/// `a x = b`, as two batches of matrices that have one shape and a dtype to compute in.
struct System {
  System(const Call& call, const Tensor& matrix, const Tensor& sides)
      : dtype(ops::floating(result_type(matrix.dtype(), sides.dtype()))),
        order(order_of(call, matrix)) {
    if (sides.ndim() == 0) call.fail("the right-hand side has rank 0");
    const bool is_vector = sides.ndim() == 1;
    const Dim rows = ops::dim_of(sides, is_vector ? 0 : sides.ndim() - 2);
    call.require(rows == order, "the right-hand side has ", rows, " rows, but the matrix has ",
                 order);
    columns = is_vector ? Dim(1) : ops::dim_of(sides, sides.ndim() - 1);
    const Dims batch =
        is_vector ? batch_of(matrix) : call.common_dims(batch_of(matrix), batch_of(sides));
    call.require_valid(ops::joined(batch, {order, order + columns}));
    const Dims right = ops::joined(batch, {order, columns});
    solution = is_vector ? ops::joined(batch, {order}) : right;
    const DType computed = runtime::widened(dtype);
    a = ops::broadcast(ops::cast(matrix, computed), ops::joined(batch, {order, order}));
    b = ops::broadcast(ops::cast(is_vector ? ops::reshaped(sides, {order, 1}) : sides, computed),
                       right);
  }

  Tensor substitute(const Tensor& triangles, const Tensor& sides,
                    const TriangularOptions& options) const {
    const Tensor x = primitive(Op::kSolveTriangular, {triangles, sides},
                               {options.lower ? 1 : 0, options.unit_diagonal ? 1 : 0});
    return ops::cast(ops::reshaped(x, solution), dtype);
  }

  DType dtype;
  Dim order;
  Dim columns;
  Dims solution;
  Tensor a;
  Tensor b;
};

}  // namespace

Tensor solve(const Tensor& a, const Tensor& b) {
  const Call call("solve", a, b);
  const System system(call, a, b);
  const int last = system.a.ndim() - 1;
  const Tensor reduced =
      primitive(Op::kEliminate, {primitive(Op::kConcat, {system.a, system.b}, {last})});
  require_pivots(call, reduced, "the matrix is singular");
  return system.substitute(reduced, ops::sliced(reduced, last, system.order, system.columns), {});
}

Tensor solve_triangular(const Tensor& a, const Tensor& b, const TriangularOptions& options) {
  const Call call("solve_triangular", a, b);
  const System system(call, a, b);
  if (!options.unit_diagonal) require_pivots(call, system.a, "the matrix is singular");
  return system.substitute(system.a, system.b, options);
}

Tensor cholesky(const Tensor& a) {
  const Call call("cholesky", a);
  order_of(call, a);
  return ops::in_float(a, [&](const Tensor& matrices) {
    Tensor factors = primitive(Op::kCholesky, {matrices});
    require_pivots(call, factors, "the matrix is not positive definite");
    return factors;
  });
}

Tensor det(const Tensor& a) {
  order_of(Call("det", a), a);
  return ops::in_float(
      a, [](const Tensor& matrices) { return primitive(Op::kDeterminant, {matrices}); });
}

}  // namespace dy2st::linalg
