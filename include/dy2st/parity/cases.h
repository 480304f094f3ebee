// How a file that dy2st-check compiles hands over its cases.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "dy2st/parity/parity.h"

namespace dy2st::parity {

/// What is to be done with a case.
using Task = void (*)(Subject&);

struct Registration {
  /// For DY2ST_CHECK. `text` is the macro's arguments.
  Registration(const char* text, const char* file, int line, void (*run)(Task));
  /// For --fn with --input.
  explicit Registration(void (*run)(Task, const std::vector<RaggedTensor>& inputs));
  /// For an example in a document. Unless it `compiles_itself`, all of it goes through to_static.
  Registration(int (*example)(), bool compiles_itself);
  Registration(int (*example)(int, char**), bool compiles_itself);
};

template <class F, class... Arguments>
void perform(Task task, F fn, Arguments... arguments) {
  Bound<F, Arguments...> subject(std::move(fn), std::move(arguments)...);
  task(subject);
}

template <class Kind>
Kind input_as(const RaggedTensor& input) {
  if constexpr (std::is_same_v<Kind, Tensor>) {
    return input.flat_values();
  } else {
    return input;
  }
}

template <class F, class... Arguments>
void perform_if_comparable(Task task, F fn, const Arguments&... arguments) {
  using Result = std::remove_cvref_t<std::invoke_result_t<F&, Arguments&...>>;
  if constexpr (detail::is_transparent<std::conditional_t<std::is_void_v<Result>, int, Result>>()) {
    perform(task, fn, arguments...);
  } else {
    throw std::invalid_argument("the function's result has a type that cannot be compared");
  }
}

/// Passes the inputs one by one or as a vector, as `fn` takes them. The `Kinds` are Tensor or
/// RaggedTensor.
template <class... Kinds, class F, size_t... I>
void perform_with_inputs(Task task, F fn, const std::vector<RaggedTensor>& inputs,
                         std::index_sequence<I...> /*positions*/) {
  constexpr bool kAreDense = (std::is_same_v<Kinds, Tensor> && ...);
  if constexpr (std::is_invocable_v<F&, Kinds&...>) {
    perform_if_comparable(task, fn, input_as<Kinds>(inputs[I])...);
  } else if constexpr (kAreDense && std::is_invocable_v<F&, std::vector<Tensor>&>) {
    perform_if_comparable(task, fn, std::vector{input_as<Tensor>(inputs[I])...});
  } else if constexpr (std::is_invocable_v<F&, std::vector<RaggedTensor>&>) {
    perform_if_comparable(task, fn, inputs);
  } else {
    throw std::invalid_argument("the function takes neither " + std::to_string(sizeof...(I)) +
                                (sizeof...(I) == 1 ? " tensor" : " tensors") +
                                " (one for each --input) nor a vector of tensors" +
                                (kAreDense ? "" : "; an input with a ? needs a RaggedTensor"));
  }
}

}  // namespace dy2st::parity
