#pragma once

#include <cstdint>

#include "dy2st/tensor.h"

namespace dy2st::summary {

/// float64[buckets, 3], on the host: each bucket's left edge, right edge and count. It leaves out
/// what is not finite. Only the last bucket holds its right edge.
Tensor bucket_table(const Tensor& values, int64_t buckets);

}  // namespace dy2st::summary
