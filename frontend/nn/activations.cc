#include <string_view>

#include "dy2st/nn.h"
#include "dy2st/ops/elementwise.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/formula.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/reduced_axes.h"

namespace dy2st::nn {
namespace {

using ops::formula;
using namespace ops::formulas;

/// A parameter broadcasts to `x`. It neither widens `x` nor is rounded to 16 bits.
template <class Formula, class... Operands>
Tensor with_parameters(std::string_view name, const Tensor& x, const Operands&... parameters) {
  const ops::Call call(name, x, parameters...);
  for (const Operand* parameter : {&parameters...}) {
    if (parameter->tensor() != nullptr)
      call.require_broadcast(ops::dims_of(*parameter), ops::dims_of(x));
  }
  const DType dtype = ops::floating(x.dtype());
  return ops::cast(formula<Formula>(call, runtime::widened(dtype), x, parameters...), dtype);
}

}  // namespace

Tensor relu6(const Tensor& x) { return clip(x, 0, 6); }
Tensor selu(const Tensor& x) { return formula<Selu>(x); }
Tensor silu(const Tensor& x) { return formula<Silu>(x); }
Tensor mish(const Tensor& x) { return formula<Mish>(x); }
Tensor gelu_tanh(const Tensor& x) { return formula<GeluTanh>(x); }
Tensor softplus(const Tensor& x) { return formula<Softplus>(x); }
Tensor softsign(const Tensor& x) { return formula<Softsign>(x); }
Tensor log_sigmoid(const Tensor& x) { return formula<LogSigmoid>(x); }
Tensor hard_swish(const Tensor& x) { return formula<HardSwish>(x); }

Tensor leaky_relu(const Tensor& x, const Operand& slope) {
  return with_parameters<LeakyRelu>("leaky_relu", x, slope);
}
Tensor elu(const Tensor& x, const Operand& alpha) { return with_parameters<Elu>("elu", x, alpha); }
Tensor celu(const Tensor& x, const Operand& alpha) {
  return with_parameters<Celu>("celu", x, alpha);
}
Tensor hard_sigmoid(const Tensor& x, const Operand& slope, const Operand& offset) {
  return with_parameters<HardSigmoid>("hard_sigmoid", x, slope, offset);
}

Tensor log_softmax(const Tensor& x, detail::Integer axis) {
  const ops::ReducedAxes axes({ops::Call("log_softmax", x).axis(axis, x.ndim())}, x.ndim());
  const auto normalize = [&](const Tensor& values) {
    Tensor shifted = values - axes.spread(axes.reduce(ops::Op::kMax, values));
    return shifted -= axes.spread(log(axes.reduce(ops::Op::kSum, exp(shifted))));
  };
  return axes.in_tiles(x, [&](const Tensor& tile) { return ops::in_float(tile, normalize); });
}

}  // namespace dy2st::nn
