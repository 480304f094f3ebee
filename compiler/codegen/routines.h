// The routines that generated code calls for what is not worth generating. None throws.
#pragma once

#include <cstdint>

namespace dy2st::codegen {

/// kArgSort of an [outer, length, inner] array of a DType. `scratch` is for runtime::argsort_line.
void argsort(int64_t dtype, const void* data, int64_t outer, int64_t length, int64_t inner,
             void* scratch, int64_t* result) noexcept;

/// kNonzero. `result` has room for `length` indices; returns how many there are.
int64_t nonzero(const uint8_t* mask, int64_t length, int64_t* result) noexcept;

}  // namespace dy2st::codegen
