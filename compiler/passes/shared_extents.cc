#include <memory>
#include <utility>

#include "compiler/ir/builder.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/substitution.h"

namespace dy2st::passes {
namespace {

using ir::Op;
using ir::Operation;
using ir::Value;

class Sharer {
 public:
  explicit Sharer(const ir::Graph& graph) : shapes_(graph) {}

  bool visit(ir::Region& region) {
    bool changed = false;
    for (auto& operation : std::exchange(region.operations, {})) {
      Value* same = equivalent(*operation, region);
      substitution_.apply(operation->operands);
      for (ir::Region& inner : operation->regions) changed |= visit(inner);
      if (same == nullptr) {
        region.operations.push_back(std::move(operation));
        continue;
      }
      substitution_.add(operation->result(), same);
      substitution_.retire(std::move(operation));
      changed = true;
    }
    substitution_.apply(region.yields);
    return changed;
  }

 private:
  Value* equivalent(const Operation& operation, ir::Region& region) const {
    if (operation.kind != ir::Kind::kPrimitive || operation.operands.empty()) return nullptr;
    Value* x = operation.operands[0];
    if (operation.op == Op::kBroadcast || operation.op == Op::kReshape) {
      const Value* result = operation.result();
      return x->type == result->type && shapes_.of(x) == shapes_.of(result) ? x : nullptr;
    }
    if (operation.op != Op::kExtent) return nullptr;
    const ir::Extent& extent = shapes_.of(x)[axis_of(operation)];
    if (extent.is_static() || extent.origin == x) return nullptr;
    Value* origin = substitution_.resolve(const_cast<Value*>(extent.origin));
    if (origin->type.rank() == 0) return origin;
    return ir::Builder(region, operation.location)
        .primitive(Op::kExtent, {origin}, {static_cast<int64_t>(extent.axis)});
  }

  ir::Shapes shapes_;
  Substitution substitution_;
};

}  // namespace

bool share_extents(ir::Graph& graph) {
  bool has_varying = false;
  ir::walk(graph.body, [&](const Operation& operation) {
    for (const Value* operand : operation.operands) has_varying |= !operand->type.is_static();
  });
  return has_varying && Sharer(graph).visit(graph.body);
}

}  // namespace dy2st::passes
