// What goes between the brackets of `x[...]` and `x.at(...)`.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "dy2st/scalar.h"
#include "dy2st/shape.h"
#include "dy2st/staged/number.h"
#include "dy2st/tensor.h"

namespace dy2st {

/// Python's `start:stop:step`. Write `{}` for a bound that is left out: `Slice({}, {}, -1)`.
class Slice {
 public:
  /// An integer, an integer tensor of one element, or nothing.
  class Bound {
   public:
    // Not `= default`, which the enclosing class's default arguments could not use.
    Bound() {}  // NOLINT(modernize-use-equals-default)
    Bound(std::nullopt_t /*omitted*/) {}
    template <detail::WholeNumber T>
    Bound(T position) : position_(position) {}
    template <detail::WholeNumber T>
    Bound(const std::optional<T>& position) : position_(position) {}
    Bound(const Tensor& position);
    explicit Bound(const staged::Number& position) : position_(std::in_place, position) {}

    explicit operator bool() const { return position_.has_value(); }
    const detail::Integer* operator->() const { return &*position_; }

   private:
    std::optional<detail::Integer> position_;
  };

  Slice() = default;
  explicit Slice(const Bound& start, const Bound& stop = {}, const detail::Integer& step = 1)
      : start_(start), stop_(stop), step_(step.value()) {}

  const Bound& start() const { return start_; }
  const Bound& stop() const { return stop_; }
  int64_t step() const { return step_; }

 private:
  Bound start_;
  Bound stop_;
  int64_t step_ = 1;
};

/// An integer, a slice, an integer tensor or a bool mask.
class Index {
 public:
  template <detail::WholeNumber T>
  Index(T position) : value_(std::in_place_type<Scalar>, position) {}
  explicit Index(const staged::Number& position) : value_(std::in_place_type<Scalar>, position) {}
  Index(const Slice& slice) : value_(slice) {}
  Index(const Tensor& tensor) : value_(tensor) {}

  /// Each is null unless the index is of that kind.
  const Scalar* integer() const { return std::get_if<Scalar>(&value_); }
  const Slice* slice() const { return std::get_if<Slice>(&value_); }
  const Tensor* tensor() const { return std::get_if<Tensor>(&value_); }

 private:
  std::variant<Slice, Scalar, Tensor> value_;
};

namespace detail {

/// What `Tensor::at` returns. The value is broadcast to the selected shape.
class [[nodiscard]] Selection {
 public:
  Selection(Tensor& target, std::initializer_list<Index> indices)
      : target_(&target), indices_(indices) {}
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;
  ~Selection() = default;

  void operator=(const Operand& value) &&;
  void operator+=(const Operand& value) &&;
  void operator-=(const Operand& value) &&;
  void operator*=(const Operand& value) &&;
  void operator/=(const Operand& value) &&;
  void operator%=(const Operand& value) &&;
  void operator&=(const Operand& value) &&;
  void operator|=(const Operand& value) &&;
  void operator^=(const Operand& value) &&;

 private:
  Tensor* target_;
  std::vector<Index> indices_;
};

}  // namespace detail
}  // namespace dy2st
