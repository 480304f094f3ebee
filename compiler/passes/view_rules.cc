#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "compiler/ir/walk.h"
#include "compiler/passes/rules.h"
#include "runtime/op.h"

namespace dy2st::passes::rules {
namespace {

using ir::Op;
using ir::Operation;
using ir::Type;
using ir::Value;

/// The value of rank 0 that each element of `value` repeats, or null.
Value* repeated_value(const Value* value) {
  for (const Op op : {Op::kBroadcast, Op::kReshape}) {
    const Operation* view = ir::produced_by(value, op);
    if (view != nullptr && view->operands[0]->type.rank() == 0) return view->operands[0];
  }
  return nullptr;
}

/// `x` seen through `op` with the fixed `type`.
Value* view_as(Op op, Value* x, const Type& type, ir::Builder& builder) {
  if (x->type == type) return x;
  return builder.primitive(op, {x}, {type.extents.begin(), type.extents.end()});
}

bool window_is_everything(const Operation& operation) {
  const Type& type = operation.operands[0]->type;
  ir::Attributes whole;
  for (const int64_t extent : type.extents) whole.insert(whole.end(), {0, 1, extent});
  return type.is_fixed() && operation.attributes == whole;
}

Value* merge_permutations(const Operation& inner, const Operation& outer, ir::Builder& builder) {
  ir::Attributes axes;
  for (const int64_t axis : outer.attributes) axes.push_back(inner.attributes[axis]);
  if (std::ranges::is_sorted(axes)) return inner.operands[0];
  return builder.primitive(Op::kPermute, {inner.operands[0]}, std::move(axes));
}

}  // namespace

Value* remove_identity(const Operation& operation, ir::Builder& /*builder*/) {
  // The rewriter takes these only where the type is the same.
  switch (operation.op) {
    case Op::kCast:
      return operation.operands[0];
    case Op::kBroadcast:
    case Op::kReshape:
    case Op::kConcat:
      return operation.operands.size() == 1 ? operation.operands[0] : nullptr;
    case Op::kPermute:
      return std::ranges::is_sorted(operation.attributes) ? operation.operands[0] : nullptr;
    case Op::kSlice:
      return window_is_everything(operation) ? operation.operands[0] : nullptr;
    case Op::kUpdate:
      return window_is_everything(operation) ? operation.operands[1] : nullptr;
    default:
      return nullptr;
  }
}

Value* merge_views(const Operation& operation, ir::Builder& builder) {
  if (runtime::info(operation.op).op_class != runtime::OpClass::kView) return nullptr;
  const Operation* inner = ir::produced_by(operation.operands[0], operation.op);
  if (inner != nullptr && operation.op == Op::kPermute) {
    return merge_permutations(*inner, operation, builder);
  }
  const Type& type = operation.result()->type;
  if (!type.is_fixed()) return nullptr;
  if (Value* repeated = repeated_value(operation.operands[0])) {
    return view_as(Op::kBroadcast, repeated, type, builder);
  }
  // A run-time extent of the inner view may hide that the two do not fit.
  if (inner == nullptr || operation.op == Op::kSlice || !inner->result()->type.is_fixed()) {
    return nullptr;
  }
  return view_as(operation.op, inner->operands[0], type, builder);
}

Value* use_rank_zero(const Operation& operation, ir::Builder& builder) {
  const Type& type = operation.result()->type;
  std::vector<Value*> operands = operation.operands;
  const auto shrink = [](Value*& operand) {
    if (Value* repeated = repeated_value(operand)) operand = repeated;
  };
  if (operation.op == Op::kUpdate) {
    shrink(operands[1]);
  } else if (runtime::info(operation.op).op_class == runtime::OpClass::kElementwise) {
    std::ranges::for_each(operands, shrink);
  }
  if (operands == operation.operands) return nullptr;
  const Type shrunk = ir::infer_type(operation.op, operands, operation.attributes);
  if (shrunk != type && (shrunk.rank() != 0 || !type.is_fixed())) return nullptr;
  Value* result = builder.primitive(operation.op, std::move(operands), operation.attributes);
  return view_as(Op::kBroadcast, result, type, builder);
}

}  // namespace dy2st::passes::rules
