// Which callees have a staged copy. Rewritten files fill this in as the program starts.
#pragma once

#include <functional>
#include <initializer_list>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace dy2st::staged {

/// A function's address, or the `type_info` of a function object.
using Callee = const void*;

/// Stands for a type, also in builds without RTTI.
template <class T>
Callee type_key() {
#ifdef __cpp_rtti
  return &typeid(T);
#else
  static const char key = 0;
  return &key;
#endif
}

template <class F>
Callee callee_of(const F& fn) {
  if constexpr (std::is_function_v<std::remove_pointer_t<F>>) {
    return reinterpret_cast<Callee>(+fn);
  } else {
    return type_key<F>();
  }
}

#ifdef __cpp_rtti
template <class R, class... Parameters>
Callee callee_of(const std::function<R(Parameters...)>& fn) {
  if (const auto* pointer = fn.template target<R (*)(Parameters...)>()) return callee_of(*pointer);
  return &fn.target_type();
}
#endif

/// Says that calling `name` reaches staged code: always if `target` is null, or else if calling
/// `target` does.
struct Symbol {
  const char* name;
  const char* target;
};

/// A pure callee's call depends on nothing but its arguments, and changes nothing else.
bool enrol(std::initializer_list<Symbol> symbols, std::initializer_list<Callee> callees,
           std::initializer_list<Callee> pure_callees);

/// Marks the type of a function object whose call operator is staged.
template <bool kIsPure, class F>
F&& enrolled(F&& fn) {
  const Callee key = type_key<std::remove_cvref_t<F>>();
  [[maybe_unused]] static const bool done = kIsPure ? enrol({}, {}, {key}) : enrol({}, {key}, {});
  return std::forward<F>(fn);
}

}  // namespace dy2st::staged
