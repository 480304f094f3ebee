#include "compiler/passes/rewriter.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace dy2st::passes {

bool Rewriter::run(ir::Graph& graph) {
  rewrite_region(graph.body);
  return changed_;
}

void Rewriter::replace(const ir::Value* from, ir::Value* to) {
  if (from->type == to->type && substitution_.add(from, to)) changed_ = true;
}

void Rewriter::splice(ir::Region& region) {
  for (auto& operation : std::exchange(region.operations, {})) rewrite(std::move(operation));
  substitution_.apply(region.yields);
}

void Rewriter::rewrite_region(ir::Region& region) {
  ir::Region* const outer = std::exchange(output_, &region);
  splice(region);
  output_ = outer;
}

void Rewriter::rewrite(std::unique_ptr<ir::Operation> operation) {
  substitution_.apply(operation->operands);
  // Control rules run before the regions, so that what they learn reaches the ops inside, and
  // after, so that a whole nest simplifies in one sweep.
  bool is_gone = apply_rules(*operation);
  if (!is_gone && !operation->regions.empty()) {
    for (ir::Region& region : operation->regions) rewrite_region(region);
    is_gone = apply_rules(*operation);
  }
  if (is_gone) {
    changed_ = true;
    substitution_.retire(std::move(operation));
  } else {
    output_->operations.push_back(std::move(operation));
  }
}

bool Rewriter::apply_rules(ir::Operation& operation) {
  if (operation.kind != ir::Kind::kPrimitive) {
    return std::ranges::any_of(control_rules_,
                               [&](ControlRule rule) { return rule(operation, *this); });
  }
  ir::Builder builder = builder_for(operation);
  return std::ranges::any_of(value_rules_, [&](ValueRule rule) {
    if (ir::Value* simpler = rule(operation, builder)) replace(operation.result(), simpler);
    return is_replaced(operation.result());
  });
}

}  // namespace dy2st::passes
