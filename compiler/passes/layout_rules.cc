#include <cstddef>
#include <utility>
#include <vector>

#include "compiler/ir/walk.h"
#include "compiler/passes/rules.h"
#include "runtime/op.h"

namespace dy2st::passes::rules {
namespace {

using ir::Op;
using ir::Operation;
using ir::Value;

bool is_elementwise(const Operation& operation) {
  return operation.kind == ir::Kind::kPrimitive &&
         runtime::info(operation.op).op_class == runtime::OpClass::kElementwise;
}

/// Whether a few elementwise ops lead to it from a convolution or a pool.
bool is_image(const Value* value) {
  constexpr size_t kMostLookedAt = 64;
  std::vector<const Value*> found = {value};
  for (size_t i = 0; i < found.size() && i < kMostLookedAt; ++i) {
    if (ir::produced_by(found[i], Op::kConvolve) != nullptr ||
        ir::produced_by(found[i], Op::kPool) != nullptr) {
      return true;
    }
    const Operation* producer = found[i]->producer;
    if (producer == nullptr || !is_elementwise(*producer)) continue;
    found.insert(found.end(), producer->operands.begin(), producer->operands.end());
  }
  return false;
}

}  // namespace

Value* keep_channels_last(const Operation& operation, ir::Builder& builder) {
  if (!is_elementwise(operation)) return nullptr;
  const ir::Attributes* axes = nullptr;
  for (const Value* operand : operation.operands) {
    const Operation* turn = ir::produced_by(operand, Op::kPermute);
    if (turn == nullptr || !is_image(turn->operands[0])) {
      // Turning an image that is already channels-last would only have to be undone.
      if (is_image(operand) && operand->type.rank() != 0) return nullptr;
      continue;
    }
    if (axes != nullptr && *axes != turn->attributes) return nullptr;
    axes = &turn->attributes;
  }
  if (axes == nullptr) return nullptr;
  ir::Attributes back(axes->size());
  for (size_t i = 0; i < back.size(); ++i) back[(*axes)[i]] = static_cast<int64_t>(i);
  std::vector<Value*> operands = operation.operands;
  for (Value*& operand : operands) {
    const Operation* turn = ir::produced_by(operand, Op::kPermute);
    if (turn != nullptr && turn->attributes == *axes) {
      operand = turn->operands[0];
    } else if (operand->type.rank() != 0) {
      operand = builder.primitive(Op::kPermute, {operand}, back);
    }
  }
  return builder.primitive(
      Op::kPermute, {builder.primitive(operation.op, std::move(operands), operation.attributes)},
      *axes);
}

}  // namespace dy2st::passes::rules
