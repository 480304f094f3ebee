// Linear algebra. A matrix is the last two axes, and any axes before them are a batch.
#pragma once

#include "dy2st/shape.h"
#include "dy2st/tensor.h"

namespace dy2st::linalg {

/// The Euclidean norm of all the elements, or over some axes.
Tensor norm(const Tensor& x);
Tensor norm(const Tensor& x, const Axes& axes, bool keepdims = false);
/// The same of another `order`, which may be 0 or infinite.
Tensor vector_norm(const Tensor& x, double order);
Tensor vector_norm(const Tensor& x, double order, const Axes& axes, bool keepdims = false);

/// The `x` of `matmul(a, x) == b`, where `b` is one vector or matrices. Throws if `a` is singular.
Tensor solve(const Tensor& a, const Tensor& b);

struct TriangularOptions {
  bool lower = false;
  bool unit_diagonal = false;
};
/// The same, reading only one triangle of `a`.
Tensor solve_triangular(const Tensor& a, const Tensor& b, const TriangularOptions& options = {});

/// The lower factor, from the lower triangle. Throws unless `a` is positive definite.
Tensor cholesky(const Tensor& a);
Tensor det(const Tensor& a);

}  // namespace dy2st::linalg
