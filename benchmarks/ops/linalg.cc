#include "ops/rows.h"
using namespace dy2st;

OP_OF(solve, Tensor, In a, In b) { return linalg::solve(a, b); }
OP_OF(solve_vector, Tensor, In a, In b) { return linalg::solve(a, b); }
OP_OF(solve_batch, Tensor, In a, In b) { return linalg::solve(a, b); }
OP_OF(solve_triangular, Tensor, In a, In b) { return linalg::solve_triangular(a, b); }
OP_OF(solve_triangular_vector, Tensor, In a, In b) { return linalg::solve_triangular(a, b); }
OP_OF(cholesky, Tensor, In a, In /*b*/) { return linalg::cholesky(a); }
OP_OF(cholesky_batch, Tensor, In a, In /*b*/) { return linalg::cholesky(a); }
OP_OF(det, Tensor, In a, In /*b*/) { return linalg::det(a); }
OP_OF(det_batch, Tensor, In a, In /*b*/) { return linalg::det(a); }
