// Recurrent layers that run forward, over sequences of one length.
#include "tests/conformance/operators/table.h"

namespace conformance {
namespace {

struct State {
  Tensor hidden;
  Tensor cell;
};

/// `driven` is the step's input times its weights, with both biases. `weights` are for the state.
using Step = State (*)(const Call& c, const Tensor& driven, const Tensor& weights,
                       const State& state);

State rnn_step(const Call&, const Tensor& driven, const Tensor& weights, const State& state) {
  return {tanh(driven + matmul(state.hidden, weights)), {}};
}

State gru_step(const Call&, const Tensor& driven, const Tensor& weights, const State& state) {
  const Tensors x = split(driven, 3, -1);
  const Tensors w = split(weights, 3, -1);
  const Tensor update = sigmoid(x[0] + matmul(state.hidden, w[0]));
  const Tensor reset = sigmoid(x[1] + matmul(state.hidden, w[1]));
  const Tensor candidate = tanh(x[2] + matmul(reset * state.hidden, w[2]));
  return {(1 - update) * candidate + update * state.hidden, {}};
}

State lstm_step(const Call& c, const Tensor& driven, const Tensor& weights, const State& state) {
  enum Gate { kInput, kOutput, kForget, kCandidate };
  const Tensors sums = split(driven + matmul(state.hidden, weights), 4, -1);
  const auto gate = [&](Gate which, const Tensor& cell) {
    return sigmoid(c.has(7) ? sums[which] + split(c[7], 3, -1)[which] * cell : sums[which]);
  };
  const Tensor cell =
      gate(kForget, state.cell) * state.cell + gate(kInput, state.cell) * tanh(sums[kCandidate]);
  return {gate(kOutput, cell) * tanh(cell), cell};
}

template <Step kStep>
Tensors recur(const Call& c) {
  const int64_t time_axis = c.integer("layout", 0);
  Tensor driven = matmul(c[0], transpose(c[1][0]));
  if (c.has(3)) driven += sum(reshape(c[3], {2, -1}), 0);
  const auto initial = [&](size_t input) {
    return c.has(input) ? squeeze(c[input], time_axis)
                        : zeros({c[0].size(1 - time_axis), c[2].size(-1)});
  };
  State state = {initial(5), initial(6)};
  Tensors history;
  for (const Tensor& step : unstack(driven, time_axis)) {
    state = kStep(c, step, transpose(c[2][0]), state);
    // The new axis is that of the directions.
    history.push_back(expand_dims(state.hidden, time_axis));
  }
  return {stack(history, time_axis), history.back()};
}

}  // namespace

Operators recurrent_operators() {
  return {{"RNN", recur<rnn_step>}, {"GRU", recur<gru_step>}, {"LSTM", recur<lstm_step>}};
}

}  // namespace conformance
