// The routines that generated code calls for what is not worth generating. None throws.
#pragma once

#include <cstdint>

namespace dy2st::codegen {

/// kNonzero. `result` has room for `length` indices; returns how many there are.
int64_t nonzero(const uint8_t* mask, int64_t length, int64_t* result) noexcept;

}  // namespace dy2st::codegen
