// Reading and writing through indices.
#include <initializer_list>
#include <span>

#include "dy2st/index.h"
#include "dy2st/ops.h"
#include "frontend/tensor/binary.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"
#include "frontend/tensor/subscript.h"

namespace dy2st {
namespace {

using detail::Selection;
using ops::Call;
using ops::Op;
using ops::Subscript;

Tensor read(const Tensor& x, std::span<const Index> indices) {
  const Call call("operator[]", x);
  return Subscript(call, ops::dims_of(x), indices).read(x);
}

bool is_single(const Operand& value) {
  return value.tensor() == nullptr || ops::type_of(*value.tensor()).numel() == 1;
}

void assign(Tensor& x, std::span<const Index> indices, const Operand& value) {
  const Call call("at", x, value);
  const Subscript subscript(call, ops::dims_of(x), indices);
  // A handle of its own, so that `x` is not written in place while it is also the value.
  const Tensor converted = value.tensor() == nullptr
                               ? ops::from_number(call, value.scalar(), x.dtype())
                               : ops::cast(*value.tensor(), x.dtype());
  if (subscript.has_lone_mask() && is_single(value)) {
    subscript.write_masked(x, ops::reshaped(converted, {}));
  } else {
    subscript.write(x, converted);
  }
}

/// As in NumPy, an element that is selected twice is still changed once.
void modify(Tensor& x, std::span<const Index> indices, Op op, const Operand& value) {
  const Call call("at", x, value);
  const Subscript subscript(call, ops::dims_of(x), indices);
  const bool masked = subscript.has_lone_mask() && is_single(value);
  Tensor part = masked ? subscript.window(x) : subscript.read(x);
  if (const Tensor* tensor = value.tensor()) {
    ops::compound(call, op, part, ops::without_leading_ones(call, *tensor, ops::dims_of(part)));
  } else {
    ops::compound(call, op, part, value);
  }
  if (masked) {
    subscript.write_masked(x, part);
  } else {
    subscript.write(x, part);
  }
}

}  // namespace

Slice::Bound::Bound(const Tensor& position) {
  const Call call("Slice", position);
  if (!runtime::is_integer(position.dtype())) call.fail("a bound must be an integer");
  position_.emplace(ops::number_of(call, position));
}

Tensor Tensor::operator[](const Index& index) const { return read(*this, {&index, 1}); }
Tensor Tensor::operator[](std::initializer_list<Index> indices) const {
  return read(*this, indices);
}

Selection Tensor::at(std::initializer_list<Index> indices) & { return {*this, indices}; }
Selection Tensor::at(const Index& i) & { return at({i}); }
Selection Tensor::at(const Index& i, const Index& j) & { return at({i, j}); }
Selection Tensor::at(const Index& i, const Index& j, const Index& k) & { return at({i, j, k}); }
Selection Tensor::at(const Index& i, const Index& j, const Index& k, const Index& l) & {
  return at({i, j, k, l});
}
Selection Tensor::at(const Index& i, const Index& j, const Index& k, const Index& l,
                     const Index& m) & {
  return at({i, j, k, l, m});
}
Selection Tensor::at(const Index& i, const Index& j, const Index& k, const Index& l, const Index& m,
                     const Index& n) & {
  return at({i, j, k, l, m, n});
}

void Selection::operator=(const Operand& value) && { assign(*target_, indices_, value); }
void Selection::operator+=(const Operand& value) && { modify(*target_, indices_, Op::kAdd, value); }
void Selection::operator-=(const Operand& value) && {
  modify(*target_, indices_, Op::kSubtract, value);
}
void Selection::operator*=(const Operand& value) && {
  modify(*target_, indices_, Op::kMultiply, value);
}
void Selection::operator/=(const Operand& value) && {
  modify(*target_, indices_, Op::kDivide, value);
}
void Selection::operator%=(const Operand& value) && {
  modify(*target_, indices_, Op::kFloorMod, value);
}
void Selection::operator&=(const Operand& value) && { modify(*target_, indices_, Op::kAnd, value); }
void Selection::operator|=(const Operand& value) && { modify(*target_, indices_, Op::kOr, value); }
void Selection::operator^=(const Operand& value) && { modify(*target_, indices_, Op::kXor, value); }

Tensor take(const Tensor& x, const Tensor& indices, detail::Integer axis) {
  const Call call("take", x, indices);
  const int position = call.axis(axis, x.ndim());
  ops::Dims result = ops::dims_of(x);
  const ops::Dim extent = result[position];
  const ops::Dims taken = ops::dims_of(indices);
  result.insert(result.erase(result.begin() + position), taken.begin(), taken.end());
  call.require_valid(result);
  const Tensor positions = ops::checked_positions(call, indices, position, extent);
  return ops::primitive(Op::kTake, {x, positions}, {position});
}

}  // namespace dy2st
