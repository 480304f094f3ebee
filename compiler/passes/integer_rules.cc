#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "compiler/ir/walk.h"
#include "compiler/passes/rules.h"

namespace dy2st::passes::rules {
namespace {

using ir::Op;
using ir::Operation;
using ir::Value;

bool works_on_integers(const Operation& operation) {
  return !operation.operands.empty() && !runtime::is_float(operation.operands[0]->type.dtype);
}

/// `x op constant` is `x`, or the constant if that absorbs it. On bools, -1 stands for true.
struct Identity {
  Op op;
  int64_t constant;
  bool commutes = false;
  bool absorbs = false;
};

constexpr std::array kIdentities = {
    Identity{.op = Op::kAdd, .constant = 0, .commutes = true},
    Identity{.op = Op::kSubtract, .constant = 0},
    Identity{.op = Op::kMultiply, .constant = 1, .commutes = true},
    Identity{.op = Op::kMultiply, .constant = 0, .commutes = true, .absorbs = true},
    Identity{.op = Op::kFloorDivide, .constant = 1},
    Identity{.op = Op::kTruncDivide, .constant = 1},
    Identity{.op = Op::kAnd, .constant = -1, .commutes = true},
    Identity{.op = Op::kAnd, .constant = 0, .commutes = true, .absorbs = true},
    Identity{.op = Op::kOr, .constant = 0, .commutes = true},
    Identity{.op = Op::kOr, .constant = -1, .commutes = true, .absorbs = true},
    Identity{.op = Op::kXor, .constant = 0, .commutes = true},
};

}  // namespace

Value* remove_trivial_operand(const Operation& operation, ir::Builder& /*builder*/) {
  if (!works_on_integers(operation)) return nullptr;
  for (const Identity& identity : kIdentities) {
    if (identity.op != operation.op) continue;
    const int64_t bits = ir::narrow_constant(operation.result()->type.dtype, identity.constant);
    for (size_t side = identity.commutes ? 0 : 1; side < 2; ++side) {
      if (ir::constant_bits(operation.operands[side]) != bits) continue;
      return operation.operands[identity.absorbs ? side : 1 - side];
    }
  }
  return nullptr;
}

Value* remove_repeated_operand(const Operation& operation, ir::Builder& builder) {
  if (!works_on_integers(operation) || operation.operands.size() != 2 ||
      operation.operands[0] != operation.operands[1]) {
    return nullptr;
  }
  const ir::Type& type = operation.result()->type;
  const auto constant = [&](int64_t bits) {
    const bool has_constants = type.rank() == 0 && !runtime::is_narrow(type.dtype);
    return has_constants ? builder.constant(type.dtype, bits) : nullptr;
  };
  switch (operation.op) {
    case Op::kAnd:
    case Op::kOr:
    case Op::kMaximum:
    case Op::kMinimum:
      return operation.operands[0];
    case Op::kEqual:
    case Op::kLessEqual:
      return constant(1);
    case Op::kNotEqual:
    case Op::kLess:
    case Op::kSubtract:
    case Op::kXor:
      return constant(0);
    default:
      return nullptr;
  }
}

Value* divide_by_shifting(const Operation& operation, ir::Builder& builder) {
  if (operation.op != Op::kFloorDivide && operation.op != Op::kFloorMod) return nullptr;
  const int64_t divisor = ir::constant_bits(operation.operands[1]).value_or(0);
  const auto magnitude = static_cast<uint64_t>(divisor);
  if (!works_on_integers(operation) || divisor <= 0 || !std::has_single_bit(magnitude)) {
    return nullptr;
  }
  Value* x = operation.operands[0];
  if (operation.op == Op::kFloorMod) {
    return builder.primitive(Op::kAnd, {x, builder.constant(x->type.dtype, divisor - 1)});
  }
  return builder.primitive(Op::kShiftRight,
                           {x, builder.constant(x->type.dtype, std::countr_zero(magnitude))});
}

Value* remove_round_trip(const Operation& operation, ir::Builder& builder) {
  if (operation.op != Op::kNot && operation.op != Op::kCast) return nullptr;
  const Operation* inner = ir::produced_by(operation.operands[0], operation.op);
  if (inner == nullptr) return nullptr;
  Value* source = inner->operands[0];
  const DType between = inner->result()->type.dtype;
  if (!works_on_integers(operation) || !can_cast(source->type.dtype, between)) return nullptr;
  if (source->type == operation.result()->type) return source;
  return builder.primitive(Op::kCast, {source}, operation.attributes);
}

Value* remove_unit_reduction(const Operation& operation, ir::Builder& builder) {
  if (operation.op != Op::kSum && operation.op != Op::kMax && operation.op != Op::kMin) {
    return nullptr;
  }
  Value* x = operation.operands[0];
  if (!works_on_integers(operation) || !x->type.is_fixed() ||
      x->type.extents[operation.attributes[0]] != 1) {
    return nullptr;
  }
  const runtime::Extents& extents = operation.result()->type.extents;
  return builder.primitive(Op::kReshape, {x}, {extents.begin(), extents.end()});
}

}  // namespace dy2st::passes::rules
