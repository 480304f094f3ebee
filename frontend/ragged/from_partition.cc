// Ragged tensors from values and a partition, which is checked here and trusted ever after.
#include "dy2st/ops.h"
#include "dy2st/ragged.h"
#include "frontend/ragged/levels.h"
#include "frontend/ragged/partition.h"
#include "frontend/tensor/operands.h"

namespace dy2st {
namespace ops {
namespace {

void require_sorted(const Call& call, const Tensor& x, const char* what) {
  const Dim count = dim_of(x, 0);
  const Dim pairs = larger(count - 1, 0);
  const auto [is_sorted, before] =
      find_first(primitive(Op::kLess, {part_of(x, count - pairs, pairs), part_of(x, 0, pairs)}));
  if (is_sorted.is(true)) return;
  call.require(is_sorted, what, " must not decrease, but ", entry_or_zero(x, before),
               " is followed by ", entry_or_zero(x, before + 1), " at index ", before + 1);
}

RaggedTensor from_ids(const RaggedTensor& values, const Tensor& rowids, const Operand* nrows) {
  const Call call("from_value_rowids");
  const Dim count = checked_row_count(call, values);
  const Tensor ids = checked_integers(call, rowids, "the row ids");
  call.require(dim_of(ids, 0) == count, "there are ", dim_of(ids, 0), " row ids for ", count,
               " values");
  require_sorted(call, ids, "the row ids");
  const Dim first = entry_or_zero(ids, 0);
  call.require(first >= 0, "the row id ", first, " is negative");
  const Dim last = pick(count == 0, -1, entry_or_zero(ids, larger(count - 1, 0)));
  Dim rows = smaller(last, INT64_MAX - 1) + 1;
  if (nrows != nullptr) {
    call.require(runtime::is_integer(promote({nrows})), "nrows must be an integer");
    rows = Dim(detail::Integer(number_of(call, *nrows)).number());
    call.require(rows >= 0, "nrows is ", rows, ", which is negative");
    call.require(last < rows, "the row id ", last, " is not below nrows, which is ", rows);
  }
  call.require_valid({rows});
  return wrapped(splits_of_ids(ids, rows), values);
}

}  // namespace
}  // namespace ops

using ops::Call;
using ops::Dim;

RaggedTensor RaggedTensor::from_row_splits(const RaggedTensor& values, const Tensor& splits) {
  const Call call("from_row_splits");
  const Dim count = ops::checked_row_count(call, values);
  // A copy, since memory that is only borrowed could change after the checks.
  const Tensor own = ops::checked_integers(call, splits, "the splits").copy();
  call.require(ops::dim_of(own, 0) > 0, "the splits are empty, but must start with 0");
  const Dim first = ops::entry(own, 0);
  call.require(first == 0, "the splits must start with 0, not ", first);
  ops::require_sorted(call, own, "the splits");
  const Dim last = ops::item_count(own);
  call.require(last == count, "the splits end at ", last, ", but there are ", count, " values");
  return ops::wrapped(own, values);
}

RaggedTensor RaggedTensor::from_row_lengths(const RaggedTensor& values, const Tensor& lengths) {
  const Call call("from_row_lengths");
  const Dim count = ops::checked_row_count(call, values);
  const Tensor wide = ops::checked_integers(call, lengths, "the lengths");
  if (const auto [are_natural, row] = ops::find_first(wide < 0); !are_natural.is(true)) {
    call.require(are_natural, "row ", row, " has the negative length ",
                 ops::entry_or_zero(wide, row));
  }
  const Tensor splits = ops::splits_of_lengths(call, wide);
  const Dim total = ops::item_count(splits);
  call.require(total == count, "the lengths add up to ", total, ", but there are ", count,
               " values");
  return ops::wrapped(splits, values);
}

RaggedTensor RaggedTensor::from_value_rowids(const RaggedTensor& values, const Tensor& rowids) {
  return ops::from_ids(values, rowids, nullptr);
}

RaggedTensor RaggedTensor::from_value_rowids(const RaggedTensor& values, const Tensor& rowids,
                                             const Operand& nrows) {
  return ops::from_ids(values, rowids, &nrows);
}

}  // namespace dy2st
