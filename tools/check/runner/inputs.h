// The tensors that --input asks for.
#pragma once

#include <vector>

#include "dy2st/tensor.h"
#include "tools/check/runner/settings.h"

namespace dy2st::checker {

/// Random floats are standard normal, integers run from 0 to 9, and bools are even odds. Throws if
/// an input is bad.
std::vector<Tensor> make_inputs(const Settings& settings);

}  // namespace dy2st::checker
