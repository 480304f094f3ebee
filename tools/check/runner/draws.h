// The further inputs that --trials asks for.
#pragma once

#include <cstdint>
#include <vector>

#include "dy2st/tensor.h"

namespace dy2st::checker {

/// Tensors with the dtypes and shapes of the `given` ones, which are trial 0. They depend on
/// nothing but the arguments, so any trial can be drawn again by itself.
std::vector<Tensor> draw_inputs(const std::vector<Tensor>& given, uint64_t seed, int64_t trial);

}  // namespace dy2st::checker
