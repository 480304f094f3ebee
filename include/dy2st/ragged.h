// Tensors whose rows differ in length. docs/ragged.md has the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "dy2st/creation.h"
#include "dy2st/dtype.h"
#include "dy2st/index.h"
#include "dy2st/nested_lists.h"
#include "dy2st/scalar.h"
#include "dy2st/shape.h"
#include "dy2st/staged/number.h"
#include "dy2st/tensor.h"

namespace dy2st {

class RaggedTensor;

namespace detail {

struct RaggedParts;

/// A parameter that takes a ragged tensor, a tensor or a C++ number. It refers to the tensor.
class RaggedOperand {
 public:
  RaggedOperand(const RaggedTensor& ragged);
  RaggedOperand(const Tensor& tensor) : flat_(tensor) {}
  template <class T>
    requires std::is_convertible_v<T, Scalar>
  RaggedOperand(T value) : flat_(value) {}
  explicit RaggedOperand(const staged::Number& number) : flat_(number) {}

  const Operand& flat() const { return flat_; }
  std::span<const Tensor> splits() const { return splits_; }

 private:
  Operand flat_;
  std::span<const Tensor> splits_;
};

}  // namespace detail

/// Flat values, and the partitions that cut them into rows, rows of rows, and so on. Axes 1 to
/// `ragged_rank()` are ragged, and the others dense. It is a value, as a Tensor is.
class RaggedTensor {
  using Any = detail::RaggedOperand;

 public:
  /// Undefined, and reading it throws Error. It has ragged rank 1, since a tensor-dependent path
  /// can assign to it only a value of its own ragged rank.
  RaggedTensor() : splits_(1) {}
  /// Of ragged rank 0.
  RaggedTensor(const Tensor& dense) : values_(dense) {}
  // A move copies, since a tensor-dependent path could not take the partitions away.
  RaggedTensor(const RaggedTensor&) = default;
  // Only lvalues, since `r[0] = v` would write to a temporary.
  RaggedTensor& operator=(const RaggedTensor&) & = default;

  ~RaggedTensor() = default;

  // These cut the first axis of `values` into rows. They throw Error for a bad partition.

  /// Row `i` is from `splits[i]` up to `splits[i + 1]`.
  static RaggedTensor from_row_splits(const RaggedTensor& values, const Tensor& splits);
  static RaggedTensor from_row_lengths(const RaggedTensor& values, const Tensor& lengths);
  /// `rowids` are sorted. Without `nrows`, the last row is that of the last value.
  static RaggedTensor from_value_rowids(const RaggedTensor& values, const Tensor& rowids);
  static RaggedTensor from_value_rowids(const RaggedTensor& values, const Tensor& rowids,
                                        const Operand& nrows);

  // These make the first dense axis after axis 0 ragged.

  /// Keeps the first `lengths[i]` entries of row `i`.
  static RaggedTensor from_tensor(const RaggedTensor& padded, const Tensor& lengths);
  /// Drops the entries at the end of each row that hold nothing but `padding`, which may be NaN.
  static RaggedTensor from_tensor(const RaggedTensor& padded, const Scalar& padding);

  DType dtype() const { return values_.dtype(); }
  int ndim() const { return ragged_rank() + values_.ndim(); }
  int ragged_rank() const { return static_cast<int>(splits_.size()); }
  int64_t nrows() const;

  Tensor flat_values() const { return values_; }
  /// What the outermost partition cuts into rows.
  RaggedTensor values() const;
  // The outermost partition in each form, as int64.
  Tensor row_splits() const;
  Tensor row_lengths() const;
  Tensor value_rowids() const;

  /// The same partitions around as many other values.
  RaggedTensor with_flat_values(const Tensor& values) const;
  RaggedTensor astype(DType dtype) const;

  /// Each ragged axis is filled up to its longest row with `pad`, which broadcasts to one value.
  Tensor to_tensor(const Operand& pad = 0) const;
  /// Vectors nested `kDepth` deep, which has to be `ndim()`.
  template <class T, size_t kDepth = 2>
    requires std::is_arithmetic_v<T>
  auto to_lists() const {
    const detail::HostLists lists(*this, "to_lists()");
    lists.require_depth(kDepth);
    return lists.fill<kDepth>(values_.to_vector<T>());
  }

  RaggedTensor operator[](const Index& index) const;
  RaggedTensor operator[](std::initializer_list<Index> indices) const;
  /// Integers gather rows. A mask drops entries along its last axis, and keeps every row.
  RaggedTensor operator[](const RaggedTensor& index) const;
  RaggedTensor operator[](const Tensor& index) const { return (*this)[Index(index)]; }

  /// Whether the only element is not zero.
  explicit operator bool() const { return static_cast<bool>(values_); }

  // For the frontend: the same as `nrows` and the conversion, without running the graph.
  staged::Number staged_nrows() const;
  staged::Number staged_bool() const;

  // Only a ragged argument finds the friends, so that `relu` or `a + b` means what it does without
  // this header. They work on each value, as the functions of tensors do.

  friend RaggedTensor operator+(const Any& a, const Any& b);
  friend RaggedTensor operator-(const Any& a, const Any& b);
  friend RaggedTensor operator*(const Any& a, const Any& b);
  friend RaggedTensor operator/(const Any& a, const Any& b);
  friend RaggedTensor operator%(const Any& a, const Any& b);
  friend RaggedTensor operator&(const Any& a, const Any& b);
  friend RaggedTensor operator|(const Any& a, const Any& b);
  friend RaggedTensor operator^(const Any& a, const Any& b);
  friend RaggedTensor operator==(const Any& a, const Any& b);
  friend RaggedTensor operator!=(const Any& a, const Any& b);
  friend RaggedTensor operator<(const Any& a, const Any& b);
  friend RaggedTensor operator<=(const Any& a, const Any& b);
  friend RaggedTensor operator>(const Any& a, const Any& b);
  friend RaggedTensor operator>=(const Any& a, const Any& b);
  friend RaggedTensor operator-(const RaggedTensor& x);
  friend RaggedTensor operator~(const RaggedTensor& x);

  friend RaggedTensor& operator+=(RaggedTensor& x, const Any& y);
  friend RaggedTensor& operator-=(RaggedTensor& x, const Any& y);
  friend RaggedTensor& operator*=(RaggedTensor& x, const Any& y);
  friend RaggedTensor& operator/=(RaggedTensor& x, const Any& y);
  friend RaggedTensor& operator%=(RaggedTensor& x, const Any& y);
  friend RaggedTensor& operator&=(RaggedTensor& x, const Any& y);
  friend RaggedTensor& operator|=(RaggedTensor& x, const Any& y);
  friend RaggedTensor& operator^=(RaggedTensor& x, const Any& y);

  friend RaggedTensor abs(const RaggedTensor& x);
  friend RaggedTensor square(const RaggedTensor& x);
  friend RaggedTensor sign(const RaggedTensor& x);
  friend RaggedTensor floor(const RaggedTensor& x);
  friend RaggedTensor ceil(const RaggedTensor& x);
  friend RaggedTensor sqrt(const RaggedTensor& x);
  friend RaggedTensor exp(const RaggedTensor& x);
  friend RaggedTensor log(const RaggedTensor& x);
  friend RaggedTensor log1p(const RaggedTensor& x);
  friend RaggedTensor sin(const RaggedTensor& x);
  friend RaggedTensor cos(const RaggedTensor& x);
  friend RaggedTensor tanh(const RaggedTensor& x);
  friend RaggedTensor erf(const RaggedTensor& x);
  friend RaggedTensor sigmoid(const RaggedTensor& x);
  friend RaggedTensor relu(const RaggedTensor& x);
  friend RaggedTensor gelu(const RaggedTensor& x);
  friend RaggedTensor isnan(const RaggedTensor& x);
  friend RaggedTensor isfinite(const RaggedTensor& x);
  friend RaggedTensor logical_not(const RaggedTensor& x);
  friend RaggedTensor signbit(const RaggedTensor& x);
  friend RaggedTensor trunc(const RaggedTensor& x);
  friend RaggedTensor round(const RaggedTensor& x);
  friend RaggedTensor reciprocal(const RaggedTensor& x);
  friend RaggedTensor expm1(const RaggedTensor& x);
  friend RaggedTensor log2(const RaggedTensor& x);
  friend RaggedTensor log10(const RaggedTensor& x);
  friend RaggedTensor tan(const RaggedTensor& x);
  friend RaggedTensor asin(const RaggedTensor& x);
  friend RaggedTensor acos(const RaggedTensor& x);
  friend RaggedTensor atan(const RaggedTensor& x);
  friend RaggedTensor sinh(const RaggedTensor& x);
  friend RaggedTensor cosh(const RaggedTensor& x);
  friend RaggedTensor asinh(const RaggedTensor& x);
  friend RaggedTensor acosh(const RaggedTensor& x);
  friend RaggedTensor atanh(const RaggedTensor& x);
  friend RaggedTensor isinf(const RaggedTensor& x);
  friend RaggedTensor zeros_like(const RaggedTensor& x);
  friend RaggedTensor ones_like(const RaggedTensor& x);
  friend RaggedTensor full_like(const RaggedTensor& x, const Scalar& value);

  friend RaggedTensor pow(const Any& a, const Any& b);
  friend RaggedTensor floor_divide(const Any& a, const Any& b);
  friend RaggedTensor maximum(const Any& a, const Any& b);
  friend RaggedTensor minimum(const Any& a, const Any& b);
  friend RaggedTensor operator<<(const Any& a, const Any& b);
  friend RaggedTensor operator>>(const Any& a, const Any& b);
  friend RaggedTensor fmod(const Any& a, const Any& b);
  friend RaggedTensor atan2(const Any& a, const Any& b);
  friend RaggedTensor hypot(const Any& a, const Any& b);
  friend RaggedTensor copysign(const Any& a, const Any& b);
  friend RaggedTensor nextafter(const Any& a, const Any& b);
  friend RaggedTensor logaddexp(const Any& a, const Any& b);
  friend RaggedTensor logical_and(const Any& a, const Any& b);
  friend RaggedTensor logical_or(const Any& a, const Any& b);
  friend RaggedTensor logical_xor(const Any& a, const Any& b);
  friend RaggedTensor where(const Any& condition, const Any& if_true, const Any& if_false);
  friend RaggedTensor clip(const Any& x, const Any& low, const Any& high);

  /// Gathers along axis 0. Either operand may be dense.
  friend RaggedTensor take(const RaggedTensor& x, const RaggedTensor& indices);
  /// Gathers along an axis that is not ragged.
  friend RaggedTensor take(const RaggedTensor& x, const Tensor& indices,
                           const detail::Integer& axis);

  /// Prints nested lists, leaving out the middle of more than 1,000 items.
  friend std::ostream& operator<<(std::ostream& out, const RaggedTensor& x);

 private:
  friend struct detail::RaggedParts;

  Tensor values_;
  std::vector<Tensor> splits_;  // Outermost first.
};

namespace detail {

/// The members, for code that keeps the partitions valid by itself.
struct RaggedParts {
  static const Tensor& values(const RaggedTensor& x) { return x.values_; }
  static Tensor& values(RaggedTensor& x) { return x.values_; }
  static const std::vector<Tensor>& splits(const RaggedTensor& x) { return x.splits_; }
  static std::vector<Tensor>& splits(RaggedTensor& x) { return x.splits_; }
};

inline RaggedOperand::RaggedOperand(const RaggedTensor& ragged)
    : flat_(RaggedParts::values(ragged)), splits_(RaggedParts::splits(ragged)) {}

RaggedTensor nest(const Tensor& numbers, Nesting nesting,
                  const std::optional<Integer>& ragged_rank);
RaggedTensor concat_ragged(std::span<const RaggedTensor> parts, const Integer& axis);

template <class T, class Lists>
RaggedTensor from_lists(const Lists& lists, const std::optional<Integer>& ragged_rank) {
  FlatLists<T> flat(lists);
  return nest(tensor<T>(flat.numbers), std::move(flat.nesting), ragged_rank);
}

}  // namespace detail

// A copy of nested ranges or braces, converted to `T`, which a range may leave out. Every axis but
// the first is ragged, unless a `ragged_rank` leaves the last ones dense.

template <class T = void, detail::NumberRange Lists>
RaggedTensor ragged(const Lists& lists) {
  return detail::from_lists<detail::Requested<T, Lists>>(lists, std::nullopt);
}
template <class T = void, detail::NumberRange Lists>
RaggedTensor ragged(const Lists& lists, const detail::Integer& ragged_rank) {
  return detail::from_lists<detail::Requested<T, Lists>>(lists, ragged_rank);
}
template <class T>
RaggedTensor ragged(const detail::Literal& lists) {
  return detail::from_lists<T>(lists, std::nullopt);
}
template <class T>
RaggedTensor ragged(const detail::Literal& lists, const detail::Integer& ragged_rank) {
  return detail::from_lists<T>(lists, ragged_rank);
}

/// Row `i` is `arange(starts[i], stops[i], steps[i])`. The operands broadcast to one axis.
RaggedTensor ragged_range(const Operand& starts, const Operand& stops, const Operand& steps = 1);
RaggedTensor ragged_range(const Operand& stops);

// These are templates only so that the overloads for tensors win a tie.
template <class = void>
RaggedTensor concat(std::span<const RaggedTensor> parts, const detail::Integer& axis = 0) {
  return detail::concat_ragged(parts, axis);
}
template <class = void>
RaggedTensor concat(std::initializer_list<RaggedTensor> parts, const detail::Integer& axis = 0) {
  return detail::concat_ragged(parts, axis);
}

// Reductions, over all values or along one axis. Of no values, the sum is 0, the product 1, the
// mean NaN, the minimum the dtype's highest finite value, and the maximum its lowest.

RaggedTensor sum(const RaggedTensor& x);
RaggedTensor sum(const RaggedTensor& x, const Axes& axis, bool keepdims = false);
RaggedTensor prod(const RaggedTensor& x);
RaggedTensor prod(const RaggedTensor& x, const Axes& axis, bool keepdims = false);
RaggedTensor mean(const RaggedTensor& x);
RaggedTensor mean(const RaggedTensor& x, const Axes& axis, bool keepdims = false);
RaggedTensor min(const RaggedTensor& x);
RaggedTensor min(const RaggedTensor& x, const Axes& axis, bool keepdims = false);
RaggedTensor max(const RaggedTensor& x);
RaggedTensor max(const RaggedTensor& x, const Axes& axis, bool keepdims = false);
RaggedTensor any(const RaggedTensor& x);
RaggedTensor any(const RaggedTensor& x, const Axes& axis, bool keepdims = false);
RaggedTensor all(const RaggedTensor& x);
RaggedTensor all(const RaggedTensor& x, const Axes& axis, bool keepdims = false);

}  // namespace dy2st
