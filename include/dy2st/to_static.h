#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "dy2st/staged/registry.h"

namespace dy2st::trace {
class Function;
}

namespace dy2st {

struct Options {
  /// Run control flow that cannot be lowered on the host, between compiled pieces, instead of
  /// throwing ConversionError.
  bool allow_graph_breaks = false;
};

struct Stats {
  int64_t calls = 0;
  int64_t compiles = 0;
  /// The rest describe the last call: the graphs that ran, and their ops before optimisation.
  int64_t graphs = 0;
  int64_t ops = 0;
  int64_t while_ops = 0;
  int64_t cond_ops = 0;
};

enum class GraphFormat : uint8_t { kGraph, kLlvm, kAssembly };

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
  StaticBase(Options options, const char* file, int line);

  template <class Body>
  void run(staged::Callee callee, Body body) const {
    run(callee, [](void* context) { (*static_cast<Body*>(context))(); }, &body);
  }

 private:
  void run(staged::Callee callee, void (*body)(void*), void* context) const;

  std::shared_ptr<trace::Function> function_;
};

/// Calls `fn` with the arguments as its own parameters would take them, braced lists included.
template <class Self, class Signature>
struct ExactCall {
  void operator()(ExactCall*) const = delete;
};
template <class Self, class R, class... Parameters>
struct ExactCall<Self, std::function<R(Parameters...)>> {
  R operator()(Parameters... arguments) const {
    return static_cast<const Self&>(*this).call(std::forward<Parameters>(arguments)...);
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
      : StaticBase(options, file, line), fn_(std::move(fn)) {}

  using Exact::operator();
  template <class... Arguments>
    requires std::is_invocable_v<F&, Arguments...> &&
             (!std::is_invocable_v<const Exact&, Arguments...>)
  std::invoke_result_t<F&, Arguments...> operator()(Arguments&&... arguments) const {
    return call(std::forward<Arguments>(arguments)...);
  }

 private:
  friend Exact;

  template <class... Arguments>
  std::invoke_result_t<F&, Arguments...> call(Arguments&&... arguments) const {
    using R = std::invoke_result_t<F&, Arguments...>;
    const auto invoke = [&]() -> R {
      return std::invoke(fn_, std::forward<Arguments>(arguments)...);
    };
    if constexpr (std::is_void_v<R>) {
      run(staged::callee_of(fn_), invoke);
    } else {
      struct Box {
        explicit Box(decltype(invoke)& make) : value(make()) {}
        std::conditional_t<std::is_reference_v<R>, R, std::remove_const_t<R>> value;
      };
      std::optional<Box> result;
      run(staged::callee_of(fn_), [&] { result.emplace(invoke); });
      return std::forward<decltype(Box::value)>(result->value);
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
