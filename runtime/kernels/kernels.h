// The eager kernel of each primitive, for the op table. They trust the type rules, and see no
// run-time attribute: `evaluate` has put each one's value in its place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/array.h"
#include "runtime/kernels/copy.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {

using Operands = std::span<const ArrayPtr* const>;
using Kernel = ArrayPtr(Op op, Operands operands, const Attributes& attributes, Type result);

Kernel elementwise, reduce, matmul;
Kernel broadcast, reshape, permute, slice;
Kernel iota, extent, update, take, put, concat, nonzero;

using Fill = void(const Array& result, Operands operands, const Attributes& attributes);
Fill cumulative_sum, reduce_segments;
Fill sort, argsort, search_sorted, take_along, scatter;
Fill eliminate, solve_triangular, cholesky, determinant;
Fill product, cumulative_product, normalize, transpose, convolve, pool;
Fill join_runs, compare_runs;

// These write into a contiguous array. For an elementwise op it may be an operand too; otherwise it
// stands for the first operand, and shares no memory with the others.
void elementwise_into(Array& out, Op op, Operands operands, const Attributes& attributes);
void update_into(Array& target, Operands operands, const Attributes& attributes);
void put_into(Array& target, Operands operands, const Attributes& attributes);

inline int64_t element_size(const Array& array) {
  return static_cast<int64_t>(size_of(array.type().dtype));
}

/// The address that is `offset` elements from the array's first.
inline std::byte* address(const Array& array, int64_t offset) {
  return array.data() + (offset * element_size(array));
}

template <class T>
T* elements(const Array& array) {
  return reinterpret_cast<T*>(array.data());
}

inline void copy_into(const Array& out, const Array& from) {
  copy_strided(from.type(), out.data(), out.strides(), from.data(), from.strides());
}

inline ArrayPtr contiguous(const ArrayPtr& array) {
  return array->is_contiguous() ? array : copy(*array);
}

inline Extents without_axis(Extents values, int64_t axis) {
  values.erase(values.begin() + axis);
  return values;
}

constexpr int64_t ceil_divide(int64_t a, int64_t b) { return (a + b - 1) / b; }

}  // namespace dy2st::runtime::kernels
