// Reductions over all elements or over some axes, and running totals.
#pragma once

#include <concepts>

#include "dy2st/shape.h"
#include "dy2st/tensor.h"

namespace dy2st {

Tensor sum(const Tensor& x);
Tensor sum(const Tensor& x, const Axes& axes, bool keepdims = false);
Tensor prod(const Tensor& x);
Tensor prod(const Tensor& x, const Axes& axes, bool keepdims = false);
Tensor mean(const Tensor& x);
Tensor mean(const Tensor& x, const Axes& axes, bool keepdims = false);
Tensor max(const Tensor& x);
Tensor max(const Tensor& x, const Axes& axes, bool keepdims = false);
Tensor min(const Tensor& x);
Tensor min(const Tensor& x, const Axes& axes, bool keepdims = false);
Tensor any(const Tensor& x);
Tensor any(const Tensor& x, const Axes& axes, bool keepdims = false);
Tensor all(const Tensor& x);
Tensor all(const Tensor& x, const Axes& axes, bool keepdims = false);
Tensor count_nonzero(const Tensor& x);
Tensor count_nonzero(const Tensor& x, const Axes& axes, bool keepdims = false);
Tensor logsumexp(const Tensor& x);
Tensor logsumexp(const Tensor& x, const Axes& axes, bool keepdims = false);
Tensor var(const Tensor& x);
/// It divides by the number of terms less `correction`.
Tensor var(const Tensor& x, const Axes& axes, bool keepdims = false, double correction = 0);
/// A correction cannot stand in the place of `keepdims`.
void var(const Tensor& x, const Axes& axes, std::floating_point auto correction) = delete;
/// The Array API's `std`, which C++ has taken.
Tensor stddev(const Tensor& x);
Tensor stddev(const Tensor& x, const Axes& axes, bool keepdims = false, double correction = 0);
void stddev(const Tensor& x, const Axes& axes, std::floating_point auto correction) = delete;

Tensor argmax(const Tensor& x);
Tensor argmax(const Tensor& x, detail::Integer axis, bool keepdims = false);
Tensor argmin(const Tensor& x);
Tensor argmin(const Tensor& x, detail::Integer axis, bool keepdims = false);

Tensor softmax(const Tensor& x, detail::Integer axis);

/// `include_initial` puts the total of no terms in front.
Tensor cumulative_sum(const Tensor& x, detail::Integer axis, bool include_initial = false);
Tensor cumulative_prod(const Tensor& x, detail::Integer axis, bool include_initial = false);
/// For rank 1.
Tensor cumulative_sum(const Tensor& x);
Tensor cumulative_prod(const Tensor& x);
/// The differences between neighbours, taken `n` times.
Tensor diff(const Tensor& x, detail::Integer axis = -1, detail::Integer n = 1);

}  // namespace dy2st
