// An op that is made of several would stream a large eager operand through memory once for each.
// These run it on one cache-sized tile after another instead, on all the threads.
#pragma once

#include "absl/functional/function_ref.h"
#include "dy2st/tensor.h"

namespace dy2st::ops {

/// `function(x)`. The last `row_axes` axes of `x` make a row, and `function` has to treat each row
/// on its own: a tile is some rows along one new first axis, which its result keeps. So it counts
/// axes from the end, and what it captures broadcasts against one row. Validate `x` first, since an
/// error would name the tile.
Tensor in_tiles(const Tensor& x, int row_axes, absl::FunctionRef<Tensor(const Tensor&)> function);

}  // namespace dy2st::ops
