// A template's instantiations may need different staged copies. Each picks its own by a number that
// the rewriter and the user's compiler both compute, since types cannot always be named.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "dy2st/staged/number.h"

namespace dy2st::staged {

constexpr uint64_t mix(uint64_t hash, uint64_t value) {
  return ((hash ^ value) * 0x100000001b3) + (hash >> 29) + 1;
}

constexpr uint64_t mix(uint64_t hash, std::string_view text) {
  for (const char letter : text) hash = mix(hash, static_cast<unsigned char>(letter));
  return hash;
}

enum class TypeForm : uint8_t { kOther, kReference, kRvalue, kPointer, kConst, kNumber, kNamed };

constexpr uint64_t mix(TypeForm form, uint64_t value) {
  return mix(static_cast<uint64_t>(form), value);
}

/// Without scopes and template arguments; empty for a closure.
template <class T>
constexpr auto plain_name() {
  std::string_view text = __PRETTY_FUNCTION__;
  text.remove_suffix(1);
  for (int depth = 0; depth > 0 || text.back() == '>';) {
    depth += (text.back() == '>' ? 1 : 0) - (text.back() == '<' ? 1 : 0);
    text.remove_suffix(1);
  }
  return text.substr(text.find_last_of(" :>)") + 1);
}

template <class T>
constexpr uint64_t type_print();

template <class T>
inline constexpr uint64_t kArgumentPrint = 0;
template <template <class...> class C, class... Arguments>
inline constexpr uint64_t kArgumentPrint<C<Arguments...>> = [] {
  uint64_t hash = 0;
  ((hash = mix(hash, type_print<Arguments>())), ...);
  return hash;
}();

template <class T>
constexpr uint64_t type_print() {
  if constexpr (std::is_reference_v<T>) {
    return mix(std::is_lvalue_reference_v<T> ? TypeForm::kReference : TypeForm::kRvalue,
               type_print<std::remove_reference_t<T>>());
  } else if constexpr (std::is_const_v<T>) {
    return mix(TypeForm::kConst, type_print<std::remove_const_t<T>>());
  } else if constexpr (std::is_pointer_v<T>) {
    return mix(TypeForm::kPointer, type_print<std::remove_pointer_t<T>>());
  } else if constexpr (std::is_class_v<T> || std::is_enum_v<T>) {
    return mix(mix(TypeForm::kNamed, kArgumentPrint<T>), plain_name<T>());
  } else if constexpr (std::is_arithmetic_v<T>) {
    if constexpr (sizeof(T) <= 8) {
      // `long` and `long long` are one kind, but are spelled differently.
      constexpr bool kLongLong =
          std::is_same_v<T, long long> || std::is_same_v<T, unsigned long long>;
      return mix(TypeForm::kNumber,
                 (2 * static_cast<uint64_t>(kind_of<T>())) + (kLongLong ? 1 : 0));
    }
  }
  return 0;
}

/// A named class's size tells apart most that differ only in a template's value arguments.
template <class T>
constexpr uint64_t subject_print() {
  using Class = std::remove_cvref_t<T>;
  if constexpr (std::is_class_v<Class> && requires { sizeof(Class); }) {
    if (!plain_name<Class>().empty()) return mix(type_print<T>(), sizeof(Class));
  }
  return type_print<T>();
}

template <class... Types>
constexpr uint64_t pack_print() {
  uint64_t hash = 0;
  ((hash = mix(hash, subject_print<Types>())), ...);
  return hash;
}

}  // namespace dy2st::staged
