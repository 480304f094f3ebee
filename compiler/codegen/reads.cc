#include "compiler/codegen/reads.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ranges>

#include "compiler/codegen/nest.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/placement.h"
#include "compiler/ir/graph.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

using ir::Op;

/// Whether an axis of the result runs forward along the given axis of the first operand.
bool runs_along(const ir::Operation& operation, size_t axis, size_t operand_axis) {
  if (is_reduction(operation)) {
    return operand_axis == (axis < axis_of(operation) ? axis : axis + 1);
  }
  switch (operation.op) {
    case Op::kBroadcast:
      return axis + operation.operands[0]->type.extents.size() ==
             operand_axis + operation.attributes.size();
    case Op::kPermute:
      return static_cast<size_t>(operation.attributes[axis]) == operand_axis;
    case Op::kSlice:
      return axis == operand_axis && operation.attributes[step_attribute(axis)] == 1;
    default:
      return false;
  }
}

Access source_access(const Nest& nest, const Source& source, const Shape& shape) {
  if (nest.covers(source)) return Access::kSame;
  const std::optional<size_t> leading = leading_axis(shape);
  return leading && source.axes[*leading] == 0 ? Access::kRow : Access::kAny;
}

}  // namespace

Access either(Access a, Access b) { return std::min(std::max(a, b), Access::kAny); }

Reads::Reads(const Nest& nest, const Placements& placements)
    : placements_(&placements), rows_(nest.domain[0]) {
  for (const Output& output : nest.outputs) {
    const ir::Operation& operation = *output.operation;
    if (output.role == Role::kStore) {
      read_inputs(operation, Access::kSame);
      continue;
    }
    note_indexing(operation);
    for (const Source& source : output.sources) {
      read(source.value, source_access(nest, source, placements.shapes().of(source.value)));
    }
    if (output.role == Role::kUpdate || output.role == Role::kPut) {
      read(placements.storage_of(operation.operands[0]), Access::kBase);
    }
    if (output.role == Role::kUpdate) {
      for (const ir::Value* attribute : operation.operands | std::views::drop(2)) {
        read(attribute, Access::kAny);
      }
    }
  }
}

Reads::Reads(const ir::Operation& operation, const Placements& placements)
    : placements_(&placements) {
  read_inputs(operation, Access::kAny);
  if (calls_onednn(operation) == Known::kNo) return;
  for (const ir::Value* operand : operation.operands) {
    if (placements.is_packed_view(operand)) read_inputs(*operand->producer, Access::kAny);
  }
}

std::optional<Access> Reads::access_to(const ir::Value* value) const {
  const auto found = positions_.find(value);
  if (found == positions_.end()) return std::nullopt;
  return reads_[found->second].access;
}

void Reads::read(const ir::Value* value, Access access) {
  needs_checks_ |= !value->type.is_fixed();
  if (placements_->is_inlined(value)) {
    read_inputs(*value->producer, access);
    return;
  }
  const auto [position, added] = positions_.emplace(value, reads_.size());
  if (added) {
    reads_.push_back({value, access});
  } else {
    reads_[position->second].access = either(reads_[position->second].access, access);
  }
}

void Reads::read_inputs(const ir::Operation& operation, Access access) {
  note_indexing(operation);
  for (const ir::Value* input : placements_->inputs(operation)) {
    read(input, input_access(operation, input, access));
  }
}

void Reads::note_indexing(const ir::Operation& operation) {
  if (operation.kind != ir::Kind::kPrimitive) return;
  transposes_ |= is_transposition(operation);
  needs_checks_ |= operation.op == Op::kTake || operation.op == Op::kPut ||
                   !operation.result()->type.is_fixed() ||
                   std::ranges::count(operation.attributes, runtime::kDynamic) != 0;
}

Access Reads::input_access(const ir::Operation& operation, const ir::Value* input,
                           Access access) const {
  if (access >= Access::kAny || input->type.rank() == 0) return Access::kAny;
  if (is_elementwise(operation) || is_reshaping(operation)) return access;
  const Shape& to = placements_->shapes().of(operation.result());
  const Shape& from = placements_->shapes().of(input);
  const std::optional<size_t> to_axis = leading_axis(to);
  const std::optional<size_t> from_axis = leading_axis(from);
  const bool same_rows = to_axis && from_axis && to[*to_axis] == rows_ &&
                         from[*from_axis] == rows_ && runs_along(operation, *to_axis, *from_axis);
  return same_rows ? Access::kRow : Access::kAny;
}

}  // namespace dy2st::codegen
