// Ops that rearrange elements.
#pragma once

#include <cstdint>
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

/// One extent may be -1, for whatever is left.
Tensor reshape(const Tensor& x, const Shape& shape);
/// Reverses the axes.
Tensor transpose(const Tensor& x);
Tensor permute_dims(const Tensor& x, const Shape& axes);
Tensor expand_dims(const Tensor& x, detail::Integer axis);
Tensor squeeze(const Tensor& x, const Axes& axes);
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

/// Swaps the last two axes.
Tensor matrix_transpose(const Tensor& x);
Tensor moveaxis(const Tensor& x, const Axes& source, const Axes& destination);
std::vector<Tensor> broadcast_arrays(const std::vector<Tensor>& tensors);
std::vector<Tensor> unstack(const Tensor& x, detail::Integer axis = 0);
/// Into parts of these lengths, which add up to the axis's extent.
std::vector<Tensor> split_sizes(const Tensor& x, const Shape& lengths, detail::Integer axis = 0);
/// Into `parts` of one length.
std::vector<Tensor> split(const Tensor& x, detail::Integer parts, detail::Integer axis = 0);

Tensor flip(const Tensor& x);
Tensor flip(const Tensor& x, const Axes& axes);
/// Without an axis, as if `x` were flat.
Tensor roll(const Tensor& x, detail::Integer shift);
Tensor roll(const Tensor& x, detail::Integer shift, detail::Integer axis);
/// Each entry along the axis, a number of times, or as often as an integer tensor says.
Tensor repeat(const Tensor& x, const Operand& repeats, detail::Integer axis);
Tensor repeat(const Tensor& x, const Operand& repeats);
Tensor tile(const Tensor& x, const Shape& repetitions);

enum class PadMode : uint8_t { kEdge, kReflect, kSymmetric, kWrap };
/// `before` and `after` have a width for each axis.
Tensor pad(const Tensor& x, const Shape& before, const Shape& after, const Operand& value = 0);
Tensor pad(const Tensor& x, const Shape& before, const Shape& after, PadMode mode);

// Diagonal `k` of the last two axes is above the main one if `k` is positive.
Tensor tril(const Tensor& x, detail::Integer k = 0);
Tensor triu(const Tensor& x, detail::Integer k = 0);
Tensor diagonal(const Tensor& x, detail::Integer k = 0);
/// A matrix from a vector, or a vector from a matrix.
Tensor diag(const Tensor& x, detail::Integer k = 0);

}  // namespace dy2st
