#include "frontend/strings/separators.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "dy2st/ops.h"
#include "frontend/ragged/partition.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {
namespace {

Tensor kept(const Tensor& x, const Tensor& mask) {
  return gathered(x, primitive(Op::kNonzero, {mask}));
}

/// Every place where the separator is inside one string.
Tensor all_matches(const Packed& strings, std::string_view separator) {
  const int64_t width = std::ssize(separator);
  const Dim total = dim_of(strings.bytes, 0);
  const Dim places = larger(total - (width - 1), 0);
  const auto has_byte = [&](int64_t i) {
    return part_of(strings.bytes, smaller(i, total), places) == static_cast<uint8_t>(separator[i]);
  };
  Tensor is_match = has_byte(0);
  for (int64_t i = 1; i < width; ++i) is_match = primitive(Op::kAnd, {is_match, has_byte(i)});
  Tensor matches = primitive(Op::kNonzero, {is_match});
  if (width == 1) return matches;
  const Tensor limits =
      gathered(strings.splits, primitive(Op::kSearchSorted, {strings.splits, matches}, {1}));
  return kept(matches, primitive(Op::kLessEqual, {matches + width, limits}));
}

/// For each match, whether it is clear of the one before. A scan takes all of those.
Tensor starts_chain(const Tensor& matches, int64_t width) {
  const Tensor earlier = starts_of(concat({full({1}, -width, int64), matches}));
  return primitive(Op::kSubtract, {matches, earlier}) >= width;
}

/// For a chain whose matches are evenly spaced, of which a scan takes every `stride`th.
Tensor taken_by_counting(const Tensor& is_first, int64_t stride) {
  const Dim count = dim_of(is_first, 0);
  const Tensor firsts = primitive(Op::kNonzero, {is_first});
  const Tensor chain = primitive(Op::kCumulativeSum, {cast(is_first, int64)}, {0}) - 1;
  return primitive(Op::kSubtract, {iota(count), gathered(firsts, chain)}) % stride == 0;
}

/// For any chain. Each round follows the scan twice as far as the one before.
Tensor taken_by_doubling(const Tensor& is_first, const Tensor& matches, int64_t width) {
  constexpr int kMostRounds = 40;  // More matches than any memory holds.
  const Dim count = dim_of(matches, 0);
  const int rounds = count.known()
                         ? static_cast<int>(std::bit_width(static_cast<uint64_t>(count.value())))
                         : kMostRounds;
  // An entry after the last match stands for the end.
  Tensor next = concat({count_below(matches, matches + width), reshaped(constant(count), {1})});
  Tensor is_taken = concat({is_first, ones({1}, bool_)});
  for (int round = 0; round < rounds; ++round) {
    is_taken = primitive(Op::kScatter, {is_taken, next, is_taken},
                         {0, static_cast<int64_t>(Op::kMaximum)});
    next = primitive(Op::kTakeAlong, {next, next}, {0});
  }
  return part_of(is_taken, 0, count);
}

}  // namespace

Tensor find_separators(const Packed& strings, std::string_view separator) {
  const int64_t width = std::ssize(separator);
  Tensor matches = all_matches(strings, separator);
  // How far apart two matches that overlap can be: 1 for "::", and 3 or 4 for "aabaa".
  std::vector<int64_t> periods;
  for (int64_t shift = 1; shift < width; ++shift) {
    if (separator.starts_with(separator.substr(shift))) periods.push_back(shift);
  }
  if (periods.empty()) return matches;
  const int64_t shortest = periods.front();
  const Tensor is_first = starts_chain(matches, width);
  return kept(matches, std::ranges::all_of(periods, [&](int64_t p) { return p % shortest == 0; })
                           ? taken_by_counting(is_first, (width + shortest - 1) / shortest)
                           : taken_by_doubling(is_first, matches, width));
}

}  // namespace dy2st::ops
