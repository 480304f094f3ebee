// Reaches the members of a plain struct, for which C++20 has no reflection.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace dy2st::detail {
namespace fields {

inline constexpr size_t kMostFields = 16;
inline constexpr size_t kMostInitializers = 96;

template <size_t>
struct Anything {
  template <class T>
  operator T() const&&;
};

template <class Derived>
struct AnyBase {
  template <class T>
    requires std::is_base_of_v<T, Derived> && (!std::is_same_v<T, Derived>)
  operator T() const&&;
};

template <class T, size_t... I>
constexpr bool takes(std::index_sequence<I...> /*initializers*/) {
  return requires { T{Anything<I>{}...}; };
}

template <class T, size_t... I, size_t... J>
constexpr bool takes_braces_between(std::index_sequence<I...> /*before*/,
                                    std::index_sequence<J...> /*after*/) {
  return requires { T{Anything<I>{}..., {}, Anything<J>{}...}; };
}

/// How many values `T{...}` takes. Each element of a member that is a C array takes one.
template <class T, size_t N = 0>
constexpr size_t initializers() {
  constexpr bool kTakesThese = takes<T>(std::make_index_sequence<N>());
  if constexpr (N == kMostInitializers ||
                (kTakesThese && !takes<T>(std::make_index_sequence<N + 1>()))) {
    return N;
  } else {
    return initializers<T, N + 1>();
  }
}

/// How many of them belong to the member that starts at `First`: `{}` stands for all of those.
template <class T, size_t First, size_t Width = 1>
constexpr size_t width() {
  if constexpr (First + Width > initializers<T>()) {
    return 1;
  } else if constexpr (takes_braces_between<T>(
                           std::make_index_sequence<First>(),
                           std::make_index_sequence<initializers<T>() - First - Width>())) {
    return Width;
  } else {
    return width<T, First, Width + 1>();
  }
}

template <class T, size_t First = 0>
constexpr size_t count() {
  if constexpr (First == initializers<T>()) {
    return 0;
  } else {
    return 1 + count<T, First + width<T, First>()>();
  }
}

template <class T>
concept HasBase = requires { T{AnyBase<T>{}}; };

}  // namespace fields

/// An aggregate with no base class and at most 16 members.
template <class T>
concept PlainStruct = std::is_class_v<T> && std::is_aggregate_v<T> && !fields::HasBase<T> &&
                      fields::initializers<T>() < fields::kMostInitializers &&
                      fields::count<T>() <= fields::kMostFields;

/// Gives `visit(members...)`.
template <PlainStruct T, class Visitor>
auto visit_fields(const T& value, Visitor visit) {
  constexpr size_t kCount = fields::count<T>();
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define DY2ST_DETAIL_FIELDS(n, ...)    \
  if constexpr (kCount == n) {         \
    const auto& [__VA_ARGS__] = value; \
    return visit(__VA_ARGS__);         \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  if constexpr (kCount == 0) return visit();
  DY2ST_DETAIL_FIELDS(1, a)
  DY2ST_DETAIL_FIELDS(2, a, b)
  DY2ST_DETAIL_FIELDS(3, a, b, c)
  DY2ST_DETAIL_FIELDS(4, a, b, c, d)
  DY2ST_DETAIL_FIELDS(5, a, b, c, d, e)
  DY2ST_DETAIL_FIELDS(6, a, b, c, d, e, f)
  DY2ST_DETAIL_FIELDS(7, a, b, c, d, e, f, g)
  DY2ST_DETAIL_FIELDS(8, a, b, c, d, e, f, g, h)
  DY2ST_DETAIL_FIELDS(9, a, b, c, d, e, f, g, h, i)
  DY2ST_DETAIL_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  DY2ST_DETAIL_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  DY2ST_DETAIL_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  DY2ST_DETAIL_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  DY2ST_DETAIL_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  DY2ST_DETAIL_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  DY2ST_DETAIL_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
#undef DY2ST_DETAIL_FIELDS
}

}  // namespace dy2st::detail
