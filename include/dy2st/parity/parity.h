// Calls a function in both modes and says whether they agree. dy2st-check and <dy2st/testing.h> are
// both made of this.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "dy2st/parity/leaves.h"
#include "dy2st/to_static.h"

namespace dy2st::parity {

enum class Verdict : uint8_t {
  kAgree,
  kMismatch,
  kRefused,    // The static call threw ConversionError.
  kUnchecked,  // Agreement would have meant nothing.
};

struct Report {
  Verdict verdict = Verdict::kAgree;
  /// What differs, why it was refused or not checked, or what both modes threw.
  std::string detail;
  double largest_error = 0;
  /// Has the static call's statistics and graphs, if there was one.
  std::optional<detail::StaticBase> compiled;
};

/// What one call gave, and what it left in its arguments.
struct Outcome {
  Leaves result;
  Leaves arguments;
  std::exception_ptr thrown;
};

Report judge(const Outcome& eager, const Outcome& compiled, const Tolerance& tolerance);
Report unchecked(std::string reason);
/// Whether DY2ST_EAGER or an EagerScope is in force.
bool static_calls_are_eager();

template <class F, class... Arguments>
Outcome observe(F&& fn, std::tuple<Arguments...> arguments) {
  Outcome outcome;
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<F&, Arguments&...>>) {
      std::apply(fn, arguments);
    } else {
      outcome.result = leaves_of(std::apply(fn, arguments), "result");
    }
  } catch (...) {
    outcome.thrown = std::current_exception();
  }
  int position = 0;
  [[maybe_unused]] const auto add_argument = [&]<class T>(const T& argument) {
    const std::string path = "argument " + std::to_string(++position);
    if constexpr (detail::is_transparent<T>()) add_leaves(argument, path, outcome.arguments);
  };
  std::apply([&](const auto&... each) { (add_argument(each), ...); }, arguments);
  return outcome;
}

template <class Parameter>
inline constexpr bool kIsUpdatable = false;
template <class T>
inline constexpr bool kIsUpdatable<T&> = !std::is_const_v<T> && detail::is_transparent<T>();

/// Whether a call can show its work in an argument. A generic function is trusted to.
template <class Signature, class... Arguments>
inline constexpr bool kUpdatesArgument = (detail::is_transparent<Arguments>() || ...);
template <class R, class... Parameters, class... Arguments>
inline constexpr bool kUpdatesArgument<std::function<R(Parameters...)>, Arguments...> =
    (kIsUpdatable<Parameters> || ...);

/// Whether copies of a `T` lead to one object, which a call can change.
template <class T>
inline constexpr bool kIsShared = requires(const T& pointer) {
  requires std::is_object_v<std::remove_reference_t<decltype(*pointer)>>;
  requires !std::is_const_v<std::remove_reference_t<decltype(*pointer)>>;
};
template <class T>
inline constexpr bool kIsShared<std::reference_wrapper<T>> =
    std::is_object_v<T> && !std::is_const_v<T>;

/// Each mode gets its own copy of `fn` and of the arguments. The eager call comes first.
template <class F, class... Arguments>
Report check(const Tolerance& tolerance, F fn, Arguments... arguments) {
  static_assert(std::is_invocable_v<F&, Arguments&...>,
                "the function does not take these arguments");
  static_assert(
      !(kIsShared<Arguments> || ...),
      "each mode needs its own copy of an argument: pass the object, not a pointer to it");
  if (std::is_void_v<std::invoke_result_t<F&, Arguments&...>> &&
      !kUpdatesArgument<typename detail::SignatureOf<F>::Type, Arguments...>) {
    return unchecked("the function returns nothing and updates no argument that can be compared");
  }
  if (static_calls_are_eager()) {
    return unchecked("DY2ST_EAGER or an EagerScope would make both calls eager");
  }
  Outcome eager;
  {
    const EagerScope also_in_callees;
    eager = observe(F(fn), std::tuple<Arguments...>(arguments...));
  }
  const auto compiled = to_static(std::move(fn));
  Report report =
      judge(eager, observe(compiled, std::tuple<Arguments...>(std::move(arguments)...)), tolerance);
  report.compiled.emplace(compiled);
  return report;
}

}  // namespace dy2st::parity
