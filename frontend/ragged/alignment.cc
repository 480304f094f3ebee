#include "frontend/ragged/alignment.h"

#include <algorithm>

#include "dy2st/ops.h"
#include "frontend/ragged/levels.h"
#include "frontend/ragged/partition.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {
namespace {

using detail::RaggedOperand;

int64_t ragged_rank_of(const RaggedOperand* operand) { return std::ssize(operand->splits()); }

int64_t rank_of(const RaggedOperand& operand) {
  const Tensor* values = operand.flat().tensor();
  return values == nullptr ? 0 : ragged_rank_of(&operand) + values->ndim();
}

}  // namespace

Alignment::Alignment(std::string_view name, std::initializer_list<const RaggedOperand*> operands)
    : call_(name), operands_(operands), leader_(std::ranges::max(operands, {}, ragged_rank_of)) {
  if (leader_->splits().empty()) return;
  for (size_t i = 0; i < operands_.size(); ++i) {
    if (operands_[i] != leader_) spread_[i] = spread(*operands_[i]);
  }
}

Operand Alignment::operator[](size_t index) const {
  return spread_[index] ? Operand(*spread_[index]) : operands_[index]->flat();
}

RaggedTensor Alignment::partitioned(const Tensor& values) const {
  return ops::partitioned(leader_->splits(), values);
}

std::optional<Tensor> Alignment::spread(const RaggedOperand& operand) const {
  const std::span<const Tensor> splits = leader_->splits();
  const std::span<const Tensor> own = operand.splits();
  const int64_t rank = rank_of(*leader_);
  const int64_t given = rank_of(operand);
  call_.require(own.empty() ? given <= rank : given == rank, "an operand of rank ", given,
                " does not broadcast with a ragged one of rank ", rank);
  for (size_t level = 0; level < own.size(); ++level) {
    require_same_rows(call_, splits[level], own[level], static_cast<int>(level) + 1);
  }
  if (own.size() == splits.size() || given < leader_->flat().tensor()->ndim()) return std::nullopt;

  Tensor entries = *operand.flat().tensor();
  if (own.empty()) {
    Dims dims = dims_of(entries);
    dims.insert(dims.begin(), rank - given, 1);
    entries = reshaped(entries, dims);
    const Dim rows = row_count(splits.front());
    call_.require((dims[0] == 1) | (dims[0] == rows), "the extent ", dims[0],
                  " does not broadcast to ", rows, " rows");
    dims[0] = rows;
    call_.require_valid(dims);
    entries = broadcast(entries, dims);
  }
  for (size_t level = own.size(); level < splits.size(); ++level)
    entries = spread_along(entries, level);
  return entries;
}

Tensor Alignment::spread_along(const Tensor& entries, size_t level) const {
  const std::span<const Tensor> all = leader_->splits();
  const Tensor& splits = all[level];
  const Dim items =
      level + 1 < all.size() ? row_count(all[level + 1]) : dim_of(*leader_->flat().tensor(), 0);
  const Dim extent = dim_of(entries, 1);
  const auto gather = [&](const Tensor& positions) {
    return values_in(gathered_rows(call_, merge_first_axes(entries), positions));
  };
  if (extent.is(1)) return gather(row_ids(splits, items));

  const Tensor lengths = lengths_of(splits);
  if (const auto [are_equal, row] = find_first(lengths != extent.operand()); !are_equal.is(true)) {
    call_.require(are_equal | (extent == 1), "the extent ", extent, " does not broadcast to row ",
                  row, " along axis ", static_cast<int64_t>(level) + 1, ", which has length ",
                  entry_or_zero(lengths, row));
  }
  if (extent.known()) return merge_first_axes(entries);
  return gather(where(Operand((extent == 1).number()), row_ids(splits, items), iota(items)));
}

}  // namespace dy2st::ops
