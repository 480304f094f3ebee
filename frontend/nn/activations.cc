#include <numbers>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "dy2st/nn.h"
#include "dy2st/ops/elementwise.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/tiles.h"

namespace dy2st::nn {
namespace {

using ops::float_composition;

/// A parameter that is a tensor broadcasts to `x`, and does not widen it.
class Parameter {
 public:
  Parameter(std::string_view op, const Tensor& x, const Operand& given) {
    const ops::Call call(op, x, given);
    if (given.tensor() != nullptr) call.require_broadcast(ops::dims_of(given), ops::dims_of(x));
    value_ = ops::Input(call, given, runtime::widened(ops::floating(x.dtype()))).tensor();
  }

  const Tensor& operator*() const { return value_; }
  bool is_uniform() const { return value_.ndim() == 0; }

 private:
  Tensor value_;
};

/// Only parameters of rank 0 fit a tile.
Tensor compose(const Tensor& x, bool is_uniform,
               absl::FunctionRef<Tensor(const Tensor&)> function) {
  return is_uniform ? float_composition(x, function) : ops::in_float(x, function);
}

/// log(1 + exp(-|x|)), which is what softplus adds to relu.
Tensor softening(const Tensor& x) { return log1p(exp(-abs(x))); }

}  // namespace

Tensor leaky_relu(const Tensor& x, const Operand& slope) {
  const Parameter factor("leaky_relu", x, slope);
  return compose(x, factor.is_uniform(),
                 [&](const Tensor& v) { return where(v < 0, v * *factor, v); });
}

Tensor relu6(const Tensor& x) {
  return ops::in_tiles(x, 0, [](const Tensor& v) { return clip(v, 0, 6); });
}

Tensor elu(const Tensor& x, const Operand& alpha) {
  const Parameter depth("elu", x, alpha);
  return compose(x, depth.is_uniform(),
                 [&](const Tensor& v) { return where(v > 0, v, *depth * expm1(v)); });
}

Tensor celu(const Tensor& x, const Operand& alpha) {
  const Parameter depth("celu", x, alpha);
  return compose(x, depth.is_uniform(),
                 [&](const Tensor& v) { return where(v > 0, v, *depth * expm1(v / *depth)); });
}

Tensor selu(const Tensor& x) {
  constexpr double kAlpha = 1.6732632423543772;
  constexpr double kScale = 1.0507009873554805;
  return float_composition(
      x, [](const Tensor& v) { return kScale * where(v > 0, v, kAlpha * expm1(v)); });
}

Tensor silu(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) { return v / (1 + exp(-v)); });
}

Tensor mish(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) { return v * tanh(log1p(exp(v))); });
}

Tensor gelu_tanh(const Tensor& x) {
  // Half of 1 + tanh(u) is the sigmoid of 2u.
  constexpr double kSlope = -2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return float_composition(x, [](const Tensor& v) {
    return v / (1 + exp(v * (kSlope + (kSlope * 0.044715 * square(v)))));
  });
}

Tensor softplus(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) { return relu(v) + softening(v); });
}

Tensor softsign(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) { return v / (1 + abs(v)); });
}

Tensor log_sigmoid(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) { return minimum(v, 0) - softening(v); });
}

Tensor hard_sigmoid(const Tensor& x, const Operand& slope, const Operand& offset) {
  const Parameter factor("hard_sigmoid", x, slope);
  const Parameter middle("hard_sigmoid", x, offset);
  return compose(x, factor.is_uniform() && middle.is_uniform(),
                 [&](const Tensor& v) { return clip((v * *factor) + *middle, 0, 1); });
}

Tensor hard_swish(const Tensor& x) {
  return float_composition(x, [](const Tensor& v) { return v * clip(v + 3, 0, 6) / 6; });
}

Tensor log_softmax(const Tensor& x, detail::Integer axis) {
  const int from_end = x.ndim() - ops::Call("log_softmax", x).axis(axis, x.ndim());
  const auto normalize = [&](const Tensor& v) {
    const int position = v.ndim() - from_end;
    ops::Dims kept = ops::dims_of(v);
    kept[position] = 1;
    const auto reduce = [&](ops::Op op, const Tensor& terms) {
      return ops::reshaped(ops::primitive(op, {terms}, {position}), kept);
    };
    Tensor shifted = v - reduce(ops::Op::kMax, v);
    return shifted -= log(reduce(ops::Op::kSum, exp(shifted)));
  };
  return ops::in_tiles(x, from_end,
                       [&](const Tensor& tile) { return ops::in_float(tile, normalize); });
}

}  // namespace dy2st::nn
