// The kernels that make indices, or move elements by them.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <utility>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/copy.h"
#include "runtime/kernels/count.h"
#include "runtime/kernels/kernels.h"
#include "runtime/kernels/loop_nest.h"
#include "runtime/op.h"
#include "runtime/threads.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {
namespace {

/// The number of elements in one entry along `axis`.
int64_t entry_size(const Type& type, int64_t axis) {
  return std::accumulate(type.extents.begin() + axis + 1, type.extents.end(), int64_t{1},
                         std::multiplies());
}

/// Whether each entry along `axis` is row-major, however the entries themselves lie.
bool has_contiguous_entries(const Array& x, int64_t axis) {
  const Extents expected = row_major_strides(x.type().extents);
  return std::equal(expected.begin() + axis + 1, expected.end(), x.strides().begin() + axis + 1);
}

/// Copies entry `from_index(i)` to entry `to_index(i)`, for each i below `count` in turn.
template <class ToIndex, class FromIndex>
void move_entries(DType dtype, int64_t entry, int64_t count, std::byte* to, ToIndex to_index,
                  const std::byte* from, FromIndex from_index) {
  visit_width(dtype, [&](auto word) {
    constexpr int64_t kSize = sizeof word;
    const auto move = [=](size_t bytes) {
      for (int64_t i = 0; i < count; ++i) {
        std::memcpy(to + (to_index(i) * kSize), from + (from_index(i) * kSize), bytes);
      }
    };
    if (entry == 1) {
      move(kSize);  // A constant size, so that the copy is one instruction.
    } else {
      move(static_cast<size_t>(entry * kSize));
    }
  });
}

}  // namespace

ArrayPtr iota(Op /*op*/, Operands /*operands*/, const Attributes& /*attributes*/, Type result) {
  ArrayPtr out = Array::allocate(std::move(result));
  auto* values = elements<int64_t>(*out);
  parallel_for(out->numel(), out->numel(), [values](int64_t begin, int64_t end) {
#pragma omp simd
    for (int64_t i = begin; i < end; ++i) values[i] = i;
  });
  return out;
}

ArrayPtr extent(Op /*op*/, Operands operands, const Attributes& attributes, Type result) {
  ArrayPtr out = Array::allocate(std::move(result));
  *elements<int64_t>(*out) = (*operands[0])->type().extents[attributes[0]];
  return out;
}

ArrayPtr take(Op /*op*/, Operands operands, const Attributes& attributes, Type result) {
  ArrayPtr out = Array::allocate(std::move(result));
  if (out->numel() == 0) return out;
  const int64_t axis = attributes[0];
  const ArrayPtr indices = contiguous(*operands[1]);
  const Array& x = **operands[0];
  const int64_t entry = entry_size(x.type(), axis);
  const int64_t step = x.strides()[axis];

  // Walk x with the indices in place of the axis, whose stride they bring themselves.
  Extents extents = x.type().extents;
  Extents x_strides = x.strides();
  Extents index_strides(extents.size(), 0);
  extents[axis] = indices->numel();
  x_strides[axis] = 0;
  index_strides[axis] = 1;
  const Extents out_strides = row_major_strides(extents);
  const bool whole_entries = has_contiguous_entries(x, axis);
  if (whole_entries) extents.resize(axis + 1);
  const LoopNest<3> nest(extents, {&out_strides, &x_strides, &index_strides});

  const int64_t out_step = nest.row().strides[0];
  const int64_t x_step = nest.row().strides[1];
  const int64_t index_step = nest.row().strides[2];
  parallel_for(nest.size(), out->numel(), [&](int64_t begin, int64_t end) {
    nest.for_each_run(begin, end, [&](const auto& at, int64_t count) {
      const int64_t* index = elements<int64_t>(*indices) + at[2];
      move_entries(
          x.type().dtype, whole_entries ? entry : 1, count, address(*out, at[0]),
          [=](int64_t i) { return i * out_step; }, address(x, at[1]),
          [=](int64_t i) { return (i * x_step) + (index[i * index_step] * step); });
    });
  });
  return out;
}

void put_into(Array& target, Operands operands, const Attributes& attributes) {
  const int64_t axis = attributes[0];
  const ArrayPtr indices = contiguous(*operands[1]);
  if (target.numel() == 0 || indices->numel() == 0) return;
  const DType dtype = target.type().dtype;
  const int64_t entry = entry_size(target.type(), axis);
  const int64_t span = entry * target.type().extents[axis];
  const int64_t count = indices->numel();

  // A value of rank 0 becomes one entry, which every index reads.
  ArrayPtr values = contiguous(*operands[2]);
  const int64_t value_step = values->type().rank() == 0 ? 0 : entry;
  if (value_step == 0 && entry > 1) values = copy(*Array::view(copy(*values), {entry}, {0}, 0));

  const int64_t* index = elements<int64_t>(*indices);
  const int64_t outer = target.numel() / span;
  if (constexpr int64_t kLongEntry = 64; outer == 1 && entry >= kLongEntry) {
    // Each thread writes its own entries, so the last of any duplicates still wins.
    parallel_for(span / entry, count * entry, [&](int64_t begin, int64_t end) {
      for (int64_t j = 0; j < count; ++j) {
        if (index[j] < begin || index[j] >= end) continue;
        std::copy_n(address(*values, j * value_step), entry * element_size(target),
                    address(target, index[j] * entry));
      }
    });
    return;
  }
  parallel_for(outer, outer * count * entry, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      move_entries(
          dtype, entry, count, address(target, i * span),
          [=](int64_t j) { return index[j] * entry; }, address(*values, i * count * value_step),
          [=](int64_t j) { return j * value_step; });
    }
  });
}

ArrayPtr put(Op /*op*/, Operands operands, const Attributes& attributes, Type result) {
  ArrayPtr out = Array::allocate(std::move(result));
  copy_into(*out, **operands[0]);
  put_into(*out, operands, attributes);
  return out;
}

ArrayPtr concat(Op /*op*/, Operands operands, const Attributes& attributes, Type result) {
  constexpr int64_t kFewestKept = 256;
  const int64_t axis = attributes[0];
  const int64_t kept = (*operands[0])->numel();
  // As in `x = concat({x, row})`.
  const bool appends = axis == 0 && kept >= kFewestKept && kept > result.numel() - kept;
  ArrayPtr out =
      appends ? Array::grow(*operands[0], std::move(result)) : Array::allocate(std::move(result));
  int64_t offset = appends ? kept : 0;
  for (const ArrayPtr* operand : operands.subspan(appends ? 1 : 0)) {
    const Array& part = **operand;
    if (axis == 0 && part.is_contiguous() && part.numel() < kParallelWork) {
      std::copy_n(part.data(), part.numel() * element_size(part), address(*out, offset));
    } else {
      copy_strided(part.type(), address(*out, offset), out->strides(), part.data(), part.strides());
    }
    offset += part.type().extents[axis] * out->strides()[axis];
  }
  return out;
}

ArrayPtr nonzero(Op /*op*/, Operands operands, const Attributes& /*attributes*/, Type result) {
  const ArrayPtr x = contiguous(*operands[0]);
  const Bool* flags = elements<Bool>(*x);
  const int64_t count = count_true(*x);
  result.extents = {count};
  ArrayPtr out = Array::allocate(std::move(result));
  // Every position is written and only the true ones are kept, so there is no branch to mispredict.
  auto* positions = elements<int64_t>(*out);
  for (int64_t i = 0, found = 0; found < count; found += flags[i++]) positions[found] = i;
  return out;
}

}  // namespace dy2st::runtime::kernels
