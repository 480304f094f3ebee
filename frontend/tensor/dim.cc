#include "frontend/tensor/dim.h"

#include <algorithm>

#include "frontend/tensor/primitives.h"
#include "frontend/trace/dispatch.h"

namespace dy2st::ops {

Fact::Fact(const Tensor& holds) : number_(trace::number_in(holds.handle())) {}

Dim::Dim(const Tensor& value)
    : number_(staged::convert(trace::number_in(value.handle()), staged::Kind::kI64)) {}

Dim dim_of(const Tensor& x, int axis) {
  const int64_t extent = type_of(x).extents[axis];
  return extent != runtime::kDynamic ? Dim(extent) : Dim(trace::extent_of(x.handle(), axis));
}

Dims dims_of(const Tensor& x) {
  const Type& type = type_of(x);
  if (type.is_fixed()) return Dims(type.extents.begin(), type.extents.end());
  Dims dims;
  for (int axis = 0, rank = type.rank(); axis < rank; ++axis) dims.push_back(dim_of(x, axis));
  return dims;
}

Dims dims_of(const Shape& shape) {
  if (!detail::recording) return Dims(shape.begin(), shape.end());
  Dims dims;
  for (size_t axis = 0; axis < shape.size(); ++axis) dims.emplace_back(shape.staged_at(axis));
  return dims;
}

Shape shape_of(const Dims& dims) {
  absl::InlinedVector<detail::Integer, 4> extents;
  for (const Dim& dim : dims) extents.emplace_back(dim.number());
  return Shape(std::span<const detail::Integer>(extents));
}

Dim count_of(const Dims& dims) {
  Dim count = 1;
  for (const Dim& dim : dims) count = count * dim;
  return count;
}

Dim count_of(const Tensor& x) {
  const int64_t count = type_of(x).numel();
  return count != runtime::kDynamic ? Dim(count) : count_of(dims_of(x));
}

Fact are_equal(const Dims& a, const Dims& b) {
  if (a.size() != b.size()) return false;
  Fact equal = true;
  for (size_t axis = 0; axis < a.size(); ++axis) equal = equal & (a[axis] == b[axis]);
  return equal;
}

bool has_dims(const Tensor& x, const Dims& dims) {
  return std::ranges::equal(dims, type_of(x).extents, &Dim::is);
}

int64_t on_host(const Dim& dim, const char* use) {
  if (!dim.known()) staged::need_value(dim.number(), use, false);
  return dim.value();
}

}  // namespace dy2st::ops
