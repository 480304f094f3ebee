// Tensors of byte strings, dense and ragged. docs/strings.md has the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "dy2st/index.h"
#include "dy2st/nested_lists.h"
#include "dy2st/ragged.h"
#include "dy2st/shape.h"
#include "dy2st/staged/number.h"
#include "dy2st/tensor.h"

namespace dy2st {

class RaggedStringTensor;
class StringTensor;

namespace detail {

struct StringParts;
class StringSelection;

template <class T>
concept CppString = std::is_convertible_v<const T&, std::string_view> && !std::is_null_pointer_v<T>;

/// A parameter that takes any C++ string, and refers to it.
class TextView {
 public:
  /// Throws Error for a null pointer.
  TextView(const char* text);
  template <CppString T>
    requires std::is_class_v<T>
  TextView(const T& text) : text_(text) {}

  std::string_view text() const { return text_; }

 private:
  std::string_view text_;
};

/// A parameter that takes a string tensor or a C++ string, and refers to it.
class StringOperand {
 public:
  StringOperand(const StringTensor& strings) : strings_(&strings) {}
  template <CppString T>
  StringOperand(const T& text) : text_(TextView(text).text()) {}

  /// A C++ string has rank 0.
  StringTensor strings() const;
  /// Whether it is a C++ string, and an empty one.
  bool is_empty_text() const { return strings_ == nullptr && text_.empty(); }

 private:
  const StringTensor* strings_ = nullptr;
  std::string_view text_;
};

}  // namespace detail

/// An array of any rank whose elements are strings of any bytes. It is a value, as a Tensor is.
class StringTensor {
  using Any = detail::StringOperand;
  using Integer = detail::Integer;

 public:
  /// Undefined, and reading it throws Error.
  StringTensor() = default;
  StringTensor(const StringTensor&) = default;
  StringTensor(StringTensor&&) = default;
  // Only lvalues, since `x[0] = v` would write to a temporary.
  StringTensor& operator=(const StringTensor&) & = default;
  StringTensor& operator=(StringTensor&&) & = default;
  ~StringTensor() = default;

  bool defined() const { return begins_.defined(); }
  Shape shape() const { return begins_.shape(); }
  int ndim() const { return begins_.ndim(); }
  int64_t size(Integer axis) const;
  int64_t numel() const { return begins_.numel(); }

  /// The only string.
  std::string item() const;
  /// The strings in row-major order.
  std::vector<std::string> to_vector() const;

  StringTensor operator[](const Index& index) const;
  StringTensor operator[](std::initializer_list<Index> indices) const;
  /// The target of a write: `x.at(i, j) = "text"`.
  detail::StringSelection at(const Index& i) &;
  detail::StringSelection at(const Index& i, const Index& j) &;
  detail::StringSelection at(const Index& i, const Index& j, const Index& k) &;
  detail::StringSelection at(std::initializer_list<Index> indices) &;

  // For the frontend: the same as `defined`, `size` and `numel`, without running the graph.
  staged::Number staged_defined() const;
  staged::Number staged_size(const Integer& axis) const;
  staged::Number staged_numel() const { return begins_.staged_numel(); }

  // Only a string tensor argument finds the friends, so they hide none of a program's own names.

  // These broadcast, and compare unsigned bytes as std::string does.
  friend Tensor operator==(const Any& a, const Any& b);
  friend Tensor operator!=(const Any& a, const Any& b);
  friend Tensor operator<(const Any& a, const Any& b);
  friend Tensor operator<=(const Any& a, const Any& b);
  friend Tensor operator>(const Any& a, const Any& b);
  friend Tensor operator>=(const Any& a, const Any& b);

  /// Each string of `a`, followed by that of `b`. They broadcast.
  friend StringTensor operator+(const Any& a, const Any& b);
  friend StringTensor& operator+=(StringTensor& x, const Any& y);

  /// In bytes, as int64.
  friend Tensor length(const StringTensor& x);
  /// Joins the strings along `axis`, which the result drops. The separator is one string.
  friend StringTensor join(const StringTensor& x, const Any& separator, const Integer& axis);
  /// Along the last axis.
  friend StringTensor join(const StringTensor& x, const Any& separator);
  /// The pieces between separators, along a new last axis. An empty separator gives single bytes.
  friend RaggedStringTensor split(const StringTensor& x, const detail::TextView& separator);
  /// The words between runs of ASCII white space.
  friend RaggedStringTensor split(const StringTensor& x);

  // These do what the functions of tensors do.
  friend StringTensor reshape(const StringTensor& x, const Shape& shape);
  friend StringTensor transpose(const StringTensor& x);
  friend StringTensor permute_dims(const StringTensor& x, const Shape& axes);
  friend StringTensor moveaxis(const StringTensor& x, const Axes& source, const Axes& destination);
  friend StringTensor expand_dims(const StringTensor& x, const Integer& axis);
  friend StringTensor squeeze(const StringTensor& x, const Axes& axes);
  friend StringTensor broadcast_to(const StringTensor& x, const Shape& shape);
  friend StringTensor flip(const StringTensor& x);
  friend StringTensor flip(const StringTensor& x, const Axes& axes);
  friend StringTensor tile(const StringTensor& x, const Shape& repetitions);
  friend StringTensor take(const StringTensor& x, const Tensor& indices);
  friend StringTensor take(const StringTensor& x, const Tensor& indices, const Integer& axis);
  friend StringTensor where(const Tensor& condition, const Any& if_true, const Any& if_false);

  /// Prints nested lists of C++ literals, leaving out the middle of more than 1,000 items.
  friend std::ostream& operator<<(std::ostream& out, const StringTensor& x);

 private:
  friend struct detail::StringParts;

  // int64, with this tensor's shape. Strings may overlap, and need not use all the bytes.
  Tensor begins_;
  Tensor lengths_;
  Tensor bytes_;  // uint8, of rank 1.
  // int64 of rank 0: how many bytes may yet be added or overwritten before the used ones are
  // counted again. Any value is safe.
  Tensor allowance_;
};

/// Strings in rows that differ in length, as `split` gives them. It follows RaggedTensor's rules.
class RaggedStringTensor {
  using Any = detail::StringOperand;

 public:
  /// Undefined, with ragged rank 1.
  RaggedStringTensor() : splits_(1) {}
  /// Of ragged rank 0.
  RaggedStringTensor(const StringTensor& dense) : values_(dense) {}
  // A move copies, since a tensor-dependent path could not take the partitions away.
  RaggedStringTensor(const RaggedStringTensor&) = default;
  RaggedStringTensor& operator=(const RaggedStringTensor&) & = default;
  ~RaggedStringTensor() = default;

  static RaggedStringTensor from_row_splits(const RaggedStringTensor& values, const Tensor& splits);
  static RaggedStringTensor from_row_lengths(const RaggedStringTensor& values,
                                             const Tensor& lengths);

  int ndim() const { return ragged_rank() + values_.ndim(); }
  int ragged_rank() const { return static_cast<int>(splits_.size()); }
  int64_t nrows() const;

  StringTensor flat_values() const { return values_; }
  Tensor row_splits() const;
  Tensor row_lengths() const;
  /// The same partitions around as many other strings.
  RaggedStringTensor with_flat_values(const StringTensor& values) const;

  /// Each ragged axis is filled up to its longest row with `pad`.
  StringTensor to_tensor(const Any& pad = "") const;
  /// The only string.
  std::string item() const { return values_.item(); }
  /// Vectors nested `kDepth` deep, which has to be `ndim()`.
  template <size_t kDepth = 2>
  auto to_lists() const {
    const detail::HostLists lists(length(*this), "to_lists()");
    lists.require_depth(kDepth);
    return lists.fill<kDepth>(values_.to_vector());
  }

  RaggedStringTensor operator[](const Index& index) const;
  RaggedStringTensor operator[](std::initializer_list<Index> indices) const;
  RaggedStringTensor operator[](const RaggedTensor& index) const;
  RaggedStringTensor operator[](const Tensor& index) const { return (*this)[Index(index)]; }

  // For the frontend: the same as `nrows`, without running the graph.
  staged::Number staged_nrows() const;

  /// A parameter that takes strings of any kind.
  class Operand;
  friend RaggedTensor operator==(const Operand& a, const Operand& b);
  friend RaggedTensor operator!=(const Operand& a, const Operand& b);
  friend RaggedTensor operator<(const Operand& a, const Operand& b);
  friend RaggedTensor operator<=(const Operand& a, const Operand& b);
  friend RaggedTensor operator>(const Operand& a, const Operand& b);
  friend RaggedTensor operator>=(const Operand& a, const Operand& b);

  friend RaggedTensor length(const RaggedStringTensor& x);
  /// Along the last axis.
  friend RaggedStringTensor join(const RaggedStringTensor& x, const Any& separator);
  friend RaggedStringTensor split(const RaggedStringTensor& x, const detail::TextView& separator);
  friend RaggedStringTensor split(const RaggedStringTensor& x);

  friend std::ostream& operator<<(std::ostream& out, const RaggedStringTensor& x);

 private:
  friend struct detail::StringParts;

  StringTensor values_;
  std::vector<Tensor> splits_;  // Outermost first.
};

class RaggedStringTensor::Operand {
 public:
  Operand(const RaggedStringTensor& strings) : flat_(strings.values_), splits_(strings.splits_) {}
  template <class T>
    requires std::is_convertible_v<const T&, Any>
  Operand(const T& dense) : flat_(dense) {}

  const Any& flat() const { return flat_; }
  std::span<const Tensor> splits() const { return splits_; }

 private:
  Any flat_;
  std::span<const Tensor> splits_;
};

namespace detail {

/// The members, for code that keeps every string inside the bytes by itself.
struct StringParts {
  static const Tensor& begins(const StringTensor& x) { return x.begins_; }
  static const Tensor& lengths(const StringTensor& x) { return x.lengths_; }
  static const Tensor& bytes(const StringTensor& x) { return x.bytes_; }
  static const Tensor& allowance(const StringTensor& x) { return x.allowance_; }
  static Tensor& begins(StringTensor& x) { return x.begins_; }
  static Tensor& lengths(StringTensor& x) { return x.lengths_; }
  static Tensor& allowance(StringTensor& x) { return x.allowance_; }
  static const StringTensor& values(const RaggedStringTensor& x) { return x.values_; }
  static const std::vector<Tensor>& splits(const RaggedStringTensor& x) { return x.splits_; }
  static std::vector<Tensor>& splits(RaggedStringTensor& x) { return x.splits_; }

  static StringTensor make(Tensor begins, Tensor lengths, Tensor bytes);
  static StringTensor make(Tensor begins, Tensor lengths, Tensor bytes, Tensor allowance);
  /// Rank 0, from a uint8 vector whose extent may be known only when the graph runs.
  static StringTensor of_bytes(const Tensor& bytes);
};

/// The parts of a string tensor in the host's memory, in row-major order. It refers to them.
struct HostStrings {
  /// Runs the graph so far. `reader` names the function for messages, as in "item()".
  static HostStrings of(const StringTensor& x, std::string_view reader);

  size_t size() const { return begins.size(); }
  std::string_view operator[](size_t i) const {
    return {bytes + begins[i], static_cast<size_t>(lengths[i])};
  }

  std::span<const int64_t> begins;
  std::span<const int64_t> lengths;
  const char* bytes = nullptr;
};

/// As a C++ literal, with quotes and escapes.
std::string quoted_string(std::string_view text);

/// What `StringTensor::at` returns. The value is broadcast to the selected shape.
class [[nodiscard]] StringSelection {
 public:
  StringSelection(StringTensor& target, std::initializer_list<Index> indices)
      : target_(&target), indices_(indices) {}
  StringSelection(const StringSelection&) = delete;
  StringSelection& operator=(const StringSelection&) = delete;
  ~StringSelection() = default;

  // Const, which tells the frontend that the target's tensors report all that happens to them.
  void operator=(const StringOperand& value) const&&;
  void operator+=(const StringOperand& value) const&&;

 private:
  StringTensor* target_;
  std::vector<Index> indices_;
};

/// A string, or a braced list of any depth. It refers to the strings.
class StringLiteral {
 public:
  StringLiteral() = default;
  StringLiteral(std::initializer_list<StringLiteral> items) : items_(items) {}
  template <CppString T>
  StringLiteral(const T& text) : text_(TextView(text).text()) {}

  /// Empty for a list.
  const std::optional<std::string_view>& text() const { return text_; }
  const std::vector<StringLiteral>& items() const { return items_; }

 private:
  std::optional<std::string_view> text_;
  std::vector<StringLiteral> items_;
};

/// How many ranges are around the strings. Negative if they hold something else.
template <class T>
constexpr int string_depth() {
  if constexpr (CppString<T>) {
    return 0;
  } else if constexpr (requires { typename ElementOf<T>; }) {
    if constexpr (!std::is_same_v<ElementOf<T>, T>) {
      if (constexpr int kInner = string_depth<ElementOf<T>>(); kInner >= 0) return kInner + 1;
    }
  }
  return -1;
}

template <class T>
concept StringRange = string_depth<T>() > 0;

/// Takes lists apart into their strings and their nesting.
class FlatStrings {
 public:
  explicit FlatStrings(const StringLiteral& lists) { add(lists, 0); }
  template <StringRange Lists>
  explicit FlatStrings(const Lists& lists) {
    nesting_.deepen(string_depth<Lists>());
    add(lists, 0);
  }

  StringTensor dense() &&;
  StringTensor dense(const Shape& shape) &&;
  RaggedStringTensor ragged() &&;

 private:
  void add(const StringLiteral& item, size_t depth);
  void add_string(std::string_view text, size_t depth);
  template <class Item>
  void add(const Item& item, size_t depth) {
    if constexpr (CppString<Item>) {
      add_string(TextView(item).text(), depth);
    } else {
      size_t count = 0;
      for (const auto& inner : item) add(inner, depth + 1), ++count;
      nesting_.add_list(depth, count);
    }
  }
  RaggedStringTensor nested(std::string_view name, const std::optional<Integer>& ragged_rank);

  std::string bytes_;
  std::vector<int64_t> lengths_;
  Nesting nesting_;
};

StringTensor concat_strings(std::span<const StringTensor> parts, const Integer& axis);
StringTensor stack_strings(std::span<const StringTensor> parts, const Integer& axis);
/// Broadcasts the parts, and stacks them along a new last axis, ready to be joined.
StringTensor line_up_strings(std::span<const StringTensor> parts);

}  // namespace detail

// A copy of one string, which has rank 0, or of a range or a braced list of strings, which may be
// nested. A `shape` takes them in row-major order.

StringTensor strings(const detail::StringLiteral& values);
StringTensor strings(const detail::StringLiteral& values, const Shape& shape);
template <detail::StringRange Values>
StringTensor strings(const Values& values) {
  return detail::FlatStrings(values).dense();
}
template <detail::StringRange Values>
StringTensor strings(const Values& values, const Shape& shape) {
  return detail::FlatStrings(values).dense(shape);
}

/// The same, where every axis but the first is ragged.
RaggedStringTensor ragged_strings(const detail::StringLiteral& lists);
template <detail::StringRange Lists>
RaggedStringTensor ragged_strings(const Lists& lists) {
  return detail::FlatStrings(lists).ragged();
}

/// Integers in decimal.
StringTensor to_strings(const Tensor& integers);

/// For each position, the strings of all the parts in turn. They broadcast.
StringTensor join(std::span<const StringTensor> parts, const detail::StringOperand& separator);
StringTensor join(std::initializer_list<StringTensor> parts,
                  const detail::StringOperand& separator);

// These are templates only so that the overloads for tensors win a tie.
template <class = void>
StringTensor concat(std::span<const StringTensor> parts, const detail::Integer& axis = 0) {
  return detail::concat_strings(parts, axis);
}
template <class = void>
StringTensor concat(std::initializer_list<StringTensor> parts, const detail::Integer& axis = 0) {
  return detail::concat_strings(parts, axis);
}
template <class = void>
StringTensor stack(std::span<const StringTensor> parts, const detail::Integer& axis = 0) {
  return detail::stack_strings(parts, axis);
}
template <class = void>
StringTensor stack(std::initializer_list<StringTensor> parts, const detail::Integer& axis = 0) {
  return detail::stack_strings(parts, axis);
}

}  // namespace dy2st
