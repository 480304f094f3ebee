// A string tensor's parts, and moving its bytes. All of it stays in a graph.
#pragma once

#include <span>
#include <vector>

#include "dy2st/strings.h"
#include "frontend/ragged/levels.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {

using detail::StringParts;

inline const Tensor& begins_in(const StringTensor& x) { return StringParts::begins(x); }
inline const Tensor& lengths_in(const StringTensor& x) { return StringParts::lengths(x); }
inline const Tensor& bytes_in(const StringTensor& x) { return StringParts::bytes(x); }
inline const StringTensor& values_in(const RaggedStringTensor& x) { return StringParts::values(x); }
inline const std::vector<Tensor>& splits_in(const RaggedStringTensor& x) {
  return StringParts::splits(x);
}

/// What `function`, which only moves elements, does to a tensor. No byte is touched.
template <class Function>
StringTensor rearranged(const StringTensor& x, const Function& function) {
  return StringParts::make(function(begins_in(x)), function(lengths_in(x)), bytes_in(x));
}

/// `values` inside partitions, outermost first.
RaggedStringTensor partitioned(std::span<const Tensor> splits, const StringTensor& values);

/// For each of `limits`, how many of `sorted` are less.
inline Tensor count_below(const Tensor& sorted, const Tensor& limits) {
  return primitive(Op::kSearchSorted, {sorted, limits}, {0});
}

/// Strings end to end. String `i`, in row-major order, is from `splits[i]` up to `splits[i + 1]`.
struct Packed {
  Tensor bytes;
  Tensor splits;
};
Packed packed(const Call& call, const StringTensor& x);
/// The bytes of a string of rank 0.
Tensor text_of(const StringTensor& x);
/// For the result of indexing. A graph copies what it carries round a loop or puts in a list, so
/// there a string of rank 0 keeps only its own bytes.
StringTensor detached(const StringTensor& x);

/// The same strings over one vector of bytes. It leaves out most of the bytes that they do not use,
/// so that a loop's state stays in proportion to its strings. The first part's bytes grow in place,
/// and what a loop adds to them takes amortised linear time if it keeps the allowance.
std::vector<StringTensor> pooled(const Call& call, std::span<const StringTensor> parts);
inline std::vector<StringTensor> pooled(const Call& call, const StringTensor& a,
                                        const StringTensor& b) {
  return pooled(call, {{a, b}});
}

/// What `function`, which only moves the elements of a list of tensors, does to pooled parts.
template <class Function>
StringTensor combined(std::span<const StringTensor> parts, const Function& function) {
  const auto of_each = [&](const Tensor& (*part_in)(const StringTensor&)) {
    std::vector<Tensor> tensors;
    tensors.reserve(parts.size());
    for (const StringTensor& part : parts) tensors.push_back(part_in(part));
    return function(tensors);
  };
  return StringParts::make(of_each(begins_in), of_each(lengths_in), bytes_in(parts.front()));
}

/// With rank 0. Fails unless `x`, which users know as `what`, has exactly one string.
StringTensor only_string(const Call& call, const StringTensor& x, const char* what);

}  // namespace dy2st::ops
