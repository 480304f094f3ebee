// Moves elements between the channels and square blocks of an image.
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "dy2st/nn.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::nn {
namespace {

using ops::Dim;
using ops::Dims;

/// Both forms are one array with axes for the batch (n), the channel (c), a block's row and column
/// (h and w), and the row and column within it (i and j). Commas part the tensor's own axes.
std::string_view deep_form(BlockOrder order, Channels channels) {
  if (channels == Channels::kFirst)
    return order == BlockOrder::kBlockFirst ? "n,ijc,h,w" : "n,cij,h,w";
  return order == BlockOrder::kBlockFirst ? "n,h,w,ijc" : "n,h,w,cij";
}

std::string_view wide_form(Channels channels) {
  return channels == Channels::kFirst ? "n,c,hi,wj" : "n,hi,wj,c";
}

Tensor rearrange(std::string_view name, const Tensor& x, const detail::Integer& given,
                 std::string_view from, std::string_view to) {
  const ops::Call call(name, x);
  call.require(x.ndim() == 4, "x must have a batch axis, a channel axis and two space axes");
  const int64_t block = given.value();
  call.require(block >= 1 && block <= INT32_MAX, "block cannot be ", block);
  const auto is_in_block = [](char letter) { return letter == 'i' || letter == 'j'; };
  std::string letters;
  Dims parts;
  const std::vector<std::string> groups = absl::StrSplit(std::string(from), ',');
  for (int axis = 0; const std::string& group : groups) {
    Dim unit = 1;
    for (const char letter : group) unit = unit * (is_in_block(letter) ? block : 1);
    const Dim extent = ops::dim_of(x, axis);
    const Dim rest = extent / unit;
    call.require(rest * unit == extent, "axis ", axis, " has extent ", extent,
                 ", which is not a multiple of ", unit);
    for (const char letter : group) parts.push_back(is_in_block(letter) ? block : rest);
    letters += group;
    ++axis;
  }
  call.require_valid(parts);
  ops::Extents order;
  Dims result = {1};
  for (const char letter : to) {
    if (letter == ',') {
      result.emplace_back(1);
      continue;
    }
    order.push_back(static_cast<int64_t>(letters.find(letter)));
    result.back() = result.back() * parts[order.back()];
  }
  return ops::reshaped(ops::permuted(ops::reshaped(x, parts), order), result);
}

}  // namespace

Tensor depth_to_space(const Tensor& x, detail::Integer block, BlockOrder order, Channels channels) {
  return rearrange("depth_to_space", x, block, deep_form(order, channels), wide_form(channels));
}

Tensor space_to_depth(const Tensor& x, detail::Integer block, BlockOrder order, Channels channels) {
  return rearrange("space_to_depth", x, block, wide_form(channels), deep_form(order, channels));
}

}  // namespace dy2st::nn
