#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <iterator>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "dy2st/staged/number.h"

namespace dy2st {
namespace detail {

template <class T>
concept WholeNumber = (std::is_integral_v<T> && !std::is_same_v<T, bool>) ||
                      (std::is_enum_v<T> && std::is_convertible_v<T, int>);

template <class Range>
using ElementOf = std::iter_value_t<decltype(std::begin(std::declval<const Range&>()))>;

template <class Range>
concept IntegerRange = WholeNumber<ElementOf<Range>> && !std::is_same_v<ElementOf<Range>, char>;

/// An axis, extent or bound. It takes any integer type, but neither a float nor a bool. In a static
/// call its value may still be unknown.
class Integer {
 public:
  template <WholeNumber T>
  Integer(T value) : number_(staged::Number::of(static_cast<int64_t>(value))) {
    // A huge unsigned value must not come out as one that counts from the end.
    if (static_cast<int64_t>(value) < 0 && value > T{}) number_ = staged::Number::of(INT64_MAX);
  }
  explicit Integer(const staged::Number& number);

  /// In a static call, this may run the graph so far.
  int64_t value() const {
    if (!number_.known()) resolve();
    return static_cast<int64_t>(number_.bits());
  }
  const staged::Number& number() const { return number_; }

 private:
  void resolve() const;

  staged::Number number_;
};

/// One integer, a braced list of them or a container. In a static call they have to be known.
class Integers {
 public:
  Integers() = default;
  template <WholeNumber T>
  Integers(T value) : Integers({Integer(value)}) {}
  explicit Integers(const staged::Number& number) : Integers({Integer(number)}) {}
  Integers(std::initializer_list<Integer> values) {
    values_.reserve(values.size());
    for (const Integer& value : values) values_.push_back(value.value());
  }
  template <IntegerRange Range>
  Integers(const Range& values) {
    for (const Integer value : values) values_.push_back(value.value());
  }

  std::span<const int64_t> values() const { return values_; }

 private:
  std::vector<int64_t> values_;
};

}  // namespace detail

/// An axis or several, as in `1` or `{0, -1}`.
using Axes = detail::Integers;

/// The extents of a tensor, outermost first.
class Shape {
 public:
  using value_type = int64_t;
  using const_iterator = const int64_t*;

  Shape() = default;
  Shape(std::initializer_list<detail::Integer> extents) : Shape(std::span(extents)) {}
  explicit Shape(std::span<const detail::Integer> extents);
  template <detail::IntegerRange Range>
  Shape(const Range& extents) {
    extents_.reserve(std::size(extents));
    for (const detail::Integer extent : extents) extents_.push_back(extent.value());
  }

  const_iterator begin() const {
    if (!staged_.empty()) resolve();
    return extents_.data();
  }
  const_iterator end() const { return begin() + size(); }
  size_t size() const { return extents_.size(); }
  bool empty() const { return extents_.empty(); }
  /// A negative axis counts from the end. Throws Error if it is out of range.
  int64_t operator[](detail::Integer axis) const;

  friend bool operator==(const Shape& a, const Shape& b);

  // For the frontend: the same as the operators, without running the graph.
  staged::Number staged_at(const detail::Integer& axis) const;
  staged::Number staged_equals(const Shape& other) const;

 private:
  void resolve() const;

  mutable std::vector<int64_t> extents_;
  std::vector<staged::Number> staged_;  // All the extents, if any was unknown.
};

/// As in "[2,3]".
std::string to_string(const Shape& shape);
std::ostream& operator<<(std::ostream& out, const Shape& shape);

}  // namespace dy2st
