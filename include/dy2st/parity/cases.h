// How a file that dy2st-check compiles hands over its cases.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "dy2st/parity/parity.h"

namespace dy2st::parity {

struct Registration {
  /// For DY2ST_CHECK. `text` is the macro's arguments.
  Registration(const char* text, const char* file, int line, Report (*run)(const Tolerance&));
  /// For --fn with --input.
  explicit Registration(Report (*run)(const Tolerance&, const std::vector<RaggedTensor>& inputs));
};

template <class Kind>
Kind input_as(const RaggedTensor& input) {
  if constexpr (std::is_same_v<Kind, Tensor>) {
    return input.flat_values();
  } else {
    return input;
  }
}

template <class F, class... Arguments>
constexpr bool returns_comparable() {
  using Result = std::remove_cvref_t<std::invoke_result_t<F&, Arguments&...>>;
  if constexpr (std::is_void_v<Result>) {
    return true;
  } else {
    return detail::is_transparent<Result>();
  }
}

template <class F, class... Arguments>
Report check_if_comparable(const Tolerance& tolerance, F fn, const Arguments&... arguments) {
  if constexpr (returns_comparable<F, Arguments...>()) {
    return check(tolerance, fn, arguments...);
  } else {
    return unchecked("the function's result has a type that cannot be compared");
  }
}

/// Passes the inputs one by one or as a vector, as `fn` takes them. The `Kinds` are Tensor or
/// RaggedTensor.
template <class... Kinds, class F, size_t... I>
Report check_inputs(const Tolerance& tolerance, F fn, const std::vector<RaggedTensor>& inputs,
                    std::index_sequence<I...> /*positions*/) {
  constexpr bool kAreDense = (std::is_same_v<Kinds, Tensor> && ...);
  if constexpr (std::is_invocable_v<F&, Kinds&...>) {
    return check_if_comparable(tolerance, fn, input_as<Kinds>(inputs[I])...);
  } else if constexpr (kAreDense && std::is_invocable_v<F&, std::vector<Tensor>&>) {
    return check_if_comparable(tolerance, fn, std::vector{input_as<Tensor>(inputs[I])...});
  } else if constexpr (std::is_invocable_v<F&, std::vector<RaggedTensor>&>) {
    return check_if_comparable(tolerance, fn, inputs);
  } else {
    return unchecked("the function takes neither " + std::to_string(sizeof...(I)) +
                     (sizeof...(I) == 1 ? " tensor" : " tensors") +
                     " (one for each --input) nor a vector of tensors" +
                     (kAreDense ? "" : "; an input with a ? needs a RaggedTensor"));
  }
}

}  // namespace dy2st::parity
