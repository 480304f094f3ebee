// Between ragged tensors and padded ones.
#include <cstddef>

#include "dy2st/ops.h"
#include "dy2st/ragged.h"
#include "frontend/ragged/levels.h"
#include "frontend/ragged/partition.h"
#include "frontend/tensor/operands.h"

namespace dy2st {
namespace ops {
namespace {

const Tensor& padded_rows(const Call& call, const RaggedTensor& padded) {
  const Tensor& rows = values_in(padded);
  call.require(rows.ndim() >= 2, "the padded values need two dense axes, but are ", rows);
  return rows;
}

RaggedTensor trimmed(const Call& call, const RaggedTensor& padded, const Tensor& lengths) {
  const Tensor& rows = values_in(padded);
  const Tensor starts = iota(dim_of(rows, 0)) * dim_of(rows, 1).operand();
  return partitioned(splits_in(padded),
                     gathered_runs(call, merge_first_axes(rows), starts, lengths));
}

Tensor pad_value(const Call& call, const Operand& pad, DType dtype, const Dims& dims) {
  if (pad.tensor() == nullptr) return from_number(call, pad.scalar(), dtype);
  call.require_broadcast(dims_of(pad), dims);
  return cast(*pad.tensor(), dtype);
}

}  // namespace
}  // namespace ops

using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::Op;

RaggedTensor RaggedTensor::from_tensor(const RaggedTensor& padded, const Tensor& lengths) {
  const Call call("from_tensor");
  const Dims dims = ops::dims_of(ops::padded_rows(call, padded));
  const Tensor wide = ops::checked_integers(call, lengths, "the lengths");
  const Dim given = ops::dim_of(wide, 0);
  call.require(given == dims[0], "there are ", given, " lengths for ", dims[0], " rows");
  if (const auto [fit, row] = ops::find_first((wide < 0) | (wide > dims[1].operand()));
      !fit.is(true)) {
    call.require(fit, "row ", row, " has length ", ops::entry_or_zero(wide, row),
                 ", which is not from 0 to ", dims[1]);
  }
  return ops::trimmed(call, padded, wide);
}

RaggedTensor RaggedTensor::from_tensor(const RaggedTensor& padded, const Scalar& padding) {
  const Call call("from_tensor");
  const Tensor& rows = ops::padded_rows(call, padded);
  const Dims dims = ops::dims_of(rows);
  const Tensor pad = ops::from_number(call, padding, rows.dtype());
  const Tensor differs = (rows != pad) & ~(isnan(rows) & isnan(pad));
  const Dim width = ops::count_of(Dims(dims.begin() + 2, dims.end()));
  const Tensor is_real = any(ops::reshaped(differs, {dims[0], dims[1], width}), 2);
  const Tensor last = ops::primitive(Op::kMax, {where(is_real, ops::iota(dims[1]) + 1, 0)}, {1});
  return ops::trimmed(call, padded, maximum(last, 0));
}

Tensor RaggedTensor::to_tensor(const Operand& pad) const {
  const Call call("to_tensor");
  Dims flat = ops::dims_of(values_);
  if (splits_.empty()) return values_;
  const Dims value_dims(flat.begin() + 1, flat.end());
  const Tensor filler = ops::pad_value(call, pad, dtype(), value_dims);

  Dims dims = {ops::row_count(*this)};
  Tensor places = ops::iota(dims[0]);
  for (size_t level = 0; level < splits_.size(); ++level) {
    const Tensor& splits = splits_[level];
    const Dim longest = ops::larger(Dim(ops::reduce_all(Op::kMax, ops::lengths_of(splits))), 0);
    const Dim items = level + 1 < splits_.size() ? ops::row_count(splits_[level + 1]) : flat[0];
    places = ops::count_along_rows(places * longest.operand(), splits, items);
    dims.push_back(longest);
  }
  flat[0] = ops::count_of(dims);
  dims.insert(dims.end(), value_dims.begin(), value_dims.end());
  call.require_valid(dims);
  Tensor padded = ops::broadcast(filler, flat);
  ops::primitive_in_place(padded, Op::kPut, {padded, places, values_}, {0});
  return ops::reshaped(padded, dims);
}

}  // namespace dy2st
