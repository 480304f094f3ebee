// Takes a value apart into the tensors, numbers and strings in it, and compares those.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "dy2st/ragged.h"
#include "dy2st/strings.h"
#include "dy2st/structure.h"
#include "dy2st/tensor.h"

namespace dy2st::parity {

/// Floats agree if |actual - expected| <= atol + rtol * |expected|. All else has to be equal.
struct Tolerance {
  double rtol = 1e-5;
  double atol = 1e-6;
};

struct Leaf {
  /// Where it is in the whole, as in "result[2].1".
  std::string path;
  /// Integers, sizes and flags are text, since they are compared exactly.
  std::variant<Tensor, double, std::string, StringTensor> value;
};
using Leaves = std::vector<Leaf>;

struct Difference {
  std::string where;
  std::string expected;
  std::string actual;
};

struct Comparison {
  std::optional<Difference> first_difference;
  /// The largest absolute difference between floats or between elements of tensors.
  double largest_error = 0;
};

/// NaN equals NaN, and an infinity equals the one with its sign.
Comparison compare(const Leaves& expected, const Leaves& actual, const Tolerance& tolerance);

/// A tensor, ragged or dense, or plain nested lists.
struct Nested {
  Nested(const RaggedTensor& tensor) : value(tensor) {}
  Nested(const Tensor& tensor) : value(tensor) {}
  template <detail::NumberRange Lists>
  Nested(const Lists& lists) : value(ragged(lists)), is_plain(true) {}
  Nested(std::initializer_list<detail::Literal> lists);

  RaggedTensor value;
  bool is_plain = false;
};

/// Compares them as lists, whatever their dtypes, and their ragged ranks unless one is plain. A
/// float in a plain list is first rounded to the other side's float dtype.
std::optional<Difference> compare_nested(const Nested& expected, const Nested& actual,
                                         const Tolerance& tolerance);

template <class T>
void add_leaves(const T& value, const std::string& path, Leaves& leaves) {
  if constexpr (std::is_same_v<T, Tensor>) {
    // A copy, in case it is over memory that the other mode goes on to change.
    leaves.push_back({path, value.defined() ? value.copy() : value});
  } else if constexpr (std::is_same_v<T, StringTensor>) {
    leaves.push_back({path, value});
  } else if constexpr (detail::AnyTensor<T>) {
    using Parts = std::conditional_t<std::is_same_v<T, RaggedTensor>, detail::RaggedParts,
                                     detail::StringParts>;
    add_leaves(value.ragged_rank(), path + ".ragged_rank()", leaves);
    std::string level = path;
    for (const Tensor& splits : Parts::splits(value)) {
      add_leaves(splits, level + ".row_splits()", leaves);
      level += ".values()";
    }
    add_leaves(value.flat_values(), path + ".flat_values()", leaves);
  } else if constexpr (std::is_floating_point_v<T>) {
    leaves.push_back({path, static_cast<double>(value)});
  } else if constexpr (std::is_same_v<T, bool>) {
    leaves.push_back({path, std::string(value ? "true" : "false")});
  } else if constexpr (std::is_integral_v<T>) {
    leaves.push_back({path, std::to_string(+value)});
  } else if constexpr (std::is_enum_v<T>) {
    add_leaves(static_cast<std::underlying_type_t<T>>(value), path, leaves);
  } else if constexpr (detail::Text<T>) {
    bool is_null = false;
    if constexpr (std::is_pointer_v<T>) is_null = value == nullptr;
    leaves.push_back({path, is_null ? "null" : '"' + std::string(std::string_view(value)) + '"'});
  } else if constexpr (detail::Optional<T>) {
    add_leaves(value.has_value(), path + ".has_value()", leaves);
    if (value) add_leaves(*value, path + ".value()", leaves);
  } else if constexpr (detail::Range<T>) {
    add_leaves(std::distance(std::begin(value), std::end(value)), path + ".size()", leaves);
    size_t index = 0;
    for (const auto& item : value) {
      add_leaves(item, path + '[' + std::to_string(index++) + ']', leaves);
    }
  } else {
    detail::visit_members(value, [&](const auto&... members) {
      [[maybe_unused]] size_t index = 0;
      (add_leaves(members, path + '.' + std::to_string(index++), leaves), ...);
    });
  }
}

template <class T>
Leaves leaves_of(const T& value, const std::string& path) {
  static_assert(detail::is_transparent<T>(),
                "dy2st can compare tensors, numbers and strings, and ranges, tuples, optionals and "
                "plain structs (no base class, at most 16 members) of them, but not this type");
  Leaves leaves;
  if constexpr (detail::is_transparent<T>()) add_leaves(value, path, leaves);
  return leaves;
}

}  // namespace dy2st::parity
