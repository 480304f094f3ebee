// Sums of products.
#pragma once

#include <string_view>
#include <vector>

#include "dy2st/shape.h"
#include "dy2st/tensor.h"

namespace dy2st {

Tensor matmul(const Tensor& a, const Tensor& b);
Tensor vecdot(const Tensor& a, const Tensor& b, detail::Integer axis = -1);
/// Over the last `count` axes of `a` and the first of `b`.
Tensor tensordot(const Tensor& a, const Tensor& b, detail::Integer count = 2);
Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& a_axes, const Axes& b_axes);
/// As in `einsum("bij,bjk->bik", {a, b})`.
Tensor einsum(std::string_view equation, const std::vector<Tensor>& operands);

}  // namespace dy2st
