// Float functions that take several passes over the same terms.
#include <cmath>
#include <string_view>

#include "dy2st/linalg.h"
#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"
#include "frontend/tensor/reduced_axes.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::cast;
using ops::Op;
using ops::ReducedAxes;
using ops::reduction;

/// `formula(x)`, computed in at least float32 and rounded once.
template <class Formula>
Tensor float_statistic(const ReducedAxes& axes, const Tensor& x, Formula formula) {
  return axes.in_tiles(x, [&](const Tensor& tile) { return ops::in_float(tile, formula); });
}

Tensor shifted_exp(const ReducedAxes& axes, const Tensor& x, const Tensor& shift) {
  Tensor weights = x - axes.spread(shift);
  ops::primitive_in_place(weights, Op::kExp, {weights});
  return weights;
}

Tensor log_of_sum(const Call& /*call*/, const ReducedAxes& axes, const Tensor& x) {
  return float_statistic(axes, x, [&](const Tensor& values) {
    const Tensor peak = axes.reduce(Op::kMax, values);
    // Subtracting an infinite peak would give NaN.
    const Tensor shift = where(isfinite(peak), peak, 0);
    return log(axes.reduce(Op::kSum, shifted_exp(axes, values, shift))) + shift;
  });
}

struct Variance {
  Tensor operator()(const Call& call, const ReducedAxes& axes, const Tensor& x) const {
    using staged::Number;
    call.require(!std::isnan(correction), "the correction is NaN");
    const Number terms = staged::convert(axes.terms(x).number(), staged::Kind::kF64);
    const Number freedom =
        correction == 0
            ? terms
            : staged::math("max",
                           staged::binary(staged::Operator::kSub, terms, Number::of(correction)),
                           Number::of(0.0));
    return float_statistic(axes, x, [&](const Tensor& values) {
      const Tensor deviations =
          values - axes.spread(axes.reduce(Op::kSum, values) / Operand(terms));
      const Tensor variance = axes.dot(deviations, deviations) / Operand(freedom);
      return takes_root ? sqrt(variance) : variance;
    });
  }

  double correction = 0;
  bool takes_root = false;
};

struct Norm {
  Tensor operator()(const Call& call, const ReducedAxes& axes, const Tensor& x) const {
    call.require(!std::isnan(order), "the order is NaN");
    if (order == -HUGE_VAL) ops::require_terms(call, axes, x);
    return float_statistic(axes, x, [&](const Tensor& values) { return of(axes, values); });
  }

  Tensor of(const ReducedAxes& axes, const Tensor& x) const {
    if (order == 2) return sqrt(axes.dot(x, x));
    if (order == 1) return axes.reduce(Op::kSum, abs(x));
    if (order == 0) return axes.reduce(Op::kSum, cast(cast(x, bool_), x.dtype()));
    if (order == HUGE_VAL) return maximum(axes.reduce(Op::kMax, abs(x)), 0);
    if (order == -HUGE_VAL) return axes.reduce(Op::kMin, abs(x));
    return pow(axes.reduce(Op::kSum, pow(abs(x), order)), 1 / order);
  }

  double order = 2;
};

}  // namespace

Tensor logsumexp(const Tensor& x) { return reduction("logsumexp", log_of_sum, x); }
Tensor logsumexp(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduction("logsumexp", log_of_sum, x, axes, keepdims);
}

Tensor softmax(const Tensor& x, detail::Integer axis) {
  const ReducedAxes axes({Call("softmax", x).axis(axis, x.ndim())}, x.ndim());
  return float_statistic(axes, x, [&](const Tensor& values) {
    Tensor weights = shifted_exp(axes, values, axes.reduce(Op::kMax, values));
    weights /= axes.spread(axes.reduce(Op::kSum, weights));
    return weights;
  });
}

Tensor var(const Tensor& x) { return reduction("var", Variance{}, x); }
Tensor var(const Tensor& x, const Axes& axes, bool keepdims, double correction) {
  return reduction("var", Variance{correction}, x, axes, keepdims);
}

Tensor stddev(const Tensor& x) { return reduction("stddev", Variance{0, true}, x); }
Tensor stddev(const Tensor& x, const Axes& axes, bool keepdims, double correction) {
  return reduction("stddev", Variance{correction, true}, x, axes, keepdims);
}

namespace linalg {

Tensor norm(const Tensor& x) { return reduction("norm", Norm{}, x); }
Tensor norm(const Tensor& x, const Axes& axes, bool keepdims) {
  return reduction("norm", Norm{}, x, axes, keepdims);
}

Tensor vector_norm(const Tensor& x, double order) {
  return reduction("vector_norm", Norm{order}, x);
}
Tensor vector_norm(const Tensor& x, double order, const Axes& axes, bool keepdims) {
  return reduction("vector_norm", Norm{order}, x, axes, keepdims);
}

}  // namespace linalg
}  // namespace dy2st
