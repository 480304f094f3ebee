#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "compiler/passes/passes.h"
#include "runtime/op.h"

namespace dy2st::passes {
namespace {

using ir::Kind;
using ir::Op;
using ir::Operation;
using ir::Region;
using ir::Value;

/// Whether an op is computed in passing wherever it is read. A product may need a permutation
/// copied, which should be done once.
bool is_free(const Operation& operation) {
  if (operation.kind != Kind::kPrimitive) return operation.kind != Kind::kCheck;
  if (operation.op == Op::kPermute) return false;
  return operation.op == Op::kIota ||
         runtime::info(operation.op).op_class == runtime::OpClass::kView;
}

/// Whether an op is safe only after some check: of its indices, or of its run-time extents.
bool may_be_guarded(const Operation& operation) {
  if (operation.kind != Kind::kPrimitive) return operation.kind == Kind::kCheck;
  const auto is_dynamic = [](const Value* value) { return !value->type.is_fixed(); };
  return operation.op == Op::kTake || operation.op == Op::kPut || operation.op == Op::kTakeAlong ||
         operation.op == Op::kScatter || operation.op == Op::kReduceSegments ||
         std::ranges::count(operation.attributes, runtime::kDynamic) > 0 ||
         std::ranges::any_of(operation.operands, is_dynamic);
}

class Hoister {
 public:
  bool run(ir::Graph& graph) {
    visit(graph.body);
    return changed_;
  }

 private:
  using Operations = absl::flat_hash_set<const Operation*>;

  /// Inner loops first, so that work can leave a whole nest. True if the region holds a check or a
  /// call.
  bool visit(Region& region) {
    bool has_check = false;
    for (auto& operation : std::exchange(region.operations, {})) {
      bool can_fail = has_effect(*operation);
      for (Region& inner : operation->regions) can_fail |= visit(inner);
      if (can_fail) fallible_.insert(operation.get());
      has_check |= can_fail;
      if (operation->kind == Kind::kWhile) hoist(operation->regions[0], region);
      region.operations.push_back(std::move(operation));
    }
    return has_check;
  }

  /// The ops that give the same on every trip, and may run before all those that do not.
  Operations find_invariants(const Region& body) const {
    Operations invariants;
    absl::flat_hash_set<const Value*> staying;
    for (const auto& argument : body.arguments) staying.insert(argument.get());
    const auto stays = [&](const Value* value) { return staying.contains(value); };
    bool is_after_check = false;
    for (const auto& operation : body.operations) {
      if (operation->regions.empty() && operation->kind != Kind::kCall &&
          std::ranges::none_of(operation->operands, stays) &&
          !(is_after_check && may_be_guarded(*operation))) {
        invariants.insert(operation.get());
        continue;
      }
      for (const auto& result : operation->results) staying.insert(result.get());
      is_after_check |= fallible_.contains(operation.get());
    }
    return invariants;
  }

  void hoist(Region& body, Region& outside) {
    const Operations invariants = find_invariants(body);
    Operations needed;
    const auto leaves = [&](const Operation& operation) {
      return invariants.contains(&operation) &&
             (!is_free(operation) || needed.contains(&operation));
    };
    for (const auto& operation : std::views::reverse(body.operations)) {
      if (!leaves(*operation)) continue;
      changed_ = true;
      for (const Value* operand : operation->operands) needed.insert(operand->producer);
    }
    for (auto& operation : std::exchange(body.operations, {})) {
      Region& home = leaves(*operation) ? outside : body;
      home.operations.push_back(std::move(operation));
    }
  }

  Operations fallible_;  // Checks and calls, and the ops that hold one.
  bool changed_ = false;
};

}  // namespace

bool hoist_loop_invariants(ir::Graph& graph) { return Hoister().run(graph); }

}  // namespace dy2st::passes
