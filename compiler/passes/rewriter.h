// Running local rules over a graph.
#pragma once

#include <memory>
#include <span>

#include "compiler/ir/builder.h"
#include "compiler/ir/graph.h"
#include "compiler/passes/substitution.h"

namespace dy2st::passes {

class Rewriter {
 public:
  /// Gives a value of the same type to stand for a primitive's result, or null.
  using ValueRule = ir::Value* (*)(const ir::Operation& operation, ir::Builder& builder);
  /// Works on a check, cond or while through the rewriter, and says whether the op can now go.
  using ControlRule = bool (*)(ir::Operation& operation, Rewriter& rewriter);

  Rewriter(std::span<const ValueRule> value_rules, std::span<const ControlRule> control_rules)
      : value_rules_(value_rules), control_rules_(control_rules) {}

  /// One sweep in program order, so each rule sees operands that are already simplified.
  bool run(ir::Graph& graph);

  /// Adds ops in front of `operation`, which is the one being rewritten.
  ir::Builder builder_for(const ir::Operation& operation) const {
    return ir::Builder(*output_, operation.location);
  }
  /// Has the uses that are still to be visited read `to`, unless its type is another.
  void replace(const ir::Value* from, ir::Value* to);
  bool is_replaced(const ir::Value* value) const { return substitution_.contains(value); }
  /// What stands for `value` by now.
  ir::Value* resolve(ir::Value* value) const { return substitution_.resolve(value); }
  /// Rewrites the ops of `region` into the place of the op that is being rewritten.
  void splice(ir::Region& region);

 private:
  void rewrite_region(ir::Region& region);
  void rewrite(std::unique_ptr<ir::Operation> operation);
  bool apply_rules(ir::Operation& operation);

  std::span<const ValueRule> value_rules_;
  std::span<const ControlRule> control_rules_;
  Substitution substitution_;
  ir::Region* output_ = nullptr;
  bool changed_ = false;
};

}  // namespace dy2st::passes
