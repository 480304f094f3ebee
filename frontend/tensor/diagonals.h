#pragma once

#include "dy2st/tensor.h"
#include "frontend/tensor/dim.h"

namespace dy2st::ops {

/// Diagonal `k` of the last two axes, which it replaces.
Tensor diagonal_of(const Tensor& x, const Dim& k);

}  // namespace dy2st::ops
