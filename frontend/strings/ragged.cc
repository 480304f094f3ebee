// The rows of ragged strings, which are those of a ragged tensor of where the strings are.
#include "dy2st/strings.h"
#include "frontend/strings/parts.h"

namespace dy2st {
namespace {

using ops::partitioned;
using ops::splits_in;
using ops::values_in;

/// What `function`, which only moves elements, does to a ragged tensor.
template <class Function>
RaggedStringTensor rearranged(const RaggedStringTensor& x, const Function& function) {
  std::vector<Tensor> splits;
  const StringTensor values = ops::rearranged(values_in(x), [&](const Tensor& part) {
    const RaggedTensor result = function(partitioned(splits_in(x), part));
    splits = splits_in(result);
    return values_in(result);
  });
  return partitioned(splits, ops::detached(values));
}

RaggedStringTensor with_rows_of(const RaggedTensor& rows, const StringTensor& values) {
  return partitioned(splits_in(rows), values);
}

}  // namespace

RaggedTensor length(const RaggedStringTensor& x) {
  return partitioned(x.splits_, length(x.values_));
}

RaggedStringTensor RaggedStringTensor::from_row_splits(const RaggedStringTensor& values,
                                                       const Tensor& splits) {
  return with_rows_of(RaggedTensor::from_row_splits(length(values), splits), values.values_);
}

RaggedStringTensor RaggedStringTensor::from_row_lengths(const RaggedStringTensor& values,
                                                        const Tensor& lengths) {
  return with_rows_of(RaggedTensor::from_row_lengths(length(values), lengths), values.values_);
}

RaggedStringTensor RaggedStringTensor::with_flat_values(const StringTensor& values) const {
  return with_rows_of(length(*this).with_flat_values(length(values)), values);
}

int64_t RaggedStringTensor::nrows() const { return length(*this).nrows(); }
staged::Number RaggedStringTensor::staged_nrows() const { return length(*this).staged_nrows(); }
Tensor RaggedStringTensor::row_splits() const { return length(*this).row_splits(); }
Tensor RaggedStringTensor::row_lengths() const { return length(*this).row_lengths(); }

StringTensor RaggedStringTensor::to_tensor(const Any& pad) const {
  if (splits_.empty()) return values_;
  return ops::combined(ops::pooled(ops::Call("to_tensor"), values_, pad.strings()),
                       [&](const std::vector<Tensor>& parts) {
                         return partitioned(splits_, parts[0]).to_tensor(parts[1]);
                       });
}

RaggedStringTensor RaggedStringTensor::operator[](const Index& index) const {
  return rearranged(*this, [&](const RaggedTensor& part) { return part[index]; });
}
RaggedStringTensor RaggedStringTensor::operator[](std::initializer_list<Index> indices) const {
  return rearranged(*this, [&](const RaggedTensor& part) { return part[indices]; });
}
RaggedStringTensor RaggedStringTensor::operator[](const RaggedTensor& index) const {
  return rearranged(*this, [&](const RaggedTensor& part) { return part[index]; });
}

}  // namespace dy2st
