#include "frontend/strings/parts.h"

#include <utility>

#include "dy2st/ops.h"
#include "frontend/ragged/partition.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {

StringTensor detail::StringParts::make(Tensor begins, Tensor lengths, Tensor bytes) {
  return make(std::move(begins), std::move(lengths), std::move(bytes), ops::constant(0));
}

StringTensor detail::StringParts::make(Tensor begins, Tensor lengths, Tensor bytes,
                                       Tensor allowance) {
  StringTensor made;
  made.begins_ = std::move(begins);
  made.lengths_ = std::move(lengths);
  made.bytes_ = std::move(bytes);
  made.allowance_ = std::move(allowance);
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
  return wanted.is(true) ? x : part_of(x, 0, pick(wanted, dim_of(x, 0), 0));
}

/// Overwrites the first entries of `x`, in place.
void replace_front(Tensor& x, const Tensor& front) {
  Sizes window;
  for (const Dim& extent : dims_of(front)) {
    for (const Dim& attribute : {Dim(0), Dim(1), extent}) window.add(attribute);
  }
  window.apply_in_place(x, Op::kUpdate, {x, front});
}

struct Added {
  Tensor begins;  // In what was added.
  Dim allowance;
};

/// Adds bytes that hold the strings to `pool`: all of them, unless the allowance has run out and
/// less than half are used. A new allowance is in proportion to what counting and packing cost.
Added add_bytes(const Call& call, const StringTensor& x, std::vector<Tensor>& pool) {
  if (x.ndim() == 0) {
    pool.push_back(text_of(x));
    return {constant(0), 0};
  }
  const Dim allowance(StringParts::allowance(x));
  const Fact counts = allowance <= 0;
  const Dim used =
      counts.is(false) ? Dim(0) : Dim(reduce_all(Op::kSum, all_or_none(counts, lengths_in(x))));
  const Fact packs = counts & (dim_of(bytes_in(x), 0) > used * 2);
  Added added{begins_in(x), pick(counts, (used / 2) + count_of(begins_in(x)), allowance)};
  pool.push_back(all_or_none(!packs, bytes_in(x)));
  if (packs.is(false)) return added;
  const StringTensor moving =
      rearranged(x, [&](const Tensor& part) { return all_or_none(packs, part); });
  const Packed moved = packed(call, moving);
  pool.push_back(moved.bytes);
  replace_front(added.begins, reshaped(starts_of(moved.splits), dims_of(begins_in(moving))));
  return added;
}

}  // namespace

RaggedStringTensor partitioned(std::span<const Tensor> splits, const StringTensor& values) {
  RaggedStringTensor result = values;
  StringParts::splits(result).assign(splits.begin(), splits.end());
  return result;
}

Packed packed(const Call& call, const StringTensor& x) {
  const Tensor lengths = flattened(lengths_in(x));
  const Tensor splits = splits_of_lengths(call, lengths);
  return {Sizes({item_count(splits)})
              .apply(Op::kJoinRuns, {flattened(begins_in(x)), lengths, bytes_in(x)}),
          splits};
}

Tensor text_of(const StringTensor& x) {
  return part_of(bytes_in(x), Dim(begins_in(x)), Dim(lengths_in(x)));
}

StringTensor detached(const StringTensor& x) {
  if (!detail::recording || x.ndim() > 0) return x;
  return StringParts::make(constant(0), lengths_in(x), text_of(x));
}

std::vector<StringTensor> pooled(const Call& call, std::span<const StringTensor> parts) {
  call.require(!parts.empty(), "there must be at least one tensor");
  std::vector<Tensor> begins;
  std::vector<Tensor> bytes;
  Dim before = 0;
  Dim most = 0;  // The size at which the first part's allowance runs out.
  for (const StringTensor& part : parts) {
    const size_t counted = bytes.size();
    const Added own = add_bytes(call, part, bytes);
    begins.push_back(before.is(0) ? own.begins : own.begins + before.operand());
    for (const Tensor& added : std::span(bytes).subspan(counted))
      before = before + dim_of(added, 0);
    if (counted == 0) most = before + own.allowance;
  }
  const Tensor pool = concat(bytes);
  const Tensor allowance = constant(most - before);
  std::vector<StringTensor> result;
  result.reserve(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    result.push_back(StringParts::make(begins[i], lengths_in(parts[i]), pool, allowance));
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
