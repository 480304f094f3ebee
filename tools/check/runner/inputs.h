// The tensors that --input asks for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dy2st/ragged.h"

namespace dy2st::checker {

/// Whether it has a ragged axis, as "float32[4,?]" does.
bool is_ragged(const std::string& input);

/// Random floats are standard normal, integers run from 0 to 9, and bools are even odds. Throws if
/// an input is bad.
std::vector<RaggedTensor> make_inputs(const std::vector<std::string>& specs, uint64_t seed);

}  // namespace dy2st::checker
