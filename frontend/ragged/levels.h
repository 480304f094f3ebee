// Putting partitions on and taking them off, and moving whole rows. Positions are in range.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "dy2st/ragged.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/dim.h"

namespace dy2st::ops {

inline const Tensor& values_in(const RaggedTensor& x) { return detail::RaggedParts::values(x); }
inline const std::vector<Tensor>& splits_in(const RaggedTensor& x) {
  return detail::RaggedParts::splits(x);
}

/// `values` inside more partitions, outermost first.
RaggedTensor partitioned(std::span<const Tensor> splits, const RaggedTensor& values);
inline RaggedTensor wrapped(const Tensor& splits, const RaggedTensor& values) {
  return partitioned({&splits, 1}, values);
}
/// Flat `numbers`, which users know as `what`, in the lists that they came from.
RaggedTensor nested(const Call& call, const char* what, const Tensor& numbers,
                    detail::Nesting nesting, const std::optional<detail::Integer>& ragged_rank);
/// `x` without its outermost partitions.
RaggedTensor inner(const RaggedTensor& x, int levels = 1);
/// `x` with dense axes made ragged, until it has at least this ragged rank.
RaggedTensor deepened(const RaggedTensor& x, int ragged_rank);
/// `x` with its first two axes made one.
Tensor merge_first_axes(const Tensor& x);

/// The extent of axis 0.
Dim row_count(const RaggedTensor& x);
/// The same, but it fails for rank 0.
Dim checked_row_count(const Call& call, const RaggedTensor& x);

RaggedTensor consecutive_rows(const RaggedTensor& x, const Dim& first, const Dim& count);
RaggedTensor gathered_rows(const Call& call, const RaggedTensor& x, const Tensor& positions);
/// Row `i` has `lengths[i]` of the rows of `items`, `step` apart from `starts[i]` on.
RaggedTensor gathered_runs(const Call& call, const RaggedTensor& items, const Tensor& starts,
                           const Tensor& lengths, int64_t step = 1);

}  // namespace dy2st::ops
