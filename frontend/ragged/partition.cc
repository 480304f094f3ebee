#include "frontend/ragged/partition.h"

#include "dy2st/ops.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {
namespace {

/// Elementwise ops keep their operand's splits, so this is the common case in eager code.
bool share_array(const Tensor& a, const Tensor& b) {
  return !a.handle().traced() && !b.handle().traced() && a.handle().array() == b.handle().array();
}

}  // namespace

Dim entry(const Tensor& x, const Dim& position) {
  // As an attribute, each new position would need a new graph.
  return Dim(gathered(x, constant(position)));
}

Dim entry_or_zero(const Tensor& x, const Dim& position) {
  const Fact exists = position < dim_of(x, 0);
  if (exists.is(true)) return entry(x, position);
  if (exists.is(false) || dim_of(x, 0).is(0)) return 0;
  return Dim(reduce_all(Op::kSum, part_of(x, pick(exists, position, 0), pick(exists, 1, 0))));
}

Finding find_first(const Tensor& flags) {
  const Dim count = dim_of(flags, 0);
  // Eager code can afford to look, and seldom has more to do.
  if (count.is(0) || (!detail::recording && Fact(any(flags)).is(false))) return {true, count};
  const Dim first(reduce_all(Op::kMin, where(flags, iota(count), INT64_MAX)));
  return {first >= count, smaller(first, count)};
}

Tensor lengths_of(const Tensor& splits) {
  return primitive(Op::kSubtract, {limits_of(splits), starts_of(splits)});
}

Tensor splits_of_limits(const Tensor& limits) {
  return primitive(Op::kConcat, {iota(1), limits}, {0});
}

Tensor splits_of_lengths(const Call& call, const Tensor& lengths) {
  Tensor splits = splits_of_limits(primitive(Op::kCumulativeSum, {lengths}, {0}));
  // The first sum that overflows is negative.
  call.require(Dim(reduce_all(Op::kMin, splits)) >= 0,
               "the row lengths add up to more than int64 holds");
  call.require_valid({item_count(splits)});
  return splits;
}

Tensor splits_of_ids(const Tensor& ids, const Dim& rows) {
  return primitive(Op::kSearchSorted, {ids, iota(rows + 1)}, {0});
}

Tensor uniform_splits(const Dim& rows, const Dim& length) {
  return iota(rows + 1) * length.operand();
}

Tensor row_ids(const Tensor& splits, const Dim& items) {
  // An item's row is the number of rows whose last item comes before it.
  return primitive(Op::kSearchSorted, {limits_of(splits) - 1, iota(items)}, {0});
}

Tensor count_along_rows(const Tensor& firsts, const Tensor& splits, const Dim& items,
                        const Dim& step) {
  const auto stepped = [&](const Tensor& x) { return step.is(1) ? x : x * step.operand(); };
  const Tensor offsets = primitive(Op::kSubtract, {firsts, stepped(starts_of(splits))});
  return primitive(Op::kAdd, {gathered(offsets, row_ids(splits, items)), stepped(iota(items))});
}

Tensor checked_integers(const Call& call, const Tensor& given, const char* what) {
  call.require(runtime::is_integer(given.dtype()) && given.ndim() == 1, what,
               " must be integers of rank 1, not ", given);
  return cast(given, int64);
}

void require_same_count(const Call& call, const Dim& rows, const Dim& other_rows) {
  call.require(rows == other_rows, "the operands have ", rows, " and ", other_rows, " rows");
}

void require_same_rows(const Call& call, const Tensor& a, const Tensor& b, int axis) {
  if (share_array(a, b)) return;
  require_same_count(call, row_count(a), row_count(b));
  const auto [are_same, row] = find_first(primitive(Op::kNotEqual, {limits_of(a), limits_of(b)}));
  if (are_same.is(true)) return;
  const Dim start = entry(a, row);
  call.require(are_same, "row ", row, " along axis ", axis, " has length ",
               entry_or_zero(a, row + 1) - start, " in one operand and ",
               entry_or_zero(b, row + 1) - start, " in another");
}

}  // namespace dy2st::ops
