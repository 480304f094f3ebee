// Joining strings end to end.
#include <optional>
#include <vector>

#include "dy2st/ops.h"
#include "dy2st/strings.h"
#include "frontend/ragged/partition.h"
#include "frontend/strings/parts.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace ops {
namespace {

using Any = detail::StringOperand;

Tensor separator_text(const Call& call, const Any& separator) {
  return text_of(only_string(call, separator.strings(), "the separator"));
}

StringTensor with_dims(const StringTensor& x, const Dims& dims) {
  return rearranged(x, [&](const Tensor& part) { return reshaped(part, dims); });
}

/// One string for each row, of those that the splits `rows` cut `x` into in row-major order.
/// `lengths` are those of the results.
StringTensor joined_rows(const Call& call, const StringTensor& x, const Tensor& rows,
                         const Tensor& separator, const Tensor& lengths) {
  const Tensor splits = splits_of_lengths(call, lengths);
  const Tensor bytes = Sizes({item_count(splits)})
                           .apply(Op::kJoinRuns, {flattened(begins_in(x)), flattened(lengths_in(x)),
                                                  bytes_in(x), rows, separator});
  return StringParts::make(starts_of(splits), lengths, bytes);
}

StringTensor joined_ragged_axis(const Call& call, const StringTensor& x, const Tensor& rows,
                                const Any& separator) {
  const Tensor text = separator_text(call, separator);
  const Tensor own = values_in(sum(wrapped(rows, lengths_in(x)), -1));
  return joined_rows(call, x, rows, text,
                     own + (maximum(lengths_of(rows) - 1, 0) * dim_of(text, 0).operand()));
}

StringTensor joined_last_axis(const Call& call, const StringTensor& x, const Any& separator) {
  Dims dims = dims_of(begins_in(x));
  const Dim width = dims.back();
  dims.pop_back();
  const Tensor text = separator_text(call, separator);
  const Dim gaps = call.product(larger(width - 1, 0), dim_of(text, 0));
  return with_dims(joined_rows(call, x, uniform_splits(count_of(dims), width), text,
                               flattened(sum(lengths_in(x), -1)) + gaps.operand()),
                   dims);
}

Dims common_dims(const Call& call, std::span<const StringTensor> parts) {
  Dims dims;
  for (const StringTensor& part : parts) dims = call.common_dims(dims, dims_of(begins_in(part)));
  return dims;
}

StringTensor lined_up(const Call& call, std::span<const StringTensor> parts, const Dims& dims) {
  return combined(pooled(call, parts), [&](std::vector<Tensor>& each) {
    for (Tensor& part : each) part = broadcast(part, dims);
    return stack(each, -1);
  });
}

StringTensor joined_parts(const Call& call, std::span<const StringTensor> parts,
                          const Any& separator) {
  const Dims dims = common_dims(call, parts);
  if (parts.empty() || !count_of(dims).is(1)) {
    return joined_last_axis(call, lined_up(call, parts, dims), separator);
  }
  // A lone string can grow in place.
  std::optional<Tensor> between;
  if (!separator.is_empty_text()) between = separator_text(call, separator);
  std::vector<Tensor> texts;
  for (const StringTensor& part : parts) {
    if (!texts.empty() && between) texts.push_back(*between);
    texts.push_back(text_of(dims.empty() ? part : with_dims(part, {})));
  }
  const StringTensor whole = StringParts::of_bytes(concat(texts));
  return dims.empty() ? whole : with_dims(whole, dims);
}

}  // namespace
}  // namespace ops

using ops::Any;
using ops::Call;

StringTensor detail::line_up_strings(std::span<const StringTensor> parts) {
  const Call call("join");
  return ops::lined_up(call, parts, ops::common_dims(call, parts));
}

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
  return ops::partitioned(
      splits.first(splits.size() - 1),
      ops::joined_ragged_axis(Call("join"), x.values_, splits.back(), separator));
}

}  // namespace dy2st
