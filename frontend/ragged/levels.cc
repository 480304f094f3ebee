#include "frontend/ragged/levels.h"

#include "dy2st/ops.h"
#include "frontend/ragged/partition.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {

using detail::RaggedParts;

RaggedTensor partitioned(std::span<const Tensor> splits, const RaggedTensor& values) {
  RaggedTensor result = values_in(values);
  std::vector<Tensor>& all = RaggedParts::splits(result);
  all.reserve(splits.size() + splits_in(values).size());
  for (const Tensor& each : splits) all.push_back(each);
  for (const Tensor& each : splits_in(values)) all.push_back(each);
  return result;
}

RaggedTensor inner(const RaggedTensor& x, int levels) {
  return partitioned(std::span(splits_in(x)).subspan(levels), values_in(x));
}

Tensor merge_first_axes(const Tensor& x) {
  Dims dims = dims_of(x);
  dims[1] = dims[0] * dims[1];
  dims.erase(dims.begin());
  return reshaped(x, dims);
}

RaggedTensor deepened(const RaggedTensor& x, int ragged_rank) {
  if (x.ragged_rank() >= ragged_rank) return x;
  const Tensor& values = values_in(x);
  const Tensor splits = uniform_splits(dim_of(values, 0), dim_of(values, 1));
  return deepened(partitioned(splits_in(x), wrapped(splits, merge_first_axes(values))),
                  ragged_rank);
}

Dim row_count(const RaggedTensor& x) {
  return x.ragged_rank() == 0 ? dim_of(values_in(x), 0) : row_count(splits_in(x).front());
}

Dim checked_row_count(const Call& call, const RaggedTensor& x) {
  call.require(x.ndim() > 0, "a tensor of rank 0 has no rows");
  return row_count(x);
}

RaggedTensor consecutive_rows(const RaggedTensor& x, const Dim& first, const Dim& count) {
  if (x.ragged_rank() == 0) return part_of(values_in(x), first, count);
  const Tensor& splits = splits_in(x).front();
  const Dim start = entry(splits, first);
  return wrapped(part_of(splits, first, count + 1) - start.operand(),
                 consecutive_rows(inner(x), start, entry(splits, first + count) - start));
}

RaggedTensor gathered_rows(const Call& call, const RaggedTensor& x, const Tensor& positions) {
  if (x.ragged_rank() == 0) {
    Dims dims = dims_of(values_in(x));
    dims[0] = dim_of(positions, 0);
    call.require_valid(dims);
    return gathered(values_in(x), positions);
  }
  const Tensor& splits = splits_in(x).front();
  const Tensor starts = gathered(splits, positions);
  return gathered_runs(call, inner(x), starts, gathered(limits_of(splits), positions) - starts);
}

RaggedTensor gathered_runs(const Call& call, const RaggedTensor& items, const Tensor& starts,
                           const Tensor& lengths, int64_t step) {
  const Tensor splits = splits_of_lengths(call, lengths);
  const Tensor positions = count_along_rows(starts, splits, item_count(splits), step);
  return wrapped(splits, gathered_rows(call, items, positions));
}

}  // namespace dy2st::ops
