#pragma once

#include "dy2st/dtype.h"
#include "runtime/op.h"
#include "runtime/simd/kernel_set.h"

namespace dy2st::runtime::kernels {

/// The loop for an elementwise op that no vector instruction serves, so that one copy does for
/// every instruction set: integer division, remainders, and the ops on host numbers.
simd::RunKernel find_scalar_loop(Op op, DType operand, DType result);

}  // namespace dy2st::runtime::kernels
