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
#include <vector>

#include "dy2st/parity/leaves.h"
#include "dy2st/parity/probe.h"
#include "dy2st/random.h"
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

/// What one call gave, and what it left in its arguments and in the default random generator.
struct Outcome {
  Leaves result;
  Leaves effects;
  std::exception_ptr thrown;
};

Report judge(const Outcome& eager, const Outcome& compiled, const Tolerance& tolerance);
/// A sentence that starts with the operation's file and line.
std::string describe(const Divergence& divergence);
/// Equal for two generators that are at one place in one stream.
Leaf leaf_of_stream(RandomGenerator generator, const std::string& path);

/// A function and arguments for it, without their types.
class Subject {
 public:
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  virtual ~Subject();

  /// Why agreement would mean nothing, if it would.
  std::optional<std::string> objection() const;

  // Each of these calls has new copies of the function and the arguments, and starts where the
  // default random generator was when this was made.
  Outcome run_eagerly();
  Outcome run_static(Options options = {});
  std::optional<Divergence> find_divergence(const Tolerance& tolerance);
  std::vector<Way> find_ways();

  /// The tensors in the arguments, and the values of the ragged ones.
  virtual std::vector<Tensor*> inputs() = 0;
  /// Replaces the copies of the function that `call` uses.
  virtual void renew(Options options) = 0;
  /// On copies of the arguments. `outcome` may be null.
  virtual void call(bool is_static, Outcome* outcome) = 0;
  virtual const detail::StaticBase& compiled() const = 0;

 protected:
  explicit Subject(bool shows_its_work);

 private:
  Outcome run(bool is_static, Options options);

  bool shows_its_work_;
  RandomGenerator start_;
};

/// The eager call comes first.
Report check(Subject& subject, const Tolerance& tolerance);

template <class T>
void add_inputs(const T& value, std::vector<Tensor*>& inputs) {
  if constexpr (std::is_same_v<T, Tensor>) {
    if (value.defined()) inputs.push_back(const_cast<Tensor*>(&value));
  } else if constexpr (std::is_same_v<T, RaggedTensor>) {
    add_inputs(detail::RaggedParts::values(value), inputs);
  } else if constexpr (detail::Text<T> || !detail::is_transparent<T>()) {
    return;
  } else if constexpr (detail::Optional<T>) {
    if (value) add_inputs(*value, inputs);
  } else if constexpr (detail::Range<T>) {
    if constexpr (std::is_reference_v<decltype(*std::begin(value))>) {
      for (const auto& item : value) add_inputs(item, inputs);
    }
  } else if constexpr (detail::TupleLike<T> || detail::PlainStruct<T>) {
    detail::visit_members(value, [&](const auto&... each) { (add_inputs(each, inputs), ...); });
  }
}

template <class T>
void add_argument(const T& argument, int position, Leaves& leaves) {
  const std::string path = "argument " + std::to_string(position);
  if constexpr (std::is_same_v<T, RandomGenerator>) {
    leaves.push_back(leaf_of_stream(argument, path));
  } else if constexpr (detail::is_transparent<T>()) {
    add_leaves(argument, path, leaves);
  }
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

template <class F, class... Arguments>
class Bound final : public Subject {
  static_assert(std::is_invocable_v<F&, Arguments&...>,
                "the function does not take these arguments");
  static_assert(
      !(kIsShared<Arguments> || ...),
      "each mode needs its own copy of an argument: pass the object, not a pointer to it");
  static constexpr bool kIsVoid = std::is_void_v<std::invoke_result_t<F&, Arguments&...>>;

 public:
  explicit Bound(F fn, Arguments... arguments)
      : Subject(!kIsVoid || kUpdatesArgument<typename detail::SignatureOf<F>::Type, Arguments...>),
        fn_(std::move(fn)),
        arguments_(std::move(arguments)...) {}

  std::vector<Tensor*> inputs() override {
    std::vector<Tensor*> found;
    std::apply([&](const auto&... each) { (add_inputs(each, found), ...); }, arguments_);
    return found;
  }

  void renew(Options options) override { copies_.emplace(fn_, options); }

  void call(bool is_static, Outcome* outcome) override {
    std::apply([&](const auto&... each) { call_on(is_static, outcome, each...); }, arguments_);
  }

  const detail::StaticBase& compiled() const override { return copies_->compiled; }

 private:
  struct Copies {
    Copies(const F& fn, Options options) : eager(fn), compiled(to_static(fn, options)) {}
    F eager;
    StaticFunction<F> compiled;
  };

  void call_on(bool is_static, Outcome* outcome, Arguments... arguments) {
    const auto invoke = [&]() -> decltype(auto) {
      if (is_static) return std::as_const(copies_->compiled)(arguments...);
      return std::invoke(copies_->eager, arguments...);
    };
    if (outcome == nullptr) return void(invoke());
    try {
      if constexpr (kIsVoid) {
        invoke();
      } else {
        outcome->result = leaves_of(invoke(), "result");
      }
    } catch (...) {
      outcome->thrown = std::current_exception();
    }
    [[maybe_unused]] int position = 0;
    (add_argument(arguments, ++position, outcome->effects), ...);
  }

  F fn_;
  std::tuple<Arguments...> arguments_;
  std::optional<Copies> copies_;
};

template <class F, class... Arguments>
Report check(const Tolerance& tolerance, F fn, Arguments... arguments) {
  Bound<F, Arguments...> subject(std::move(fn), std::move(arguments)...);
  return check(subject, tolerance);
}

}  // namespace dy2st::parity
