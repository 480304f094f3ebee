// Joining strings end to end.
#include <algorithm>

#include "dy2st/ops.h"
#include "dy2st/strings.h"
#include "frontend/ragged/partition.h"
#include "frontend/strings/parts.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace ops {
namespace {

using Any = detail::StringOperand;

StringTensor separator_of(const Call& call, const Any& separator) {
  return only_string(call, separator.strings(), "the separator");
}

/// The strings of `x`, which has rank 1, each after a separator that is empty where a row starts.
StringTensor interleaved(const Call& call, const StringTensor& x, const Tensor& rows,
                         const StringTensor& separator) {
  const Dim count = dim_of(begins_in(x), 0);
  std::vector<StringTensor> parts = pooled(call, separator, x);
  Tensor gaps = broadcast(lengths_in(separator), {count + 1});
  primitive_in_place(gaps, Op::kPut, {gaps, rows, constant(0)}, {0});
  parts[0] = StringParts::make(broadcast(begins_in(parts[0]), {count}), part_of(gaps, 0, count),
                               bytes_in(parts[0]));
  return combined(parts, [](const std::vector<Tensor>& pair) { return flattened(stack(pair, 1)); });
}

/// One string for each row, of those that the splits `rows` cut `x` into in row-major order.
StringTensor joined_rows(const Call& call, const StringTensor& x, const Tensor& rows,
                         const Any& separator) {
  const bool is_plain = separator.is_empty_text();
  const Packed pieces = packed(call, is_plain ? x
                                              : interleaved(call, rearranged(x, flattened), rows,
                                                            separator_of(call, separator)));
  const Tensor splits = gathered(pieces.splits, is_plain ? rows : rows * 2);
  return StringParts::make(starts_of(splits), lengths_of(splits), pieces.bytes);
}

StringTensor joined_last_axis(const Call& call, const StringTensor& x, const Any& separator) {
  Dims dims = dims_of(begins_in(x));
  const Dim width = dims.back();
  dims.pop_back();
  return rearranged(joined_rows(call, x, uniform_splits(count_of(dims), width), separator),
                    [&](const Tensor& part) { return reshaped(part, dims); });
}

StringTensor joined_parts(const Call& call, std::span<const StringTensor> parts,
                          const Any& separator) {
  Dims dims;
  for (const StringTensor& part : parts) dims = call.common_dims(dims, dims_of(begins_in(part)));
  if (dims.empty() && !parts.empty()) {
    std::vector<Tensor> texts;
    for (const StringTensor& part : parts) {
      if (!texts.empty() && !separator.is_empty_text()) {
        texts.push_back(text_of(separator_of(call, separator)));
      }
      texts.push_back(text_of(part));
    }
    return StringParts::of_bytes(concat(texts));
  }
  const StringTensor stacked = combined(pooled(call, parts), [&](std::vector<Tensor>& each) {
    for (Tensor& part : each) part = broadcast(part, dims);
    return stack(each, -1);
  });
  return joined_last_axis(call, stacked, separator);
}

}  // namespace
}  // namespace ops

using ops::Any;
using ops::Call;

StringTensor join(std::span<const StringTensor> parts, const Any& separator) {
  return ops::joined_parts(Call("join"), parts, separator);
}

StringTensor join(std::initializer_list<StringTensor> parts, const Any& separator) {
  return join(std::span(parts), separator);
}

StringTensor operator+(const Any& a, const Any& b) {
  return ops::joined_parts(Call("operator+"), {{a.strings(), b.strings()}}, "");
}

StringTensor& operator+=(StringTensor& x, const Any& y) {
  const StringTensor tail = y.strings();
  Call("operator+=").require_broadcast(ops::dims_of(length(tail)), ops::dims_of(length(x)));
  return x = x + tail;
}

StringTensor join(const StringTensor& x, const Any& separator, const detail::Integer& axis) {
  const Call call("join");
  return ops::joined_last_axis(call, moveaxis(x, call.axis(axis, x.ndim()), -1), separator);
}

StringTensor join(const StringTensor& x, const Any& separator) { return join(x, separator, -1); }

RaggedStringTensor join(const RaggedStringTensor& x, const Any& separator) {
  const std::span<const Tensor> splits = x.splits_;
  if (splits.empty() || x.values_.ndim() > 1) {
    return ops::partitioned(splits, join(x.values_, separator));
  }
  return ops::partitioned(splits.first(splits.size() - 1),
                          ops::joined_rows(Call("join"), x.values_, splits.back(), separator));
}

}  // namespace dy2st
