// Applies the functions of runtime/math/formulas.h.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "dy2st/tensor.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"
#include "runtime/math/formulas.h"

namespace dy2st::ops {

namespace formulas = runtime::math::formulas;
using runtime::math::kFormulaIndex;

/// Integers give float64.
Tensor float_function(Op op, const Tensor& x, const Attributes& attributes = {});
/// The operands are converted to the float `dtype`, and broadcast.
Tensor formula(int64_t index, const Call& call, DType dtype,
               std::initializer_list<const Operand*> operands);

template <class Formula>
Tensor formula(const Tensor& x) {
  return float_function(Op::kFormula, x, {kFormulaIndex<Formula>});
}

template <class Formula, class... Operands>
Tensor formula(const Call& call, DType dtype, const Operands&... operands) {
  return [&](const std::conditional_t<true, Operand, Operands>&... each) {
    return formula(kFormulaIndex<Formula>, call, dtype, {&each...});
  }(operands...);
}

}  // namespace dy2st::ops
