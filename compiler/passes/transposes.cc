#include "absl/container/flat_hash_set.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"
#include "runtime/op.h"

namespace dy2st::passes {
namespace {

/// The copy moves squares of 4 and 8 byte elements between the last two axes, once those that stay
/// together are merged.
bool is_worth_a_call(const ir::Operation& permute) {
  constexpr double kFewestElements = 4096;
  constexpr int64_t kShortestSide = 4;
  const ir::Type& from = permute.operands[0]->type;
  const ir::Type& to = permute.result()->type;
  return runtime::size_of(to.dtype) >= 4 && ir::assumed_numel(to) >= kFewestElements &&
         permute.attributes.back() != to.rank() - 1 &&
         ir::assumed(from.extents.back()) >= kShortestSide &&
         ir::assumed(to.extents.back()) >= kShortestSide;
}

}  // namespace

bool copy_transposes(ir::Graph& graph) {
  absl::flat_hash_set<const ir::Value*> fused;
  ir::walk(graph.body, [&](const ir::Operation& operation) {
    if (operation.kind == ir::Kind::kPrimitive && runtime::info(operation.op).fill != nullptr)
      return;
    fused.insert(operation.operands.begin(), operation.operands.end());
    for (const ir::Region& region : operation.regions)
      fused.insert(region.yields.begin(), region.yields.end());
  });
  bool changed = false;
  ir::walk(graph.body, [&](const ir::Operation& operation) {
    if (operation.kind != ir::Kind::kPrimitive || operation.op != ir::Op::kPermute ||
        fused.contains(operation.result()) || !is_worth_a_call(operation)) {
      return;
    }
    operation.result()->producer->op = ir::Op::kTranspose;
    changed = true;
  });
  return changed;
}

}  // namespace dy2st::passes
