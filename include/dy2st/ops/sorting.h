// Sorting, searching and sets. NaN counts as the largest value.
#pragma once

#include <cstdint>
#include <tuple>
#include <utility>

#include "dy2st/shape.h"
#include "dy2st/tensor.h"

namespace dy2st {

enum class SortOrder : uint8_t { kAscending, kDescending };
enum class SearchSide : uint8_t { kLeft, kRight };

Tensor sort(const Tensor& x, detail::Integer axis = -1, SortOrder order = SortOrder::kAscending);
/// Stable.
Tensor argsort(const Tensor& x, detail::Integer axis = -1, SortOrder order = SortOrder::kAscending);
/// The first `k` of a stable sort, and their indices: by default the largest.
std::pair<Tensor, Tensor> top_k(const Tensor& x, detail::Integer k, detail::Integer axis = -1,
                                SortOrder order = SortOrder::kDescending);

/// Where each of `values` would go in `sorted`, which has rank 1.
Tensor searchsorted(const Tensor& sorted, const Operand& values,
                    SearchSide side = SearchSide::kLeft);
/// int64[ndim, count]: for each axis, the indices of the elements that are not zero.
Tensor nonzero(const Tensor& x);
/// Whether each element of `x` is among `values`.
Tensor isin(const Tensor& x, const Tensor& values);

/// The distinct elements in order, with at most one NaN, last.
Tensor unique(const Tensor& x);
// The Array API's, for which each NaN is distinct.
Tensor unique_values(const Tensor& x);
/// The values, and how often each occurs.
std::pair<Tensor, Tensor> unique_counts(const Tensor& x);
/// The values, and for each element of `x` its place among them.
std::pair<Tensor, Tensor> unique_inverse(const Tensor& x);
/// The values, where each first occurs, the inverse and the counts.
std::tuple<Tensor, Tensor, Tensor, Tensor> unique_all(const Tensor& x);

}  // namespace dy2st
