// A ragged tensor's parts, and the same partitions around other values.
#include <string_view>

#include "dy2st/ragged.h"
#include "dy2st/staged/arithmetic.h"
#include "frontend/ragged/levels.h"
#include "frontend/ragged/partition.h"

namespace dy2st {
namespace {

using ops::Call;

const Tensor& outer_splits(std::string_view name, const RaggedTensor& x) {
  if (x.ragged_rank() == 0) Call(name, ops::values_in(x)).fail("ragged rank 0 has no partition");
  return ops::splits_in(x).front();
}

}  // namespace

int64_t RaggedTensor::nrows() const { return ops::on_host(ops::Dim(staged_nrows()), "nrows()"); }

staged::Number RaggedTensor::staged_nrows() const {
  return ops::checked_row_count(Call("nrows"), *this).number();
}

staged::Number RaggedTensor::staged_bool() const {
  return staged::convert(staged::element_of(values_, "a condition"), staged::Kind::kBool);
}

RaggedTensor RaggedTensor::values() const {
  outer_splits("values", *this);
  return ops::inner(*this);
}

Tensor RaggedTensor::row_splits() const { return outer_splits("row_splits", *this); }

Tensor RaggedTensor::row_lengths() const {
  return ops::lengths_of(outer_splits("row_lengths", *this));
}

Tensor RaggedTensor::value_rowids() const {
  const Tensor& splits = outer_splits("value_rowids", *this);
  return ops::row_ids(splits, ops::row_count(ops::inner(*this)));
}

RaggedTensor RaggedTensor::with_flat_values(const Tensor& values) const {
  if (splits_.empty()) return values;
  const Call call("with_flat_values", values);
  const ops::Dim given = ops::checked_row_count(call, values);
  const ops::Dim needed = ops::dim_of(values_, 0);
  call.require(given == needed, "the rows hold ", needed, " values, not ", given);
  return ops::partitioned(splits_, values);
}

RaggedTensor RaggedTensor::astype(DType dtype) const {
  return ops::partitioned(splits_, values_.astype(dtype));
}

}  // namespace dy2st
