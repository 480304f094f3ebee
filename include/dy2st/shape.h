#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <iterator>
#include <string>
#include <type_traits>
#include <vector>

namespace dy2st {
namespace detail {

template <class T>
concept WholeNumber = (std::is_integral_v<T> && !std::is_same_v<T, bool>) ||
                      (std::is_enum_v<T> && std::is_convertible_v<T, int>);

template <class Range>
using ElementOf = std::iter_value_t<decltype(std::begin(std::declval<const Range&>()))>;

/// An axis, extent or bound. It takes any integer type, but neither a float nor a bool.
class Integer {
 public:
  template <WholeNumber T>
  constexpr Integer(T value) : value_(static_cast<int64_t>(value)) {
    // A huge unsigned value must not come out as one that counts from the end.
    if (value_ < 0 && value > T{}) value_ = INT64_MAX;
  }

  constexpr int64_t value() const { return value_; }

 private:
  int64_t value_;
};

}  // namespace detail

/// The extents of a tensor, outermost first.
class Shape {
 public:
  using value_type = int64_t;
  using const_iterator = const int64_t*;

  Shape() = default;
  Shape(std::initializer_list<detail::Integer> extents);
  template <class Range>
    requires detail::WholeNumber<detail::ElementOf<Range>> &&
             (!std::is_same_v<detail::ElementOf<Range>, char>)
  Shape(const Range& extents) {
    extents_.reserve(std::size(extents));
    for (const detail::Integer extent : extents) extents_.push_back(extent.value());
  }

  const_iterator begin() const { return extents_.data(); }
  const_iterator end() const { return begin() + size(); }
  size_t size() const { return extents_.size(); }
  bool empty() const { return extents_.empty(); }
  /// A negative axis counts from the end. Throws Error if it is out of range.
  int64_t operator[](detail::Integer axis) const;

  friend bool operator==(const Shape&, const Shape&) = default;

 private:
  std::vector<int64_t> extents_;
};

/// As in "[2,3]".
std::string to_string(const Shape& shape);
std::ostream& operator<<(std::ostream& out, const Shape& shape);

}  // namespace dy2st
