#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "dy2st/contents.h"
#include "dy2st/shortcut.h"
#include "dy2st/staged/registry.h"

namespace dy2st::trace {
class Function;
}

namespace dy2st {

struct Options {
  /// Run control flow that cannot be lowered on the host, between compiled pieces, instead of
  /// throwing ConversionError.
  bool allow_graph_breaks = false;
  /// Off, the graph is compiled as it was traced. The results are the same, only slower.
  bool optimize = true;
};

struct Stats {
  int64_t calls = 0;
  int64_t compiles = 0;
  /// These four describe the last call: the graphs that ran, and their ops before optimisation.
  int64_t graphs = 0;
  int64_t ops = 0;
  int64_t while_ops = 0;
  int64_t cond_ops = 0;
  /// Of all the calls, those that needed none of a pure function's host code.
  int64_t shortcuts = 0;
};

enum class GraphFormat : uint8_t { kGraph, kLlvm, kAssembly, kDot };

/// While one lives, static functions called on this thread run eagerly.
class EagerScope {
 public:
  EagerScope();
  EagerScope(const EagerScope&) = delete;
  EagerScope& operator=(const EagerScope&) = delete;
  ~EagerScope();
};

namespace detail {

/// The part of a static function that does not depend on its signature. Copies share it.
class StaticBase {
 public:
  Stats stats() const;
  /// The last call's graphs, as text.
  std::string graph(GraphFormat format = GraphFormat::kGraph) const;
  /// Each place where the last call was split into several graphs, with the reason.
  std::string explain() const;

 protected:
  /// `may_be_pure` says whether the callee is all that a call runs.
  StaticBase(Options options, const char* file, int line, staged::Callee callee, bool may_be_pure);

  template <class Body>
  void run(const Recorder* recorder, Body body) const {
    run(recorder, [](void* context) { (*static_cast<Body*>(context))(); }, &body);
  }

  trace::Function& function() const { return *function_; }
  bool may_take_shortcuts() const;
  /// If there is none, `is_repeat` says whether to record one.
  ShortcutPtr find_shortcut(const Contents& arguments, bool& is_repeat) const;
  void abandon_shortcut() const;

 private:
  void run(const Recorder* recorder, void (*body)(void*), void* context) const;

  std::shared_ptr<trace::Function> function_;
};

/// A frozen function takes by reference what `fn` may update, and reads the rest in place.
template <class T>
inline constexpr bool kIsUpdatable =
    std::is_lvalue_reference_v<T> && !std::is_const_v<std::remove_reference_t<T>>;
template <class T>
using FrozenParameter = std::conditional_t<kIsUpdatable<T>, T, const std::decay_t<T>&>;

/// Calls `fn` with the arguments as its own parameters would take them, braced lists included.
template <class Self, class Signature>
struct ExactCall {
  void operator()(ExactCall*) const = delete;

  /// A callable for arguments like these that runs none of the function's host code. It makes one
  /// ordinary call on copies of them, and keeps host state as that call found it.
  template <class... Arguments>
  auto freeze(const Arguments&... arguments) const {
    return static_cast<const Self&>(*this).template freeze_for<false, const Arguments&...>(
        arguments...);
  }
};
template <class Self, class R, class... Parameters>
struct ExactCall<Self, std::function<R(Parameters...)>> {
  R operator()(Parameters... arguments) const {
    const auto& self = static_cast<const Self&>(*this);
    if constexpr (kIsSimple<R> &&
                  ((kIsSimple<std::remove_cvref_t<Parameters>> && !kIsUpdatable<Parameters> &&
                    !std::is_rvalue_reference_v<Parameters>) &&
                   ...)) {
      if (self.may_take_shortcuts()) {
        return self.template call_pure<R, Parameters...>(std::forward<Parameters>(arguments)...);
      }
    }
    return self.call(nullptr, std::forward<Parameters>(arguments)...);
  }

  auto freeze(const std::remove_reference_t<Parameters>&... arguments) const {
    return static_cast<const Self&>(*this).template freeze_for<true, Parameters...>(arguments...);
  }
};

template <class F>
struct SignatureOf {
  using Type = void;
};
template <class F>
  requires requires(F& fn) { std::function{std::move(fn)}; }
struct SignatureOf<F> {
  using Type = decltype(std::function{std::declval<F>()});
};

}  // namespace detail

/// What `to_static` returns. It is called as `F` is.
template <class F>
class StaticFunction
    : public detail::StaticBase,
      public detail::ExactCall<StaticFunction<F>, typename detail::SignatureOf<F>::Type> {
  using Exact = detail::ExactCall<StaticFunction, typename detail::SignatureOf<F>::Type>;

 public:
  StaticFunction(F fn, Options options, const char* file, int line)
      : StaticBase(
            options, file, line, staged::callee_of(fn), !requires { fn.target_type(); }),
        fn_(std::move(fn)) {}

  using Exact::operator();
  template <class... Arguments>
    requires std::is_invocable_v<F&, Arguments...> &&
             (!std::is_invocable_v<const Exact&, Arguments...>)
  std::invoke_result_t<F&, Arguments...> operator()(Arguments&&... arguments) const {
    return call(nullptr, std::forward<Arguments>(arguments)...);
  }

 private:
  friend Exact;

  template <class... Arguments>
  std::invoke_result_t<F&, Arguments...> call(const detail::Recorder* recorder,
                                              Arguments&&... arguments) const {
    using R = std::invoke_result_t<F&, Arguments...>;
    const auto invoke = [&]() -> R {
      return std::invoke(fn_, std::forward<Arguments>(arguments)...);
    };
    if constexpr (std::is_void_v<R>) {
      run(recorder, invoke);
    } else {
      struct Box {
        explicit Box(decltype(invoke)& make) : value(make()) {}
        std::conditional_t<std::is_reference_v<R>, R, std::remove_const_t<R>> value;
      };
      std::optional<Box> result;
      run(recorder, [&] { result.emplace(invoke); });
      return std::forward<decltype(Box::value)>(result->value);
    }
  }

  /// Passes `copies` as the parameters would take them, and leaves them unmoved.
  template <class... Parameters, class... Copies>
  decltype(auto) call_on(const detail::Recorder& recorder, std::tuple<Copies...>& copies) const {
    return std::apply(
        [&](Copies&... copy) -> decltype(auto) {
          return call(
              &recorder,
              std::conditional_t<std::is_lvalue_reference_v<Parameters>, Copies&, Copies>(copy)...);
        },
        copies);
  }

  /// A pure function's host code does the same again for arguments like earlier ones.
  template <class R, class... Parameters>
  R call_pure(Parameters&&... arguments) const {
    const detail::Contents given(arguments...);
    bool is_repeat = false;
    if (const detail::ShortcutPtr shortcut = find_shortcut(given, is_repeat)) {
      R result = *static_cast<const R*>(detail::blank_result(*shortcut));
      if (detail::try_shortcut(*shortcut, given, detail::Contents(result))) return result;
      abandon_shortcut();
    }
    if (!is_repeat) return call(nullptr, std::forward<Parameters>(arguments)...);
    std::tuple<std::decay_t<Parameters>...> copies{arguments...};
    detail::Recorder recorder(function(), detail::Contents(copies), true);
    R result = call_on<Parameters...>(recorder, copies);
    const auto blank = std::make_shared<R>(result);
    recorder.remember(blank, detail::Contents(*blank));
    return result;
  }

  template <bool kIsExact, class... Parameters, class... Arguments>
  auto freeze_for(const Arguments&... arguments) const {
    static_assert((detail::is_transparent<std::decay_t<Parameters>>() && ...),
                  "freeze takes tensors, numbers and strings, and containers and plain structs of "
                  "them; capture any other argument in a lambda");
    const staged::Eager outside_the_graph("freezing a function");
    std::tuple<std::decay_t<Parameters>...> copies{arguments...};
    detail::require_owned(function(), detail::Contents(copies),
                          detail::Contents(decltype(copies)(copies)));
    detail::Recorder recorder(function(), detail::Contents(copies), false);
    using R = std::decay_t<decltype(call_on<Parameters...>(recorder, copies))>;
    using Frozen = FrozenFunction<R, detail::FrozenParameter<Parameters>...>;
    if constexpr (std::is_void_v<R>) {
      call_on<Parameters...>(recorder, copies);
      return Frozen(
          recorder.freeze(nullptr, detail::Contents(), detail::Contents(copies), kIsExact));
    } else {
      const auto blank = std::make_shared<R>(call_on<Parameters...>(recorder, copies));
      detail::require_owned(function(), detail::Contents(*blank), detail::Contents(R(*blank)));
      return Frozen(
          recorder.freeze(blank, detail::Contents(*blank), detail::Contents(copies), kIsExact));
    }
  }

  mutable F fn_;
};

/// A callable that gives what `fn` gives, from compiled graphs, or throws ConversionError.
template <class F>
StaticFunction<F> to_static(F fn, Options options = {}, const char* file = __builtin_FILE(),
                            int line = __builtin_LINE()) {
  return {std::move(fn), options, file, line};
}

}  // namespace dy2st
