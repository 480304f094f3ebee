// Arithmetic on row splits. Every tensor here is int64 of rank 1, and all of it stays in a graph.
#pragma once

#include <cstdint>

#include "dy2st/tensor.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/dim.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {

/// `x[start : start + length]`, of any dtype and rank. It has to be in range.
inline Tensor part_of(const Tensor& x, const Dim& start, const Dim& length) {
  return sliced(x, 0, start, length);
}

Dim entry(const Tensor& x, const Dim& position);
/// 0 if `position`, which is not negative, is past the end.
Dim entry_or_zero(const Tensor& x, const Dim& position);

/// Where the first of some bools is true.
struct Finding {
  Fact is_absent;
  /// The number of bools, if it is absent.
  Dim position;
};
Finding find_first(const Tensor& flags);

inline Dim row_count(const Tensor& splits) { return dim_of(splits, 0) - 1; }
inline Dim item_count(const Tensor& splits) { return entry(splits, row_count(splits)); }
inline Tensor starts_of(const Tensor& splits) { return part_of(splits, 0, row_count(splits)); }
inline Tensor limits_of(const Tensor& splits) { return part_of(splits, 1, row_count(splits)); }
Tensor lengths_of(const Tensor& splits);

Tensor splits_of_limits(const Tensor& limits);
/// No length is negative. Fails if they add up to more than an axis can hold.
Tensor splits_of_lengths(const Call& call, const Tensor& lengths);
/// `ids` are sorted, and below `rows`.
Tensor splits_of_ids(const Tensor& ids, const Dim& rows);
Tensor uniform_splits(const Dim& rows, const Dim& length);

// `items` is `item_count(splits)`, which callers often know without asking the graph.
Tensor row_ids(const Tensor& splits, const Dim& items);
/// For item `j` of row `i`, `firsts[i] + j * step`.
Tensor count_along_rows(const Tensor& firsts, const Tensor& splits, const Dim& items,
                        const Dim& step = 1);

/// `given`, which users know as `what`, as int64. Fails unless it is integers of rank 1.
Tensor checked_integers(const Call& call, const Tensor& given, const char* what);
/// Fails unless two operands are cut alike along `axis`, and so have as many items.
void require_same_rows(const Call& call, const Tensor& a, const Tensor& b, int axis);
void require_same_count(const Call& call, const Dim& rows, const Dim& other_rows);

}  // namespace dy2st::ops
