// Losses, dropout, and the first step of each optimiser.
#include "dy2st/random.h"
#include "tests/conformance/operators/table.h"

namespace conformance {
namespace {

Tensor likelihood_loss(const Call& c, const Tensor& log_probabilities) {
  const Tensor counts = c[1] != c.integer("ignore_index", INT64_MIN);
  const Tensor labels = where(counts, c[1], 0);
  const Tensor weights = c.has(2) ? where(counts, take(c[2], labels), 0) : counts;
  Tensor losses =
      -squeeze(take_along_axis(log_probabilities, expand_dims(labels, 1), 1), 1) * weights;
  if (c.text("reduction") == "none") return losses;
  return c.text("reduction") == "sum" ? sum(losses) : sum(losses) / sum(weights);
}

Tensors cross_entropy_loss(const Call& c) {
  const Tensor log_probabilities = nn::log_softmax(c[0], 1);
  return {likelihood_loss(c, log_probabilities), log_probabilities};
}

Tensors dropout(const Call& c) {
  if (!c.has(2)) return {c[0], ones(c[0].shape(), bool_)};
  const Tensor ratio = where(c[2], c[1], 0);
  const Tensor kept = random_uniform(c[0].shape()) >= ratio;
  return {c[0] * kept / (1 - ratio), kept};
}

/// Takes a parameter, its gradient and its states. Gives the new parameter and states.
using Update = Tensors (*)(const Call& c, const Tensor& x, const Tensor& gradient,
                           const Tensors& states);

Tensors adagrad(const Call& c, const Tensor& x, const Tensor& gradient, const Tensors& states) {
  const Tensor squares = states[0] + square(gradient);
  return {x - c[0] * gradient / (sqrt(squares) + c.real("epsilon", 1e-6)), squares};
}

Tensors adam(const Call& c, const Tensor& x, const Tensor& gradient, const Tensors& states) {
  const float alpha = c.real("alpha", 0.9);
  const float beta = c.real("beta", 0.999);
  const Tensor velocity = alpha * states[0] + (1 - alpha) * gradient;
  const Tensor squares = beta * states[1] + (1 - beta) * square(gradient);
  return {x - c[0] * velocity / (sqrt(squares) + c.real("epsilon", 1e-6)), velocity, squares};
}

Tensors momentum(const Call& c, const Tensor& x, const Tensor& gradient, const Tensors& states) {
  const float alpha = c.node.reals.at("alpha");
  const Tensor velocity = alpha * states[0] + gradient;
  const Tensor step = c.text("mode") == "nesterov" ? gradient + alpha * velocity : velocity;
  return {x - c[0] * step, velocity};
}

/// After the rate and the step's number come all the parameters, all their gradients, and so on.
template <Update kUpdate>
Tensors optimize(const Call& c) {
  Tensors outputs(c.node.outputs.size());
  const size_t count = c.inputs.size() - 2 - outputs.size();
  for (size_t i = 0; i < count; ++i) {
    const Tensor x = c[2 + i];
    const Tensor gradient = c[2 + count + i] + c.real("norm_coefficient", 0) * x;
    const Tensors updated =
        kUpdate(c, x, gradient, {c[2 + (2 * count) + i], c[2 + (3 * count) + i]});
    for (size_t k = 0; k < updated.size(); ++k) outputs.at((k * count) + i) = updated[k];
  }
  return outputs;
}

}  // namespace

Operators training_operators() {
  return {
      {"NegativeLogLikelihoodLoss", [](const Call& c) { return likelihood_loss(c, c[0]); }},
      {"SoftmaxCrossEntropyLoss", cross_entropy_loss},
      {"Dropout", dropout},
      {"Adagrad", optimize<adagrad>},
      {"Adam", optimize<adam>},
      {"Momentum", optimize<momentum>},
  };
}

}  // namespace conformance
