// Cutting strings into pieces, which go on sharing their bytes.
#include <optional>

#include "dy2st/ops.h"
#include "dy2st/strings.h"
#include "frontend/ragged/partition.h"
#include "frontend/strings/parts.h"
#include "frontend/strings/separators.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace ops {
namespace {

/// The pieces of all the strings, and the splits that give each string its own.
struct Pieces {
  Tensor begins;
  Tensor ends;
  Tensor rows;
};

Pieces single_bytes(const Packed& strings) {
  const Tensor begins = iota(dim_of(strings.bytes, 0));
  return {begins, begins + 1, strings.splits};
}

Pieces words(const Packed& strings) {
  const Tensor& bytes = strings.bytes;
  const Tensor is_word = (bytes != int{' '}) & ((bytes < int{'\t'}) | (bytes > int{'\r'}));
  // For each gap between bytes, whether a word is on its left, and on its right.
  const Tensor none = zeros({1}, bool_);
  const Tensor left = concat({none, is_word});
  const Tensor right = concat({is_word, none});
  Tensor is_inside = primitive(Op::kAnd, {left, right});
  primitive_in_place(is_inside, Op::kPut, {is_inside, strings.splits, constant(false, bool_)}, {0});
  const auto edges = [&](const Tensor& side) {
    return primitive(Op::kNonzero, {primitive(Op::kXor, {side, is_inside})});
  };
  const Tensor begins = edges(right);
  return {begins, edges(left), count_below(begins, strings.splits)};
}

Pieces between(const Packed& strings, std::string_view separator) {
  const Tensor matches = find_separators(strings, separator);
  const Dim count = row_count(strings.splits);
  const Tensor rows = primitive(Op::kAdd, {count_below(matches, strings.splits), iota(count + 1)});
  // The piece that a match ends comes after one for each earlier match and each earlier string.
  const Tensor ended =
      primitive(Op::kAdd, {primitive(Op::kSearchSorted, {limits_of(strings.splits), matches}, {1}),
                           iota(dim_of(matches, 0))});
  const auto merged = [&](const Tensor& places, const Tensor& values, const Tensor& other_places,
                          const Tensor& other_values) {
    Tensor all = broadcast(constant(0), {dim_of(matches, 0) + count});
    primitive_in_place(all, Op::kPut, {all, places, values}, {0});
    primitive_in_place(all, Op::kPut, {all, other_places, other_values}, {0});
    return all;
  };
  return {merged(ended + 1, matches + std::ssize(separator), starts_of(rows),
                 starts_of(strings.splits)),
          merged(ended, matches, limits_of(rows) - 1, limits_of(strings.splits)), rows};
}

RaggedStringTensor cut(const RaggedStringTensor& x, std::optional<std::string_view> separator) {
  const Packed strings = packed(Call("split"), values_in(x));
  const Pieces pieces = !separator           ? words(strings)
                        : separator->empty() ? single_bytes(strings)
                                             : between(strings, *separator);
  const StringTensor values = StringParts::make(
      pieces.begins, primitive(Op::kSubtract, {pieces.ends, pieces.begins}), strings.bytes);
  if (x.ndim() == 0) return values;
  // The axes in front of a ragged one need partitions too.
  std::vector<Tensor> splits = splits_in(deepened(length(x), x.ndim() - 1));
  splits.push_back(pieces.rows);
  return partitioned(splits, values);
}

}  // namespace
}  // namespace ops

RaggedStringTensor split(const RaggedStringTensor& x, const detail::TextView& separator) {
  return ops::cut(x, separator.text());
}
RaggedStringTensor split(const RaggedStringTensor& x) { return ops::cut(x, std::nullopt); }

RaggedStringTensor split(const StringTensor& x, const detail::TextView& separator) {
  return ops::cut(x, separator.text());
}
RaggedStringTensor split(const StringTensor& x) { return ops::cut(x, std::nullopt); }

}  // namespace dy2st
