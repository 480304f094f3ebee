#include "compiler/codegen/elements.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/reducer.h"
#include "compiler/ir/graph.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

using ir::Op;

Position through_reshaping(const ir::Operation& view, const Position& position) {
  if (!position.coordinates || !keeps_axes(view)) return {position.flat, std::nullopt};
  const runtime::Extents& result = view.result()->type.extents;
  Indices coordinates;
  size_t axis = 0;
  for (const int64_t extent : view.operands[0]->type.extents) {
    while (extent != 1 && result[axis] == 1) ++axis;
    coordinates.push_back(extent == 1 ? Index(0) : (*position.coordinates)[axis++]);
  }
  return {position.flat, coordinates};
}

}  // namespace

Indices from_window(const Frame& frame, const ir::Operation& operation, Indices coordinates) {
  for (size_t axis = 0; axis < coordinates.size(); ++axis) {
    const Extent start = frame.placements().shapes().attribute(operation, start_attribute(axis));
    coordinates[axis] =
        frame.extent(start) + (coordinates[axis] * operation.attributes[step_attribute(axis)]);
  }
  return coordinates;
}

Position Elements::at(const ir::Value* value, Indices coordinates) const {
  Index flat = linearize(coordinates, frame_->extents(value));
  return {std::move(flat), std::move(coordinates)};
}

llvm::Value* Elements::read(const ir::Value* value, const Position& position) {
  for (const auto& [flat, element] : known_[value]) {
    if (flat == position.flat) return element;
  }
  if (frame_->placements().is_inlined(value)) return compute(value, position);
  Code& code = frame_->code();
  llvm::Value* element =
      is_tiny(value->type)
          ? pick(value, position.flat)
          : code.load(code.type(value->type.dtype), frame_->data(value), position.flat, lanes_);
  known_[value].emplace_back(position.flat, element);
  return element;
}

llvm::Value* Elements::compute(const ir::Value* value, const Position& position) {
  llvm::Value* element = formula(*value->producer, with_coordinates(value, position));
  known_[value].emplace_back(position.flat, element);
  return element;
}

std::vector<llvm::Value*> Elements::compute_all(const ir::Value* value) {
  const runtime::Extents& extents = value->type.extents;
  std::vector<llvm::Value*> elements;
  for (int64_t flat = 0; flat < value->type.numel(); ++flat) {
    Indices coordinates(extents.size());
    int64_t rest = flat;
    for (size_t axis = extents.size(); axis-- > 0; rest /= extents[axis]) {
      coordinates[axis] = rest % extents[axis];
    }
    elements.push_back(formula(*value->producer, {flat, coordinates}));
  }
  return elements;
}

std::pair<const ir::Value*, Position> Elements::locate(const ir::Value* value,
                                                       Position position) const {
  const Placements& placements = frame_->placements();
  for (bool packed = placements.is_packed_view(value); packed || placements.is_inlined(value);
       packed = false) {
    position = through_view(*value->producer, with_coordinates(value, position));
    value = value->producer->operands[0];
  }
  return {value, position};
}

/// If a value has only one axis that counts, the flat position is its coordinate.
Position Elements::with_coordinates(const ir::Value* value, Position position) const {
  if (position.coordinates) return position;
  Indices coordinates;
  int axes = 0;
  for (const int64_t extent : value->type.extents) {
    coordinates.push_back(extent == 1 ? Index(0) : position.flat);
    axes += extent == 1 ? 0 : 1;
  }
  if (axes <= 1) position.coordinates = std::move(coordinates);
  return position;
}

llvm::Value* Elements::formula(const ir::Operation& operation, const Position& position) {
  if (operation.kind != ir::Kind::kPrimitive) return constant(operation);
  Code& code = frame_->code();
  if (is_view(operation)) return read(operation.operands[0], through_view(operation, position));
  if (is_elementwise(operation)) {
    llvm::SmallVector<llvm::Value*, 3> operands;
    for (const ir::Value* operand : operation.operands) {
      operands.push_back(operand->type.rank() == 0 ? (*frame_)[operand].elements[0]
                                                   : read(operand, position));
    }
    return emit_elementwise(code, operation, operands);
  }
  switch (operation.op) {
    case Op::kIota:
      return code.evaluate(position.flat, lanes_.count);
    case Op::kExtent: {
      const Shape& shape = frame_->placements().shapes().of(operation.operands[0]);
      return code.evaluate(frame_->extent(shape[axis_of(operation)]));
    }
    case Op::kTake:
      return take(operation, *position.coordinates);
    case Op::kConcat:
      return concat(operation, *position.coordinates);
    default:
      return reduce(operation, *position.coordinates);
  }
}

Position Elements::through_view(const ir::Operation& view, const Position& position) const {
  if (is_reshaping(view)) return through_reshaping(view, position);
  if (view.op == Op::kBroadcast) return through_broadcast(view, position);
  if (view.op == Op::kSlice) return through_slice(view, position);
  Indices coordinates(view.attributes.size());
  for (size_t axis = 0; axis < coordinates.size(); ++axis) {
    coordinates[view.attributes[axis]] = (*position.coordinates)[axis];
  }
  return at(view.operands[0], std::move(coordinates));
}

Position Elements::through_broadcast(const ir::Operation& view, const Position& position) const {
  const Shapes& shapes = frame_->placements().shapes();
  const Shape& from = shapes.of(view.operands[0]);
  const Shape& to = shapes.of(view.result());
  Indices coordinates(from.size());
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis].is_unit()) continue;
    const size_t result_axis = axis + to.size() - from.size();
    coordinates[axis] = (*position.coordinates)[result_axis];
    if (from[axis].is_static() || from[axis] == to[result_axis]) continue;
    Code& code = frame_->code();
    llvm::Value* extent = code.evaluate(frame_->extent(from[axis]));
    llvm::Value* advances = code.CreateICmpNE(extent, code.getInt64(1));
    coordinates[axis] = coordinates[axis] * Index::of(code.CreateZExt(advances, code.getInt64Ty()));
  }
  return at(view.operands[0], std::move(coordinates));
}

Position Elements::through_slice(const ir::Operation& view, const Position& position) const {
  const ir::Value* source = view.operands[0];
  if (position.coordinates) return at(source, from_window(*frame_, view, *position.coordinates));
  const Position first = at(source, from_window(*frame_, view, Indices(source->type.rank())));
  return {first.flat + position.flat, std::nullopt};
}

/// An element of a tensor in registers.
llvm::Value* Elements::pick(const ir::Value* value, const Index& flat) {
  Code& code = frame_->code();
  const std::vector<llvm::Value*>& elements = (*frame_)[value].elements;
  if (elements.size() == 1) return elements[0];
  const std::optional<int64_t> known = flat.constant();
  if (known && *known >= 0 && *known < std::ssize(elements)) return elements[*known];
  llvm::Value* index = code.evaluate(flat, lanes_.count);
  const int lanes = lanes_of(index);
  llvm::Value* picked = llvm::Constant::getNullValue(code.type(value->type.dtype, lanes));
  for (size_t i = 0; i < elements.size(); ++i) {
    llvm::Value* here = code.CreateICmpEQ(index, code.splat(code.getInt64(i), lanes));
    picked = code.CreateSelect(here, code.splat(elements[i], lanes), picked);
  }
  return picked;
}

/// An undefined value is 0.
llvm::Value* Elements::constant(const ir::Operation& operation) {
  const DType dtype = operation.result()->type.dtype;
  llvm::Type* type = frame_->code().type(dtype);
  const int64_t bits = operation.kind == ir::Kind::kConstant ? operation.attributes[0] : 0;
  if (type->isFloatingPointTy()) return llvm::ConstantFP::get(type, std::bit_cast<double>(bits));
  return llvm::ConstantInt::get(type, bits, dtype != bool_);
}

llvm::Value* Elements::take(const ir::Operation& operation, const Indices& coordinates) {
  const ir::Value* indices = operation.operands[1];
  const auto* first = coordinates.begin() + axis_of(operation);
  const auto* last = first + indices->type.rank();
  Indices in_source(coordinates.begin(), first);
  in_source.push_back(Index::of(read(indices, at(indices, Indices(first, last)))));
  in_source.insert(in_source.end(), last, coordinates.end());
  return read(operation.operands[0], at(operation.operands[0], std::move(in_source)));
}

/// Only a tiny concatenation is pointwise, so the coordinates are constants.
llvm::Value* Elements::concat(const ir::Operation& operation, Indices coordinates) {
  const size_t axis = axis_of(operation);
  auto piece = operation.operands.begin();
  for (; coordinates[axis].constant_term() >= (*piece)->type.extents[axis]; ++piece) {
    coordinates[axis] = coordinates[axis] - (*piece)->type.extents[axis];
  }
  return read(*piece, at(*piece, std::move(coordinates)));
}

/// A reduction or a product with few terms: fewer than a sum has lanes, or a block has terms.
llvm::Value* Elements::reduce(const ir::Operation& operation, const Indices& coordinates) {
  const auto factors = [&](int64_t term) {
    llvm::SmallVector<llvm::Value*, 2> values;
    for (size_t i = 0; i < operation.operands.size(); ++i) {
      Indices place = coordinates;
      if (operation.op == Op::kMatmul) {
        place[place.size() - 1 - i] = term;
      } else {
        place.insert(place.begin() + axis_of(operation), term);
      }
      values.push_back(read(operation.operands[i], at(operation.operands[i], std::move(place))));
    }
    return values;
  };
  const Reducer reducer(frame_->code(), operation);
  const int64_t terms = term_count(operation);
  const bool in_lanes = sums_in_lanes(operation) == Known::kYes && terms > 0;
  std::vector<Partial> sums(in_lanes ? terms : 1, reducer.empty(lanes_.count));
  for (int64_t term = 0; term < terms; ++term) {
    Partial& sum = sums[in_lanes ? term : 0];
    sum = reducer.add(sum, factors(term), term, {lanes_.count});
  }
  for (size_t half = std::bit_ceil(sums.size()) / 2; half > 0; half /= 2) {
    for (size_t i = half; i < sums.size(); ++i) {
      sums[i - half] = reducer.combine(sums[i - half], sums[i]);
    }
    sums.resize(half);
  }
  return reducer.finish(sums[0]);
}

}  // namespace dy2st::codegen
