// Ops that join tensors along an axis, or take them apart.
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using detail::Integer;
using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::dims_of;
using ops::Op;

Dims first_dims(const Call& call, std::span<const Tensor> tensors) {
  if (tensors.empty()) call.fail("there must be at least one tensor");
  return dims_of(tensors[0]);
}

void require_match(const Call& call, const ops::Fact& ok, size_t index, const Dims& given,
                   const Dims& first, const char* rule) {
  call.require(ok, "tensor ", static_cast<int64_t>(index), " has shape ", given,
               " and tensor 0 has ", first, ", but ", rule);
}

/// Concatenates tensors whose shapes fit, in the dtype that they promote to.
Tensor join(std::vector<Tensor> parts, int axis) {
  DType dtype = bool_;
  for (const Tensor& part : parts) dtype = result_type(dtype, part.dtype());
  for (Tensor& part : parts) {
    if (part.dtype() != dtype) part = ops::cast(part, dtype);
  }
  ops::Uses operands;
  operands.append(parts);
  return ops::primitive(Op::kConcat, operands, {axis});
}

/// Room for `count` parts. A broadcast can have far more entries than memory has room for tensors.
std::vector<Tensor> room_for(const Call& call, int64_t count) {
  constexpr int64_t kMostParts = int64_t{1} << 24;
  call.require(count <= kMostParts, count, " parts are more than the limit of ", kMostParts);
  std::vector<Tensor> parts;
  parts.reserve(count);
  return parts;
}

}  // namespace

Tensor concat(std::span<const Tensor> tensors, Integer axis) {
  const Call call("concat", tensors);
  const Dims first = first_dims(call, tensors);
  Dims result = first;
  const int position = call.axis(axis, static_cast<int>(result.size()));
  for (size_t i = 1; i < tensors.size(); ++i) {
    const Dims given = dims_of(tensors[i]);
    require_match(call, given.size() == first.size(), i, given, first, "their ranks must agree");
    ops::Fact fits = true;
    for (int other = 0; other < std::ssize(first); ++other) {
      if (other != position) fits = fits & (given[other] == first[other]);
    }
    require_match(call, fits, i, given, first, "only the joined axis may differ");
    result[position] = result[position] + given[position];
    call.require_valid(result);
  }
  return join({tensors.begin(), tensors.end()}, position);
}

Tensor concat(std::initializer_list<Tensor> tensors, Integer axis) {
  return concat(std::span(tensors), axis);
}

Tensor stack(std::span<const Tensor> tensors, Integer axis) {
  const Call call("stack", tensors);
  const Dims each = first_dims(call, tensors);
  const int position = call.axis(axis, static_cast<int>(each.size()) + 1);
  Dims extents = each;
  extents.insert(extents.begin() + position, static_cast<int64_t>(tensors.size()));
  call.require_valid(extents);
  extents[position] = 1;
  std::vector<Tensor> parts;
  parts.reserve(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (i > 0 && !ops::has_dims(tensors[i], each)) {
      const Dims given = dims_of(tensors[i]);
      require_match(call, ops::are_equal(given, each), i, given, each, "they must agree");
    }
    parts.push_back(ops::reshaped(tensors[i], extents));
  }
  return join(std::move(parts), position);
}

Tensor stack(std::initializer_list<Tensor> tensors, Integer axis) {
  return stack(std::span(tensors), axis);
}

std::vector<Tensor> unstack(const Tensor& x, Integer axis) {
  const Call call("unstack", x);
  const int position = call.axis(axis, x.ndim());
  const int64_t count = ops::on_host(ops::dim_of(x, position), "the number of parts to unstack");
  Dims each = dims_of(x);
  each.erase(each.begin() + position);
  std::vector<Tensor> parts = room_for(call, count);
  for (int64_t i = 0; i < count; ++i) {
    parts.push_back(ops::reshaped(ops::sliced(x, position, i, 1), each));
  }
  return parts;
}

std::vector<Tensor> split_sizes(const Tensor& x, const Shape& lengths, Integer axis) {
  const Call call("split_sizes", x);
  const int position = call.axis(axis, x.ndim());
  const Dim extent = ops::dim_of(x, position);
  const Dims sizes = dims_of(lengths);
  Dims starts = {0};
  ops::Fact fits = true;
  for (const Dim& size : sizes) {
    fits = fits & (size >= 0) & (size <= extent - starts.back());
    starts.push_back(starts.back() + size);
  }
  call.require(fits & (starts.back() == extent), "the lengths ", sizes,
               " are not parts of the extent ", extent);
  std::vector<Tensor> parts = room_for(call, std::ssize(sizes));
  for (size_t i = 0; i < sizes.size(); ++i) {
    parts.push_back(ops::sliced(x, position, starts[i], sizes[i]));
  }
  return parts;
}

std::vector<Tensor> split(const Tensor& x, Integer parts, Integer axis) {
  const Call call("split", x);
  const int position = call.axis(axis, x.ndim());
  const int64_t count = parts.value();
  call.require(count > 0, "the number of parts, ", count, ", is not positive");
  std::vector<Tensor> result = room_for(call, count);
  const Dim extent = ops::dim_of(x, position);
  const Dim length = extent / count;
  call.require(length * count == extent, "the extent ", extent, " does not make ", count,
               " equal parts");
  for (int64_t i = 0; i < count; ++i)
    result.push_back(ops::sliced(x, position, length * i, length));
  return result;
}

}  // namespace dy2st
