// Lists of lists on the host, on their way into a ragged tensor or out of one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "dy2st/creation.h"
#include "dy2st/staged/number.h"

namespace dy2st {

class RaggedTensor;

namespace detail {

/// A number, or a braced list of any depth. Overloads for each depth could not tell `{}` from 0.
class Literal {
 public:
  Literal() = default;
  Literal(std::initializer_list<Literal> items) : items_(items) {}
  template <class T>
    requires std::is_arithmetic_v<T>
  Literal(T number) : number_(staged::Number::of(number)) {}

  /// Empty for a list.
  const std::optional<staged::Number>& number() const { return number_; }
  const std::vector<Literal>& items() const { return items_; }

 private:
  std::optional<staged::Number> number_;
  std::vector<Literal> items_;
};

/// How some lists nest, without their numbers.
struct Nesting {
  void deepen(size_t depth) {
    if (splits.size() < depth) splits.resize(depth, {0});
  }
  void add_list(size_t axis, size_t length) {
    deepen(axis + 1);
    splits[axis].push_back(splits[axis].back() + static_cast<int64_t>(length));
  }

  /// For each axis, where each list along it starts among the items of them all.
  std::vector<std::vector<int64_t>> splits;
  /// The fewest lists around a number.
  size_t shallowest_number = SIZE_MAX;
};

template <class T>
inline constexpr size_t kListDepth = 0;
template <NumberRange Lists>
inline constexpr size_t kListDepth<Lists> = 1 + kListDepth<ElementOf<Lists>>;

/// Takes lists apart into their numbers and their nesting.
template <class T>
struct FlatLists {
  template <class Lists>
  explicit FlatLists(const Lists& lists) {
    nesting.deepen(kListDepth<Lists>);
    add(lists, 0);
  }

  template <class Item>
  void add(const Item& item, size_t depth) {
    if constexpr (std::is_same_v<Item, Literal>) {
      return item.number() ? add(item.number()->template as<T>(), depth) : add(item.items(), depth);
    } else if constexpr (std::is_arithmetic_v<Item>) {
      if (depth < nesting.shallowest_number) nesting.shallowest_number = depth;
      numbers.push_back(static_cast<T>(item));
    } else {
      nesting.add_list(depth, std::size(item));
      for (const ElementOf<Item>& inner : item) add(inner, depth + 1);
    }
  }

  std::vector<T> numbers;
  Nesting nesting;
};

/// A ragged tensor's axes as lists. Those along one axis are numbered in order, from 0.
class HostLists {
 public:
  struct Items {
    int64_t first;
    int64_t count;
  };

  /// `reader` names the function for messages.
  HostLists(const RaggedTensor& x, std::string_view reader);

  size_t depth() const { return splits_.size() + extents_.size(); }
  /// Throws Error unless `depth()` is this.
  void require_depth(size_t wanted) const;
  /// What a list holds: lists along the next axis or, along the last, elements of the flat values.
  Items items(size_t axis, int64_t list) const;

  template <size_t kDepth, class T>
  auto fill(const std::vector<T>& numbers, int64_t item = 0) const {
    if constexpr (kDepth == 0) {
      return numbers[static_cast<size_t>(item)];
    } else {
      const auto [first, count] = items(depth() - kDepth, item);
      std::vector<decltype(fill<kDepth - 1>(numbers))> list;
      list.reserve(static_cast<size_t>(count));
      for (int64_t i = 0; i < count; ++i) list.push_back(fill<kDepth - 1>(numbers, first + i));
      return list;
    }
  }

 private:
  std::string_view reader_;
  std::vector<std::vector<int64_t>> splits_;
  std::vector<int64_t> extents_;  // Of the axes that are not ragged.
};

}  // namespace detail
}  // namespace dy2st
