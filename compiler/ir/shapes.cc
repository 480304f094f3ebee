#include "compiler/ir/shapes.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "compiler/ir/graph.h"
#include "compiler/ir/walk.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::ir {

using runtime::kDynamic;

std::optional<int64_t> static_numel(const Shape& shape) {
  uint64_t count = 1;  // Unsigned, since the product may wrap before a later extent of 0.
  for (const Extent& extent : shape) {
    if (!extent.is_static()) return std::nullopt;
    count *= static_cast<uint64_t>(extent.size);
  }
  return static_cast<int64_t>(count);
}

bool same_numel(const Shape& a, const Shape& b) {
  const auto factors = [](const Shape& shape) {
    Shape fixed;
    Shape varying;
    for (const Extent& extent : shape) (extent.is_static() ? fixed : varying).push_back(extent);
    return std::pair(static_numel(fixed), varying);
  };
  const auto [first_count, first] = factors(a);
  const auto [second_count, second] = factors(b);
  return first_count == second_count && std::ranges::is_permutation(first, second);
}

std::optional<size_t> leading_axis(const Shape& shape) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!shape[axis].is_unit()) return axis;
  }
  return std::nullopt;
}

double assumed_numel(const Type& type) {
  double count = 1;
  for (const int64_t extent : type.extents) count *= static_cast<double>(assumed(extent));
  return count;
}

double assumed_numel(const Shape& shape) {
  double count = 1;
  for (const Extent& extent : shape) count *= static_cast<double>(assumed(extent.size));
  return count;
}

Extent Shapes::constant_or_symbol(int64_t extent) const {
  if (runtime::is_constant(extent)) return {.size = extent};
  return {.size = extent, .origin = (*arguments_)[runtime::argument_of(extent)].get()};
}

Extent Shapes::attribute(const Operation& operation, size_t index) const {
  const std::span attributes(operation.attributes);
  if (attributes[index] != kDynamic) return constant_or_symbol(attributes[index]);
  const auto from_end =
      static_cast<size_t>(std::ranges::count(attributes.subspan(index), kDynamic));
  const Value* operand = operation.operands[operation.operands.size() - from_end];
  if (const Operation* query = produced_by(operand, Op::kExtent)) {
    const Extent& queried = of(query->operands[0])[axis_of(*query)];
    if (!queried.is_static()) return queried;
  }
  return {.size = kDynamic, .origin = operand};
}

Shape Shapes::window(const Operation& operation) const {
  Shape shape = of(operation.operands[0]);
  if (operation.op == Op::kTake || operation.op == Op::kPut) {
    const Shape& indices = of(operation.operands[1]);
    shape.insert(shape.erase(shape.begin() + axis_of(operation)), indices.begin(), indices.end());
    return shape;
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = attribute(operation, length_attribute(axis));
  }
  return shape;
}

void Shapes::add(const Region& region) {
  for (const auto& argument : region.arguments) add(argument.get(), {});
  for (const auto& operation : region.operations) {
    for (const Region& nested : operation->regions) add(nested);
    const bool primitive = operation->kind == Kind::kPrimitive;
    for (const auto& result : operation->results) {
      const bool varies = primitive && !result->type.is_fixed();
      add(result.get(), varies ? implied_shape(*operation) : Shape{});
    }
  }
}

/// The value is itself the origin of the run-time extents that `implied` does not give.
void Shapes::add(const Value* value, Shape implied) {
  implied.resize(value->type.extents.size());
  for (size_t axis = 0; axis < implied.size(); ++axis) {
    const int64_t size = value->type.extents[axis];
    if (size != kDynamic) {
      implied[axis] = constant_or_symbol(size);
    } else if (implied[axis].is_static()) {
      implied[axis] = {.size = kDynamic, .origin = value, .axis = axis};
    }
  }
  shapes_.emplace(value, std::move(implied));
}

Shape Shapes::implied_shape(const Operation& operation) const {
  const auto& operands = operation.operands;
  Shape shape;
  const auto attributes_from = [&](size_t first) {
    for (size_t i = first; i < operation.attributes.size(); ++i) {
      shape.push_back(attribute(operation, i));
    }
    return shape;
  };
  if (const int first = runtime::info(operation.op).first_extent; first >= 0) {
    return attributes_from(first);
  }
  switch (operation.op) {
    case Op::kIota:
    case Op::kBroadcast:
    case Op::kReshape:
      return attributes_from(0);
    case Op::kPermute:
    case Op::kTranspose:
      for (const int64_t axis : operation.attributes) {
        shape.push_back(of(operands[0])[static_cast<size_t>(axis)]);
      }
      return shape;
    case Op::kSlice:
    case Op::kTake:
      return window(operation);
    case Op::kConcat:
      shape = of(operands[0]);
      shape[axis_of(operation)] = {};
      return shape;
    case Op::kNonzero:
      return shape;
    case Op::kArgSort:
      shape = of(operands[0]);
      shape[axis_of(operation)] = attribute(operation, 2);
      return shape;
    case Op::kTakeAlong:
      shape = of(operands[0]);
      shape[axis_of(operation)] = of(operands[1])[axis_of(operation)];
      return shape;
    case Op::kDeterminant:
      shape = of(operands[0]);
      shape.resize(shape.size() - 2);
      return shape;
    case Op::kSolveTriangular:
    case Op::kSearchSorted:
      return of(operands[1]);
    case Op::kReduceSegments:
      shape = of(operands[0]);
      shape[0] = attribute(operation, 1);
      return shape;
    case Op::kMatmul:
      shape = of(operands[0]);
      shape.back() = of(operands[1]).back();
      return shape;
    default:
      shape = of(*std::ranges::find_if(operands, [](auto* v) { return v->type.rank() > 0; }));
      if (std::cmp_less(operation.result()->type.rank(), shape.size())) {  // A reduction.
        shape.erase(shape.begin() + axis_of(operation));
      }
      return shape;
  }
}

}  // namespace dy2st::ir
