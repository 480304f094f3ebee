#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "dy2st/dtype.h"

namespace dy2st::runtime::kernels {

/// Writes the sums of blocks [first, first + count) to `sums`, as a row of results for each block.
using SumBlocks = absl::FunctionRef<void(std::byte* sums, int64_t first, int64_t count)>;

/// Adds up each result's blocks as runtime/sum_order.h says. An empty sum is one empty block. With
/// one block this allocates nothing, and so does not throw.
void blocked_sum(DType dtype, std::byte* out, int64_t results, int64_t blocks,
                 SumBlocks sum_blocks);

}  // namespace dy2st::runtime::kernels
