// Ops that move whole strings, which are those of tensors on where the strings are.
#include <utility>
#include <vector>

#include "dy2st/ops.h"
#include "dy2st/strings.h"
#include "frontend/strings/parts.h"
#include "frontend/tensor/subscript.h"

namespace dy2st {
namespace {

using detail::Integer;
using detail::StringOperand;
using detail::StringParts;
using detail::StringSelection;
using ops::Call;
using ops::rearranged;
using ops::Subscript;
using Tensors = std::vector<Tensor>;

ops::Dims dims_of(const StringTensor& x) { return ops::dims_of(ops::begins_in(x)); }

StringTensor read(const Call& call, const StringTensor& x, std::span<const Index> indices) {
  const Subscript subscript(call, dims_of(x), indices);
  return ops::detached(rearranged(x, [&](const Tensor& part) { return subscript.read(part); }));
}

void write(const Call& call, StringTensor& x, std::span<const Index> indices,
           const StringTensor& value) {
  const Subscript subscript(call, dims_of(x), indices);
  std::vector<StringTensor> parts = ops::pooled(call, x, value);
  // Now nothing else holds the tensors that are written.
  x = std::move(parts[0]);
  StringParts::allowance(x) -= ops::reduce_all(ops::Op::kSum, subscript.read(ops::lengths_in(x)));
  subscript.write(StringParts::begins(x), ops::begins_in(parts[1]));
  subscript.write(StringParts::lengths(x), ops::lengths_in(parts[1]));
}

}  // namespace

StringTensor StringTensor::operator[](const Index& index) const {
  return read(Call("operator[]"), *this, {&index, 1});
}
StringTensor StringTensor::operator[](std::initializer_list<Index> indices) const {
  return read(Call("operator[]"), *this, indices);
}

StringSelection StringTensor::at(std::initializer_list<Index> indices) & {
  return {*this, indices};
}
StringSelection StringTensor::at(const Index& i) & { return at({i}); }
StringSelection StringTensor::at(const Index& i, const Index& j) & { return at({i, j}); }
StringSelection StringTensor::at(const Index& i, const Index& j, const Index& k) & {
  return at({i, j, k});
}

void StringSelection::operator=(const StringOperand& value) const&& {
  write(Call("at"), *target_, indices_, value.strings());
}
void StringSelection::operator+=(const StringOperand& value) const&& {
  const Call call("at");
  // What is read may be a view, which has to go before the target can be written in place.
  const StringTensor longer = read(call, *target_, indices_) + value;
  write(call, *target_, indices_, longer);
}

StringTensor reshape(const StringTensor& x, const Shape& shape) {
  return rearranged(x, [&](const Tensor& part) { return reshape(part, shape); });
}
StringTensor transpose(const StringTensor& x) {
  return rearranged(x, [](const Tensor& part) { return transpose(part); });
}
StringTensor permute_dims(const StringTensor& x, const Shape& axes) {
  return rearranged(x, [&](const Tensor& part) { return permute_dims(part, axes); });
}
StringTensor moveaxis(const StringTensor& x, const Axes& source, const Axes& destination) {
  return rearranged(x, [&](const Tensor& part) { return moveaxis(part, source, destination); });
}
StringTensor expand_dims(const StringTensor& x, const Integer& axis) {
  return rearranged(x, [&](const Tensor& part) { return expand_dims(part, axis); });
}
StringTensor squeeze(const StringTensor& x, const Axes& axes) {
  return rearranged(x, [&](const Tensor& part) { return squeeze(part, axes); });
}
StringTensor broadcast_to(const StringTensor& x, const Shape& shape) {
  return rearranged(x, [&](const Tensor& part) { return broadcast_to(part, shape); });
}
StringTensor flip(const StringTensor& x) {
  return rearranged(x, [](const Tensor& part) { return flip(part); });
}
StringTensor flip(const StringTensor& x, const Axes& axes) {
  return rearranged(x, [&](const Tensor& part) { return flip(part, axes); });
}
StringTensor tile(const StringTensor& x, const Shape& repetitions) {
  return rearranged(x, [&](const Tensor& part) { return tile(part, repetitions); });
}
StringTensor take(const StringTensor& x, const Tensor& indices, const Integer& axis) {
  return ops::detached(
      rearranged(x, [&](const Tensor& part) { return take(part, indices, axis); }));
}
StringTensor take(const StringTensor& x, const Tensor& indices) { return take(x, indices, 0); }

StringTensor where(const Tensor& condition, const StringOperand& if_true,
                   const StringOperand& if_false) {
  return ops::combined(ops::pooled(Call("where"), if_true.strings(), if_false.strings()),
                       [&](const Tensors& parts) { return where(condition, parts[0], parts[1]); });
}

StringTensor detail::concat_strings(std::span<const StringTensor> parts, const Integer& axis) {
  const std::vector<StringTensor> pooled = ops::pooled(Call("concat"), parts);
  StringTensor all = ops::combined(pooled, [&](const Tensors& each) { return concat(each, axis); });
  StringParts::allowance(all) = StringParts::allowance(pooled[0]);  // No string is dropped.
  return all;
}

StringTensor detail::stack_strings(std::span<const StringTensor> parts, const Integer& axis) {
  return ops::combined(ops::pooled(Call("stack"), parts),
                       [&](const Tensors& each) { return stack(each, axis); });
}

}  // namespace dy2st
