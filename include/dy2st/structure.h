// The kinds of value that can be taken apart into tensors, numbers and strings.
#pragma once

#include <iterator>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "dy2st/fields.h"
#include "dy2st/ragged.h"
#include "dy2st/strings.h"
#include "dy2st/tensor.h"

namespace dy2st::detail {

template <class T>
concept Text = std::is_convertible_v<const T&, std::string_view> && !std::is_array_v<T>;
template <class T>
concept Range = requires(const T& range) { std::begin(range) != std::end(range); };
template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
concept AnyTensor = std::is_same_v<T, Tensor> || std::is_same_v<T, RaggedTensor> ||
                    std::is_same_v<T, StringTensor> || std::is_same_v<T, RaggedStringTensor>;

/// Gives `visit(members...)` for a tuple, a pair, a plain struct, or a tensor made of others.
template <class T, class Visitor>
auto visit_members(const T& value, Visitor visit) {
  if constexpr (TupleLike<T>) {
    return std::apply(visit, value);
  } else if constexpr (std::is_same_v<T, RaggedTensor>) {
    return visit(RaggedParts::values(value), RaggedParts::splits(value));
  } else if constexpr (std::is_same_v<T, StringTensor>) {
    return visit(StringParts::begins(value), StringParts::lengths(value), StringParts::bytes(value),
                 StringParts::allowance(value));
  } else if constexpr (std::is_same_v<T, RaggedStringTensor>) {
    return visit(StringParts::values(value), StringParts::splits(value));
  } else {
    return visit_fields(value, visit);
  }
}

template <class T, class... Enclosing>
constexpr bool is_transparent();

template <class... Enclosing>
struct AreTransparent {
  template <class... Members>
  auto operator()(const Members&... /*members*/) const {
    return std::bool_constant<(is_transparent<Members, Enclosing...>() && ...)>();
  }
};

/// Whether a `T` is made of tensors, numbers and strings alone. `Enclosing` lets a tree hold a
/// vector of its own type.
template <class T, class... Enclosing>
constexpr bool is_transparent() {
  if constexpr (AnyTensor<T> || std::is_arithmetic_v<T> || std::is_enum_v<T> || Text<T> ||
                (std::is_same_v<T, Enclosing> || ...)) {
    return true;
  } else if constexpr (Optional<T>) {
    return is_transparent<typename T::value_type, Enclosing...>();
  } else if constexpr (Range<T>) {
    return is_transparent<std::remove_cvref_t<decltype(*std::begin(std::declval<const T&>()))>,
                          Enclosing...>();
  } else if constexpr (TupleLike<T> || PlainStruct<T>) {
    return decltype(visit_members(std::declval<const T&>(),
                                  AreTransparent<T, Enclosing...>()))::value;
  } else {
    return false;
  }
}

}  // namespace dy2st::detail
