// Arithmetic, comparisons, activations and casts.
#include "tests/conformance/operators/table.h"

namespace conformance {
namespace {

Tensor quotient(const Call& c) {
  if (c[0].dtype() > int64) return c[0] / c[1];
  return floor_divide(c[0] - fmod(c[0], c[1]), c[1]);
}

Tensor clipped(const Call& c) {
  if (c.has(1) && c.has(2)) return clip(c[0], c[1], c[2]);
  if (c.has(1)) return maximum(c[0], c[1]);
  return c.has(2) ? minimum(c[0], c[2]) : c[0];
}

Tensor infinite(const Call& c) {
  return isinf(c[0]) &
         where(signbit(c[0]), c.flag("detect_negative", true), c.flag("detect_positive", true));
}

Tensor selu(const Call& c) {
  if (c.node.reals.empty()) return nn::selu(c[0]);
  return c.node.reals.at("gamma") * nn::elu(c[0], c.node.reals.at("alpha"));
}

Tensor shrink(const Call& c) {
  return where(abs(c[0]) > c.real("lambd", 0.5), c[0] - sign(c[0]) * c.real("bias", 0), 0);
}

}  // namespace

Operators elementwise_operators() {
  return {
      {"Abs", abs}, {"Acos", acos}, {"Acosh", acosh}, {"Asin", asin}, {"Asinh", asinh},
      {"Atan", atan}, {"Atanh", atanh}, {"Ceil", ceil}, {"Cos", cos}, {"Cosh", cosh}, {"Erf", erf},
      {"Exp", exp}, {"Floor", floor}, {"IsInf", infinite}, {"IsNaN", isnan}, {"Log", log},
      {"Neg", [](const Call& c) { return -c[0]; }}, {"Reciprocal", reciprocal}, {"Round", round},
      {"Sign", sign}, {"Sin", sin}, {"Sinh", sinh}, {"Sqrt", sqrt}, {"Tan", tan}, {"Tanh", tanh},

      {"Sum", operator+ }, {"Sub", [](const Call& c) { return c[0] - c[1]; }},
       {"Mul", operator* }, {"Div", quotient},
        {"Mod", [](const Call& c) { return c.flag("fmod") ? fmod(c[0], c[1]) : c[0] % c[1]; }},
        {"Pow", [](const Call& c) { return pow(c[0], c[1]).astype(c[0].dtype()); }},
        {"Max", maximum}, {"Min", minimum},
        {"Mean", [](const Call& c) { return mean(stack(broadcast_arrays(c.inputs)), 0); }},
        {"Clip", clipped},
        {"BitShift",
         [](const Call& c) { return c.text("direction") == "LEFT" ? c[0] << c[1] : c[0] >> c[1]; }},

        {"Equal", operator== },
         {"Greater", operator> },
          {"GreaterOrEqual", operator>= },
           {"Less", operator<},
            {
                "LessOrEqual",
                operator<= },
                {"And", [](const Call& c) { return logical_and(c[0], c[1]); }},
                {"Or", [](const Call& c) { return logical_or(c[0], c[1]); }},
                {"Xor", [](const Call& c) { return logical_xor(c[0], c[1]); }},
                {"Where", [](const Call& c) { return where(c[0], c[1], c[2]); }},

                {"Celu", [](const Call& c) { return nn::celu(c[0], c.real("alpha", 1)); }},
                {"Elu", [](const Call& c) { return nn::elu(c[0], c.real("alpha", 1)); }},
                {"HardSigmoid",
                 [](const Call& c) {
                   return nn::hard_sigmoid(c[0], c.real("alpha", 0.2), c.real("beta", 0.5));
                 }},
                {"HardSwish", nn::hard_swish},
                {"LeakyRelu",
                 [](const Call& c) { return nn::leaky_relu(c[0], c.real("alpha", 0.01)); }},
                {"PRelu", [](const Call& c) { return nn::leaky_relu(c[0], c[1]); }},
                {"Relu", relu},
                {"Selu", selu},
                {"Shrink", shrink},
                {"Sigmoid", sigmoid},
                {"Softplus", nn::softplus},
                {"Softsign", nn::softsign},
                {"ThresholdedRelu",
                 [](const Call& c) { return where(c[0] > c.real("alpha", 1), c[0], 0); }},

                {"Cast", [](const Call& c) { return c[0].astype(c.dtype("to", c[0].dtype())); }},
                {"CastLike", [](const Call& c) { return c[0].astype(c[1].dtype()); }},
           };
}

}  // namespace conformance
