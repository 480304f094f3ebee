#include "dy2st/nested_lists.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/ragged.h"
#include "frontend/ragged/levels.h"
#include "frontend/tensor/primitives.h"
#include "frontend/trace/dispatch.h"

namespace dy2st {
namespace {

using detail::HostLists;
using ops::Call;

constexpr int64_t kMostAxes = 64;

int64_t common_length(const Call& call, const std::vector<int64_t>& splits, size_t axis) {
  const int64_t first = splits.size() > 1 ? splits[1] : 0;
  for (size_t i = 1; i < splits.size(); ++i) {
    const int64_t length = splits[i] - splits[i - 1];
    call.require(length == first, "axis ", static_cast<int64_t>(axis),
                 " is to be dense, but has lists of lengths ", first, " and ", length);
  }
  return first;
}

}  // namespace

RaggedTensor ops::nested(const Call& call, const char* what, const Tensor& numbers,
                         detail::Nesting nesting,
                         const std::optional<detail::Integer>& ragged_rank) {
  const auto depth = static_cast<int64_t>(nesting.splits.size());
  call.require(std::cmp_greater_equal(nesting.shallowest_number, depth), what,
               " and lists are mixed along axis ",
               static_cast<int64_t>(nesting.shallowest_number - 1));
  const int64_t deepest = std::max<int64_t>(depth - 1, 0);
  const int64_t rank = ragged_rank ? ragged_rank->value() : deepest;
  // Lists without numbers could be of any depth.
  const int64_t highest = nesting.shallowest_number == SIZE_MAX ? kMostAxes : deepest;
  call.require(rank >= 0 && rank <= highest, "the ragged rank ", rank, " is not from 0 to ",
               highest);
  if (depth == 0) return ops::reshaped(numbers, {});
  nesting.deepen(rank + 1);

  std::vector<Tensor> splits;
  for (int64_t axis = 1; axis <= rank; ++axis) splits.push_back(tensor(nesting.splits[axis]));
  ops::Dims dims = {nesting.splits[rank].back()};
  for (size_t axis = rank + 1; axis < nesting.splits.size(); ++axis) {
    dims.emplace_back(common_length(call, nesting.splits[axis], axis));
  }
  return ops::partitioned(splits, ops::reshaped(numbers, dims));
}

RaggedTensor detail::nest(const Tensor& numbers, Nesting nesting,
                          const std::optional<Integer>& ragged_rank) {
  return ops::nested(Call("ragged"), "numbers", numbers, std::move(nesting), ragged_rank);
}

HostLists::HostLists(const RaggedTensor& x, std::string_view reader) : reader_(reader) {
  const ops::Extents extents =
      trace::host_array(ops::values_in(x).handle(), reader)->type().extents;
  extents_.assign(extents.begin(), extents.end());
  for (const Tensor& splits : ops::splits_in(x)) {
    const runtime::Array& array = *trace::host_array(splits.handle(), reader);
    const auto* first = reinterpret_cast<const int64_t*>(array.contiguous_data());
    splits_.emplace_back(first, first + array.type().numel());
  }
  if (!splits_.empty()) extents_[0] = std::ssize(splits_[0]) - 1;
}

void HostLists::require_depth(size_t wanted) const {
  if (wanted != depth()) {
    Call(reader_).fail(
        absl::StrCat("the tensor has rank ", depth(), ", but the lists have depth ", wanted));
  }
}

HostLists::Items HostLists::items(size_t axis, int64_t list) const {
  if (axis > 0 && axis <= splits_.size()) {
    const std::vector<int64_t>& splits = splits_[axis - 1];
    return {splits[list], splits[list + 1] - splits[list]};
  }
  const int64_t extent = extents_[axis == 0 ? 0 : axis - splits_.size()];
  return {list * extent, extent};
}

}  // namespace dy2st
