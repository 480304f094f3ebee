// Registers a row with ops.cc. The Python file of the same family has its inputs and its peers.
// A body follows each macro, because the frontend cannot stage one whose braces are a macro's.
#pragma once
#include <dy2st/dy2st.h>

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

using In = const dy2st::Tensor&;
using Tensors = std::vector<dy2st::Tensor>;
using Pair = std::pair<dy2st::Tensor, dy2st::Tensor>;

/// One mode of a row, on given inputs.
struct Mode {
  std::function<Tensors()> outputs;
  /// The same call, without the cost of listing its outputs.
  std::function<void()> call;
};
struct Modes {
  Mode eager;
  Mode compiled;
};
using Row = std::function<Modes(const Tensors&)>;

std::map<std::string, Row>& rows();

inline Tensors listed(const dy2st::Tensor& output) { return {output}; }
inline Tensors listed(const Tensors& outputs) { return outputs; }
template <class Tuple>
Tensors listed(const Tuple& outputs) {
  return std::apply([](const auto&... each) { return Tensors{each...}; }, outputs);
}

template <class F, size_t... kIndices>
Mode bound(const F& op, const Tensors& inputs, std::index_sequence<kIndices...> /*indices*/) {
  if (inputs.size() != sizeof...(kIndices)) throw dy2st::Error("the number of inputs is wrong");
  return {[op, inputs] { return listed(op(inputs[kIndices]...)); },
          [op, inputs] { op(inputs[kIndices]...); }};
}

template <class Result, class... Parameters>
bool add_row(const char* name, Result (*op)(Parameters...)) {
  const Row row = [op](const Tensors& inputs) {
    const std::index_sequence_for<Parameters...> indices;
    return Modes{bound(op, inputs, indices), bound(dy2st::to_static(op), inputs, indices)};
  };
  return rows().emplace(name, row).second;
}

/// A row with its own inputs, or with several outputs (a Pair, Tensors, or an alias of a tuple):
///     OP_OF(solve, Tensor, In a, In b) { return linalg::solve(a, b); }
#define OP_OF(name, Result, ...)                                   \
  static Result op_##name(__VA_ARGS__);                            \
  static const bool name##_registered = add_row(#name, op_##name); \
  static Result op_##name(__VA_ARGS__)

/// `x` and `y` are matrices of one shape with values from 1 to 9, and `i` permutes their rows.
#define USUAL_INPUTS [[maybe_unused]] In x, [[maybe_unused]] In y, [[maybe_unused]] In i

///     OP(add) { return x + y; }
#define OP(name) OP_OF(name, dy2st::Tensor, USUAL_INPUTS)
