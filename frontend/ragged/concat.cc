// Joining ragged tensors along any axis.
#include <algorithm>
#include <span>
#include <vector>

#include "dy2st/ops.h"
#include "dy2st/ragged.h"
#include "frontend/ragged/levels.h"
#include "frontend/ragged/partition.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace ops {
namespace {

/// All of one rank and one ragged rank.
using Parts = std::span<const RaggedTensor>;

template <class Function>
auto for_each_part(Parts parts, Function function) {
  std::vector<decltype(function(parts.front()))> results;
  results.reserve(parts.size());
  for (const RaggedTensor& part : parts) results.push_back(function(part));
  return results;
}

std::vector<RaggedTensor> items_of(Parts parts) {
  return for_each_part(parts, [](const RaggedTensor& part) { return inner(part); });
}

std::vector<Tensor> lengths_in(Parts parts) {
  return for_each_part(parts, [](const RaggedTensor& part) { return part.row_lengths(); });
}

RaggedTensor join(const Call& call, Parts parts, int axis, int levels_above);

/// Row `i` of the result is row `i` of each part in turn.
RaggedTensor join_each_row(const Call& call, Parts parts) {
  const RaggedTensor items = join(call, items_of(parts), 0, 0);
  std::vector<Tensor> starts;
  Dim items_before = 0;
  for (const RaggedTensor& part : parts) {
    starts.push_back(starts_of(splits_in(part).front()) + items_before.operand());
    items_before = items_before + row_count(inner(part));
  }
  const Tensor runs = splits_of_lengths(call, flattened(stack(lengths_in(parts), 1)));
  const Tensor positions = count_along_rows(flattened(stack(starts, 1)), runs, items_before);
  const Tensor splits = gathered(runs, uniform_splits(row_count(parts.front()), std::ssize(parts)));
  return wrapped(splits, gathered_rows(call, items, positions));
}

RaggedTensor join(const Call& call, Parts parts, int axis, int levels_above) {
  const RaggedTensor& first = parts.front();
  if (first.ragged_rank() == 0) {
    return concat(for_each_part(parts, [](const RaggedTensor& part) { return values_in(part); }),
                  axis);
  }
  if (axis == 0) {
    const Tensor splits = splits_of_lengths(call, concat(lengths_in(parts)));
    return wrapped(splits, join(call, items_of(parts), 0, 0));
  }
  const Tensor& splits = splits_in(first).front();
  for (const RaggedTensor& part : parts.subspan(1)) {
    if (axis == 1) {
      require_same_count(call, row_count(first), row_count(part));
    } else {
      require_same_rows(call, splits, splits_in(part).front(), levels_above + 1);
    }
  }
  if (axis == 1) return join_each_row(call, parts);
  return wrapped(splits, join(call, items_of(parts), axis - 1, levels_above + 1));
}

}  // namespace
}  // namespace ops

RaggedTensor detail::concat_ragged(std::span<const RaggedTensor> parts, const Integer& axis) {
  const ops::Call call("concat");
  call.require(!parts.empty(), "there must be at least one tensor");
  const int rank = parts.front().ndim();
  int ragged_rank = 0;
  for (const RaggedTensor& part : parts) {
    call.require(part.ndim() == rank, "tensor ", &part - parts.data(), " has rank ", part.ndim(),
                 " and tensor 0 has rank ", rank);
    ragged_rank = std::max(ragged_rank, part.ragged_rank());
  }
  const int position = call.axis(axis, rank);
  const auto deepen = [&](const RaggedTensor& part) { return ops::deepened(part, ragged_rank); };
  return ops::join(call, ops::for_each_part(parts, deepen), position, 0);
}

}  // namespace dy2st
