#include "frontend/strings/parts.h"

#include <utility>

#include "dy2st/ops.h"
#include "frontend/ragged/partition.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {

StringTensor detail::StringParts::make(Tensor begins, Tensor lengths, Tensor bytes) {
  StringTensor made;
  made.begins_ = std::move(begins);
  made.lengths_ = std::move(lengths);
  made.bytes_ = std::move(bytes);
  return made;
}

StringTensor detail::StringParts::of_bytes(const Tensor& bytes) {
  return make(ops::constant(0), ops::constant(ops::dim_of(bytes, 0)), bytes);
}

namespace ops {
namespace {

// A library function cannot branch on what only the graph knows. So where there are two ways to a
// result, both are taken, and the one that is not wanted is given nothing to do.

Tensor all_or_none(const Fact& wanted, const Tensor& x) {
  return part_of(x, 0, pick(wanted, dim_of(x, 0), 0));
}

Tensor gathered_bytes(const Tensor& bytes, const Tensor& begins, const Tensor& splits) {
  // Positions go up by one, but for a jump where each run starts.
  const Dim total = item_count(splits);
  const Tensor starts = starts_of(splits);
  const Tensor offsets = primitive(Op::kSubtract, {begins, starts});
  const Tensor earlier = primitive(Op::kConcat, {ones({1}, int64), offsets}, {0});
  const Tensor jumps = primitive(Op::kSubtract, {offsets, starts_of(earlier)});
  const Tensor steps = primitive(Op::kScatter, {broadcast(constant(1), {total + 1}), starts, jumps},
                                 {0, static_cast<int64_t>(Op::kAdd)});
  return gathered(bytes, part_of(primitive(Op::kCumulativeSum, {steps}, {0}), 0, total));
}

/// Adds bytes that hold the strings to `pool`, and gives where the strings begin in what it added.
Tensor add_bytes(const Call& call, const StringTensor& x, std::vector<Tensor>& pool) {
  if (x.ndim() == 0) {
    pool.push_back(text_of(x));
    return constant(0);
  }
  const Fact is_lean = dim_of(bytes_in(x), 0) <= Dim(reduce_all(Op::kSum, lengths_in(x))) * 2;
  pool.push_back(is_lean.is(true) ? bytes_in(x) : all_or_none(is_lean, bytes_in(x)));
  if (is_lean.is(true)) return begins_in(x);
  const Tensor begins = flattened(begins_in(x));
  const Tensor splits = splits_of_lengths(call, all_or_none(!is_lean, flattened(lengths_in(x))));
  pool.push_back(gathered_bytes(bytes_in(x), all_or_none(!is_lean, begins), splits));
  return reshaped(concat({all_or_none(is_lean, begins), starts_of(splits)}), dims_of(begins_in(x)));
}

}  // namespace

RaggedStringTensor partitioned(std::span<const Tensor> splits, const StringTensor& values) {
  RaggedStringTensor result = values;
  StringParts::splits(result).assign(splits.begin(), splits.end());
  return result;
}

Tensor runs_of(const Tensor& bytes, const Tensor& begins, const Tensor& splits) {
  const Dim count = dim_of(begins, 0);
  const Dim first = entry_or_zero(begins, 0);
  const Dim total = item_count(splits);
  if (count.is(1)) return part_of(bytes, first, total);
  const Fact are_adjacent(
      all(primitive(Op::kSubtract, {begins, starts_of(splits)}) == first.operand()));
  if (are_adjacent.is(true)) return part_of(bytes, first, total);
  if (are_adjacent.is(false)) return gathered_bytes(bytes, begins, splits);
  const Dim apart = pick(are_adjacent, 0, count);
  return concat({part_of(bytes, first, pick(are_adjacent, total, 0)),
                 gathered_bytes(bytes, part_of(begins, 0, apart), part_of(splits, 0, apart + 1))});
}

Packed packed(const Call& call, const StringTensor& x) {
  const Tensor splits = splits_of_lengths(call, flattened(lengths_in(x)));
  return {runs_of(bytes_in(x), flattened(begins_in(x)), splits), splits};
}

Tensor text_of(const StringTensor& x) {
  return part_of(bytes_in(x), Dim(begins_in(x)), Dim(lengths_in(x)));
}

std::vector<StringTensor> pooled(const Call& call, std::span<const StringTensor> parts) {
  call.require(!parts.empty(), "there must be at least one tensor");
  std::vector<Tensor> begins;
  std::vector<Tensor> bytes;
  Dim before = 0;
  for (const StringTensor& part : parts) {
    const size_t counted = bytes.size();
    const Tensor own = add_bytes(call, part, bytes);
    begins.push_back(before.is(0) ? own : own + before.operand());
    for (const Tensor& added : std::span(bytes).subspan(counted))
      before = before + dim_of(added, 0);
  }
  const Tensor pool = concat(bytes);
  std::vector<StringTensor> result;
  result.reserve(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    result.push_back(StringParts::make(begins[i], lengths_in(parts[i]), pool));
  }
  return result;
}

StringTensor only_string(const Call& call, const StringTensor& x, const char* what) {
  call.require(count_of(begins_in(x)) == 1, what, " must be one string, but has shape ",
               dims_of(begins_in(x)));
  return rearranged(x, [](const Tensor& part) { return reshaped(part, {}); });
}

}  // namespace ops
}  // namespace dy2st
