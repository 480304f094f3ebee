#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "compiler/ir/shapes.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/rules.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::passes::rules {
namespace {

using ir::Op;
using ir::Operation;
using ir::Value;

/// Every op that is distributed is repeated for each piece.
constexpr size_t kMostPieces = 4;
/// Shorter runs would leave vectors mostly empty.
constexpr int64_t kShortestRun = 16;

/// The slice of `x` with constant `window`, if `x` is a concat and one of its pieces has it all.
Value* from_one_piece(const Value* x, ir::Attributes window, ir::Builder& builder) {
  const Operation* concat = ir::produced_by(x, Op::kConcat);
  if (concat == nullptr || !x->type.is_fixed()) return nullptr;
  const auto axis = static_cast<size_t>(concat->attributes[0]);
  int64_t& first = window[3 * axis];
  if (!runtime::is_constant(std::min({first, window[(3 * axis) + 2], x->type.extents[axis]})))
    return nullptr;
  const int64_t reach = window[(3 * axis) + 1] * (window[(3 * axis) + 2] - 1);
  for (Value* piece : concat->operands) {
    const int64_t length = piece->type.extents[axis];
    if (std::min(first, first + reach) >= 0 && std::max(first, first + reach) < length) {
      return builder.primitive(Op::kSlice, {piece}, std::move(window));
    }
    first -= length;
  }
  return nullptr;
}

Value* part_of(Value* x, size_t axis, int64_t start, int64_t length, ir::Builder& builder) {
  if (x->type.rank() == 0) return x;
  ir::Attributes window;
  for (const int64_t extent : x->type.extents) window.insert(window.end(), {0, 1, extent});
  window[3 * axis] = start;
  window[(3 * axis) + 2] = length;
  Value* part = from_one_piece(x, window, builder);
  return part != nullptr ? part : builder.primitive(Op::kSlice, {x}, std::move(window));
}

bool is_worth_distributing(const Value* value) {
  const Operation* concat = ir::produced_by(value, Op::kConcat);
  if (concat == nullptr || concat->operands.size() > kMostPieces) return false;
  return value->type.is_fixed() && std::ranges::all_of(concat->operands, [](const Value* piece) {
           return ir::assumed_numel(piece->type) > 0 &&
                  ir::assumed(piece->type.extents.back()) >= kShortestRun;
         });
}

}  // namespace

Value* slice_one_piece(const Operation& operation, ir::Builder& builder) {
  if (operation.op != Op::kSlice || operation.operands.size() > 1 ||
      operation.result()->type.numel() == 0) {
    return nullptr;
  }
  return from_one_piece(operation.operands[0], operation.attributes, builder);
}

Value* distribute_over_concat(const Operation& operation, ir::Builder& builder) {
  if (runtime::info(operation.op).op_class != runtime::OpClass::kElementwise) return nullptr;
  const auto found = std::ranges::find_if(operation.operands, is_worth_distributing);
  const auto is_fixed = [](const Value* operand) { return operand->type.is_fixed(); };
  if (found == operation.operands.end() || !std::ranges::all_of(operation.operands, is_fixed)) {
    return nullptr;
  }
  const Operation& concat = *(*found)->producer;
  const auto axis = static_cast<size_t>(concat.attributes[0]);
  std::vector<Value*> pieces;
  int64_t start = 0;
  for (const Value* piece : concat.operands) {
    const int64_t length = piece->type.extents[axis];
    std::vector<Value*> parts = operation.operands;
    for (Value*& part : parts) part = part_of(part, axis, start, length, builder);
    pieces.push_back(builder.primitive(operation.op, std::move(parts), operation.attributes));
    start += length;
  }
  return builder.primitive(Op::kConcat, std::move(pieces), concat.attributes);
}

}  // namespace dy2st::passes::rules
