// Functions of tensors, with NumPy's meanings. docs/tensors.md has the rules of promotion.
#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "dy2st/shape.h"
#include "dy2st/tensor.h"

namespace dy2st {

namespace detail {

template <class Range>
concept ScatteredTensors = std::is_same_v<ElementOf<Range>, Tensor> &&
                           !std::is_convertible_v<const Range&, std::span<const Tensor>>;

}  // namespace detail

// Elementwise operators, with broadcasting.

Tensor operator+(const Operand& a, const Operand& b);
Tensor operator-(const Operand& a, const Operand& b);
Tensor operator*(const Operand& a, const Operand& b);
/// True division: integers give float64.
Tensor operator/(const Operand& a, const Operand& b);
/// The result has the divisor's sign.
Tensor operator%(const Operand& a, const Operand& b);
Tensor operator&(const Operand& a, const Operand& b);
Tensor operator|(const Operand& a, const Operand& b);
Tensor operator^(const Operand& a, const Operand& b);
Tensor operator==(const Operand& a, const Operand& b);
Tensor operator!=(const Operand& a, const Operand& b);
Tensor operator<(const Operand& a, const Operand& b);
Tensor operator<=(const Operand& a, const Operand& b);
Tensor operator>(const Operand& a, const Operand& b);
Tensor operator>=(const Operand& a, const Operand& b);
Tensor operator-(const Tensor& x);
Tensor operator~(const Tensor& x);

// The compound forms keep the dtype and shape of `x`.

Tensor& operator+=(Tensor& x, const Operand& y);
Tensor& operator-=(Tensor& x, const Operand& y);
Tensor& operator*=(Tensor& x, const Operand& y);
Tensor& operator/=(Tensor& x, const Operand& y);
Tensor& operator%=(Tensor& x, const Operand& y);
Tensor& operator&=(Tensor& x, const Operand& y);
Tensor& operator|=(Tensor& x, const Operand& y);
Tensor& operator^=(Tensor& x, const Operand& y);

// Elementwise functions.

Tensor abs(const Tensor& x);
Tensor square(const Tensor& x);
Tensor sign(const Tensor& x);
Tensor floor(const Tensor& x);
Tensor ceil(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor exp(const Tensor& x);
Tensor log(const Tensor& x);
Tensor log1p(const Tensor& x);
Tensor sin(const Tensor& x);
Tensor cos(const Tensor& x);
Tensor tanh(const Tensor& x);
Tensor erf(const Tensor& x);
Tensor sigmoid(const Tensor& x);
Tensor relu(const Tensor& x);
/// The exact form, with erf.
Tensor gelu(const Tensor& x);
Tensor isnan(const Tensor& x);
Tensor isfinite(const Tensor& x);
Tensor logical_not(const Tensor& x);

Tensor pow(const Operand& base, const Operand& exponent);
Tensor floor_divide(const Operand& a, const Operand& b);
Tensor maximum(const Operand& a, const Operand& b);
Tensor minimum(const Operand& a, const Operand& b);
Tensor where(const Operand& condition, const Operand& if_true, const Operand& if_false);
Tensor clip(const Tensor& x, const Operand& low, const Operand& high);

// Reductions, over all elements or along one axis.

Tensor sum(const Tensor& x);
Tensor sum(const Tensor& x, detail::Integer axis, bool keepdims = false);
Tensor mean(const Tensor& x);
Tensor mean(const Tensor& x, detail::Integer axis, bool keepdims = false);
Tensor max(const Tensor& x);
Tensor max(const Tensor& x, detail::Integer axis, bool keepdims = false);
Tensor min(const Tensor& x);
Tensor min(const Tensor& x, detail::Integer axis, bool keepdims = false);
Tensor argmax(const Tensor& x);
Tensor argmax(const Tensor& x, detail::Integer axis, bool keepdims = false);
Tensor argmin(const Tensor& x);
Tensor argmin(const Tensor& x, detail::Integer axis, bool keepdims = false);
Tensor any(const Tensor& x);
Tensor any(const Tensor& x, detail::Integer axis, bool keepdims = false);
Tensor all(const Tensor& x);
Tensor all(const Tensor& x, detail::Integer axis, bool keepdims = false);
Tensor logsumexp(const Tensor& x);
Tensor logsumexp(const Tensor& x, detail::Integer axis, bool keepdims = false);
Tensor softmax(const Tensor& x, detail::Integer axis);

// Shapes.

/// One extent may be -1, for whatever is left.
Tensor reshape(const Tensor& x, const Shape& shape);
/// Reverses the axes.
Tensor transpose(const Tensor& x);
Tensor permute_dims(const Tensor& x, const Shape& axes);
Tensor expand_dims(const Tensor& x, detail::Integer axis);
Tensor squeeze(const Tensor& x, detail::Integer axis);
Tensor broadcast_to(const Tensor& x, const Shape& shape);
Tensor concat(std::span<const Tensor> tensors, detail::Integer axis = 0);
Tensor concat(std::initializer_list<Tensor> tensors, detail::Integer axis = 0);
Tensor stack(std::span<const Tensor> tensors, detail::Integer axis = 0);
Tensor stack(std::initializer_list<Tensor> tensors, detail::Integer axis = 0);
/// The same for a std::deque, or any other range of tensors.
template <detail::ScatteredTensors Range>
Tensor concat(const Range& tensors, detail::Integer axis = 0) {
  return concat(std::vector<Tensor>(std::begin(tensors), std::end(tensors)), axis);
}
template <detail::ScatteredTensors Range>
Tensor stack(const Range& tensors, detail::Integer axis = 0) {
  return stack(std::vector<Tensor>(std::begin(tensors), std::end(tensors)), axis);
}

Tensor take(const Tensor& x, const Tensor& indices, detail::Integer axis = 0);
/// Stable, with NaN last.
Tensor argsort(const Tensor& x, detail::Integer axis = -1);
/// int64[ndim, count]: for each axis, the indices of the elements that are not zero.
Tensor nonzero(const Tensor& x);
/// The distinct elements in order, with at most one NaN, last.
Tensor unique(const Tensor& x);

Tensor matmul(const Tensor& a, const Tensor& b);

}  // namespace dy2st
