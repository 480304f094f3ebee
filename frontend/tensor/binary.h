#pragma once

#include "dy2st/tensor.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {

/// `op` with NumPy's promotion, broadcasting and treatment of bools.
Tensor binary(const Call& call, Op op, const Operand& a, const Operand& b);
/// The primitive `op` on operands that are converted to `dtype`, and broadcast.
Tensor binary_in(DType dtype, const Call& call, Op op, const Operand& a, const Operand& b,
                 const Attributes& attributes = {});
/// `x = binary(op, x, y)`, keeping the dtype and shape of `x`.
void compound(const Call& call, Op op, Tensor& x, const Operand& y);

}  // namespace dy2st::ops
