// Reading, writing and combining elements by index. Negative indices count from the end, and one
// that is out of range throws.
#pragma once

#include <cstdint>

#include "dy2st/dtype.h"
#include "dy2st/shape.h"
#include "dy2st/tensor.h"

namespace dy2st {

Tensor take(const Tensor& x, const Tensor& indices, detail::Integer axis = 0);
/// `indices` has the rank of `x`, and their other axes broadcast.
Tensor take_along_axis(const Tensor& x, const Tensor& indices, detail::Integer axis = -1);
/// The last axis of `indices` holds coordinates in `x`, after `batch_axes` axes that both share.
Tensor gather_nd(const Tensor& x, const Tensor& indices, detail::Integer batch_axes = 0);

/// How an update meets the element that is there. With kReplace, the last duplicate wins.
enum class ScatterMode : uint8_t { kAdd, kMultiply, kMax, kMin, kReplace };

/// `x` with `updates` combined into what `take_along_axis` would read.
Tensor scatter(const Tensor& x, const Tensor& indices, const Operand& updates,
               detail::Integer axis = -1, ScatterMode mode = ScatterMode::kAdd);
/// The same for what `gather_nd` would read.
Tensor scatter_nd(const Tensor& x, const Tensor& indices, const Operand& updates,
                  ScatterMode mode = ScatterMode::kAdd);

// Row `i` of `x` belongs to segment `ids[i]`, from 0 to `count - 1`. The ids need not be sorted.
Tensor segment_sum(const Tensor& x, const Tensor& ids, detail::Integer count);
Tensor segment_prod(const Tensor& x, const Tensor& ids, detail::Integer count);
Tensor segment_mean(const Tensor& x, const Tensor& ids, detail::Integer count);
Tensor segment_max(const Tensor& x, const Tensor& ids, detail::Integer count);
Tensor segment_min(const Tensor& x, const Tensor& ids, detail::Integer count);

/// How often each of 0, 1, ... occurs in `x`, or the sum of its weights.
Tensor bincount(const Tensor& x, detail::Integer min_length = 0);
Tensor bincount(const Tensor& x, const Tensor& weights, detail::Integer min_length = 0);
/// Adds a last axis of extent `depth`.
Tensor one_hot(const Tensor& indices, detail::Integer depth, DType dtype = float32);

}  // namespace dy2st
