// The kernels that only give a new layout to their operand, and kUpdate, which writes through one.
#include <cstddef>
#include <cstdint>
#include <utility>

#include "runtime/array.h"
#include "runtime/kernels/copy.h"
#include "runtime/kernels/kernels.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {
namespace {

/// The part of an array that a slice's attributes select.
struct Window {
  Window(const Array& array, const Attributes& attributes)
      : type(array.type()), strides(array.strides()) {
    for (size_t axis = 0; axis < strides.size(); ++axis) {
      const int64_t length = attributes[(3 * axis) + 2];
      type.extents[axis] = length;
      // The type rule bounds a start or a step only where it is used.
      if (length > 0) offset += attributes[3 * axis] * strides[axis];
      if (length > 1) strides[axis] *= attributes[(3 * axis) + 1];
    }
  }

  Type type;
  Extents strides;
  int64_t offset = 0;
};

/// While a view lives, each write to its source copies all of that. So in `row = x[i]` followed by
/// `x.at(i + 1) = f(row)`, it is far cheaper to copy the row.
bool is_worth_copying(const Type& slice, const Array& source) {
  constexpr int64_t kMostBytes = 16 << 10;
  constexpr int64_t kLeastRatio = 16;
  const int64_t bytes = slice.numel() * element_size(source);
  return std::cmp_less_equal(bytes, Array::kTinyBytes) ||
         (bytes <= kMostBytes && slice.numel() * kLeastRatio <= source.numel());
}

/// Whether `x` can have `extents` where it lies, in which case `strides` is filled in. That is so
/// if it steps evenly through any axes that have to be merged.
bool find_strides(const Array& x, const Extents& extents, Extents& strides) {
  if (x.numel() == 0) return false;
  size_t next = x.strides().size();
  // The entries of the old axes from `next` on that no new axis covers yet.
  int64_t spare = 1;
  int64_t stride = 0;
  for (size_t axis = extents.size(); axis-- > 0;) {
    if (extents[axis] == 1) continue;
    while (spare % extents[axis] != 0) {
      const int64_t extent = x.type().extents[--next];
      if (extent == 1) continue;
      if (spare == 1) stride = x.strides()[next];
      if (x.strides()[next] != stride * spare) return false;
      spare *= extent;
    }
    strides[axis] = stride;
    stride *= extents[axis];
    spare /= extents[axis];
  }
  return true;
}

Extents permuted_strides(const Array& x, const Attributes& axes) {
  Extents strides;
  for (const int64_t axis : axes) strides.push_back(x.strides()[axis]);
  return strides;
}

}  // namespace

ArrayPtr broadcast(Op /*op*/, Operands operands, const Attributes& /*attributes*/, Type result) {
  // Copying first keeps a borrowed operand from being copied at its stretched size.
  const ArrayPtr& operand = *operands[0];
  const ArrayPtr x = operand->is_borrowed() ? copy(*operand) : operand;
  Extents strides(result.extents.size(), 0);
  const size_t added = strides.size() - x->strides().size();
  for (size_t axis = added; axis < strides.size(); ++axis) {
    if (x->type().extents[axis - added] != 1) strides[axis] = x->strides()[axis - added];
  }
  return Array::view(x, std::move(result.extents), std::move(strides), 0);
}

ArrayPtr reshape(Op /*op*/, Operands operands, const Attributes& /*attributes*/, Type result) {
  const ArrayPtr& x = *operands[0];
  Extents strides = row_major_strides(result.extents);
  if (x->is_contiguous() || find_strides(*x, result.extents, strides)) {
    return Array::view(x, std::move(result.extents), std::move(strides), 0);
  }
  return Array::view(copy(*x), result.extents, row_major_strides(result.extents), 0);
}

ArrayPtr permute(Op /*op*/, Operands operands, const Attributes& attributes, Type result) {
  const ArrayPtr& x = *operands[0];
  return Array::view(x, std::move(result.extents), permuted_strides(*x, attributes), 0);
}

void transpose(const Array& result, Operands operands, const Attributes& attributes) {
  const Array& x = **operands[0];
  copy_strided(result.type(), result.data(), result.strides(), x.data(),
               permuted_strides(x, attributes));
}

ArrayPtr slice(Op /*op*/, Operands operands, const Attributes& attributes, Type result) {
  const ArrayPtr& x = *operands[0];
  Window window(*x, attributes);
  if (!is_worth_copying(result, *x)) {
    return Array::view(x, std::move(result.extents), std::move(window.strides), window.offset);
  }
  ArrayPtr out = Array::allocate(std::move(result));
  if (out->numel() != 0) {
    copy_strided(out->type(), out->data(), out->strides(), address(*x, window.offset),
                 window.strides);
  }
  return out;
}

void update_into(Array& target, Operands operands, const Attributes& attributes) {
  const Window window(target, attributes);
  const Array& value = **operands[1];
  if (window.type.numel() == 0) return;
  copy_strided(window.type, address(target, window.offset), window.strides, value.data(),
               value.strides());
}

ArrayPtr update(Op /*op*/, Operands operands, const Attributes& attributes, Type result) {
  ArrayPtr out = Array::allocate(std::move(result));
  copy_into(*out, **operands[0]);
  update_into(*out, operands, attributes);
  return out;
}

}  // namespace dy2st::runtime::kernels
