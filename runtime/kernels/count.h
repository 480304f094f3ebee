#pragma once

#include <cstdint>

#include "runtime/array.h"

namespace dy2st::runtime::kernels {

/// How many of the bools are true. Unlike Op::kSum, this does not need them widened first.
int64_t count_true(const Array& flags);

}  // namespace dy2st::runtime::kernels
