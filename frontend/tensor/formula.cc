#include "frontend/tensor/formula.h"

#include <array>
#include <optional>
#include <span>

#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {

Tensor float_function(Op op, const Tensor& x, const Attributes& attributes) {
  if (runtime::is_float(x.dtype())) return primitive(op, {x}, attributes);
  return primitive(op, {cast(x, float64)}, attributes);
}

Tensor formula(int64_t index, const Call& call, DType dtype,
               std::initializer_list<const Operand*> operands) {
  const std::optional<Dims> dims = stretch_for(call, operands);
  std::array<std::optional<Input>, 3> inputs;
  Uses uses;
  for (size_t i = 0; const Operand* operand : operands) {
    uses.append(std::span(&inputs.at(i++).emplace(call, *operand, dtype).stretched(dims), 1));
  }
  return primitive(Op::kFormula, uses, {index});
}

}  // namespace dy2st::ops
