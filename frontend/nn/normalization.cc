#include <string_view>

#include "dy2st/nn.h"
#include "dy2st/ops/elementwise.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/formula.h"
#include "frontend/tensor/operands.h"

namespace dy2st::nn {
namespace {

using ops::Call;
using ops::Dims;

/// A layer's vector of parameters, if it is defined, in the dtype in which the layer computes.
Tensor parameter(const Call& call, const char* name, const Tensor& given, const Dims& dims,
                 const Tensor& x) {
  if (!given.defined()) return {};
  call.require(ops::are_equal(ops::dims_of(given), dims), name, " is ", given,
               ", but it must have shape ", dims);
  return ops::cast(ops::flattened(given), runtime::widened(ops::floating(x.dtype())));
}

void require_epsilon(const Call& call, double epsilon) {
  call.require(epsilon >= 0, "epsilon must not be negative or NaN");
}

Tensor normalize_rows(std::string_view name, const Tensor& x, const Tensor& gain,
                      const Tensor& bias, double epsilon, bool centres) {
  const Call call(name, x);
  require_epsilon(call, epsilon);
  const int axes = gain.defined() ? gain.ndim() : bias.defined() ? bias.ndim() : 1;
  call.require(axes >= 1 && axes <= x.ndim(), "it cannot normalise the last ", axes, " axes");
  const Dims dims = ops::dims_of(x);
  const Dims row(dims.end() - axes, dims.end());
  const Tensor factor = parameter(call, "the gain", gain, row, x);
  const Tensor offset = parameter(call, "the bias", bias, row, x);
  Dims merged(dims.begin(), dims.end() - axes);
  merged.push_back(ops::count_of(row));
  const auto normalize = [&](const Tensor& rows) {
    const auto number = [&](double value) { return ops::constant(value, rows.dtype()); };
    // Adding -0 changes nothing, not even a zero's sign.
    return ops::primitive(ops::Op::kNormalize,
                          {rows, number(epsilon), factor.defined() ? factor : number(1),
                           offset.defined() ? offset : number(-0.0)},
                          {centres ? 1 : 0});
  };
  if (axes == 1) return ops::in_float(x, normalize);
  return ops::reshaped(ops::in_float(ops::reshaped(x, merged), normalize), dims);
}

}  // namespace

Tensor batch_norm(const Tensor& x, const Tensor& mean, const Tensor& variance, const Tensor& gain,
                  const Tensor& bias, double epsilon, Channels channels) {
  const Call call("batch_norm", x, mean, variance);
  require_epsilon(call, epsilon);
  call.require(x.ndim() >= 2, "x must have a batch axis and a channel axis");
  const int axis = channels == Channels::kFirst ? 1 : x.ndim() - 1;
  Dims dims = {ops::dim_of(x, axis)};
  const auto vector = [&](const char* name, const Tensor& given) {
    return parameter(call, name, given, dims, x);
  };
  const Tensor centre = vector("the mean", mean);
  const Tensor spread = sqrt(vector("the variance", variance) + epsilon);
  Tensor factor = gain.defined() ? vector("the gain", gain) / spread : 1 / spread;
  Tensor offset =
      bias.defined() ? vector("the bias", bias) - (centre * factor) : -(centre * factor);
  dims.resize(x.ndim() - axis, 1);
  factor = ops::reshaped(factor, dims);
  offset = ops::reshaped(offset, dims);
  return ops::in_float(x, [&](const Tensor& values) {
    return ops::formula<ops::formulas::MultiplyAdd>(call, values.dtype(), values, factor, offset);
  });
}

Tensor layer_norm(const Tensor& x, const Tensor& gain, const Tensor& bias, double epsilon) {
  return normalize_rows("layer_norm", x, gain, bias, epsilon, true);
}

Tensor rms_norm(const Tensor& x, const Tensor& gain, double epsilon) {
  return normalize_rows("rms_norm", x, gain, Tensor(), epsilon, false);
}

}  // namespace dy2st::nn
