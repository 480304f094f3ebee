// String tensors from C++ strings and from integers.
#include <numeric>
#include <utility>

#include "dy2st/error.h"
#include "dy2st/ops.h"
#include "dy2st/strings.h"
#include "frontend/strings/parts.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {

using detail::FlatStrings;
using detail::StringParts;
using ops::Call;
using ops::Op;

detail::TextView::TextView(const char* text) {
  if (text == nullptr) throw Error("a null pointer is not a string");
  text_ = text;
}

StringTensor detail::StringOperand::strings() const {
  return strings_ != nullptr ? *strings_ : StringParts::of_bytes(tensor<uint8_t>(text_));
}

void FlatStrings::add(const StringLiteral& item, size_t depth) {
  if (const auto& text = item.text()) return add_string(*text, depth);
  add(item.items(), depth);
}

void FlatStrings::add_string(std::string_view text, size_t depth) {
  nesting_.shallowest_number = std::min(nesting_.shallowest_number, depth);
  bytes_ += text;
  lengths_.push_back(std::ssize(text));
}

RaggedStringTensor FlatStrings::nested(std::string_view name,
                                       const std::optional<Integer>& ragged_rank) {
  const RaggedTensor lengths =
      ops::nested(Call(name), "strings", tensor(lengths_), std::move(nesting_), ragged_rank);
  std::exclusive_scan(lengths_.begin(), lengths_.end(), lengths_.begin(), int64_t{0});
  const Tensor& flat = ops::values_in(lengths);
  return ops::partitioned(ops::splits_in(lengths),
                          StringParts::make(ops::reshaped(tensor(lengths_), ops::dims_of(flat)),
                                            flat, tensor<uint8_t>(bytes_)));
}

StringTensor FlatStrings::dense() && { return nested("strings", 0).flat_values(); }

StringTensor FlatStrings::dense(const Shape& shape) && {
  const Call call("strings");
  const ops::Dims dims = call.valid_dims(shape);
  call.require(ops::count_of(dims) == std::ssize(lengths_), std::ssize(lengths_),
               " strings do not make the shape ", dims);
  return ops::rearranged(std::move(*this).dense(),
                         [&](const Tensor& part) { return ops::reshaped(part, dims); });
}

RaggedStringTensor FlatStrings::ragged() && { return nested("ragged_strings", std::nullopt); }

StringTensor strings(const detail::StringLiteral& values) {
  if (const auto& text = values.text()) return detail::StringOperand(*text).strings();
  return FlatStrings(values).dense();
}

StringTensor strings(const detail::StringLiteral& values, const Shape& shape) {
  return FlatStrings(values).dense(shape);
}

RaggedStringTensor ragged_strings(const detail::StringLiteral& lists) {
  return FlatStrings(lists).ragged();
}

StringTensor to_strings(const Tensor& integers) {
  const Call call("to_strings", integers);
  call.require(runtime::is_integer(integers.dtype()), "the operand must hold integers");
  // Each number is aligned right in a row that has room for any sign and digits.
  constexpr int64_t kWidth = 20;
  const Tensor numbers = ops::flattened(ops::cast(integers, int64));
  const ops::Dim count = ops::dim_of(numbers, 0);
  const ops::Dims rows = {count, kWidth};
  call.require_valid(rows);
  const Tensor places = (kWidth - 1) - ops::iota(kWidth);
  // Read as unsigned, the powers and the magnitudes that wrap are right.
  const Tensor leading = ops::primitive(
      Op::kUnsignedDivide,
      {ops::broadcast(expand_dims(abs(numbers), 1), rows), ops::broadcast(pow(10, places), rows)});
  const Tensor digits = maximum(sum(leading != 0, 1), 1);
  const Tensor text =
      where(places < expand_dims(digits, 1),
            ops::primitive(Op::kUnsignedMod, {leading, ops::constant(10)}) + int{'0'}, int{'-'});
  const Tensor lengths = digits + (numbers < 0);
  const ops::Dims dims = ops::dims_of(integers);
  return StringParts::make(ops::reshaped(((ops::iota(count) + 1) * kWidth) - lengths, dims),
                           ops::reshaped(lengths, dims), ops::flattened(ops::cast(text, uint8)));
}

}  // namespace dy2st
