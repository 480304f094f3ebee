#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/substitution.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::passes {
namespace {

using ir::Kind;
using ir::Op;
using ir::Operation;
using ir::Region;
using ir::Value;
using runtime::OpClass;
using Values = std::vector<Value*>;

/// A test may end up computed twice a trip, so it must be short.
constexpr size_t kMostOps = 16;
/// A smaller tensor is as good as in registers, where there are no passes to save.
constexpr int64_t kFewestElements = 64;

bool is_large(const Value* value) {
  return value->type.is_fixed() && ir::assumed_numel(value->type) >= kFewestElements;
}

bool has_class(const Operation* operation, OpClass op_class) {
  return operation != nullptr && operation->kind == Kind::kPrimitive &&
         runtime::info(operation->op).op_class == op_class;
}

/// Can run anywhere, and is a few instructions.
bool is_cheap_and_safe(const Operation& operation) {
  const auto is_fixed = [](const Value* value) { return value->type.is_fixed(); };
  const bool is_slow = (operation.op >= Op::kExp && operation.op <= Op::kErf) ||
                       operation.op == Op::kPow || operation.op == Op::kLibm;
  return (has_class(&operation, OpClass::kElementwise) || has_class(&operation, OpClass::kView)) &&
         !is_slow && std::ranges::all_of(operation.operands, is_fixed) &&
         std::ranges::count(operation.attributes, runtime::kDynamic) == 0;
}

void substitute(Region& region, const Substitution& substitution) {
  for (const auto& operation : region.operations) {
    substitution.apply(operation->operands);
    for (Region& inner : operation->regions) substitute(inner, substitution);
  }
  substitution.apply(region.yields);
}

/// A reduction, as a function of some of a loop's state.
struct Test {
  /// In order; the last is the reduction.
  std::vector<const Operation*> operations;
  Values state;

  /// Appends a copy that reads `inputs` in place of the state. Gives the copy of each result.
  Values copy(const Values& inputs, Region& region, size_t count) const {
    absl::flat_hash_map<const Value*, Value*> copies;
    for (size_t i = 0; i < state.size(); ++i) copies[state[i]] = inputs[i];
    Values results;
    for (size_t i = 0; i < count; ++i) {
      const Operation& operation = *operations[i];
      Values operands = operation.operands;
      for (Value*& operand : operands)
        operand = copies.contains(operand) ? copies[operand] : operand;
      results.push_back(ir::Builder(region, operation.location)
                            .primitive(operation.op, std::move(operands), operation.attributes));
      copies[operation.result()] = results.back();
    }
    return results;
  }

  Value* apply(const Values& inputs, Region& region) const {
    return copy(inputs, region, operations.size()).back();
  }
};

class Carrier {
 public:
  Carrier(Operation& loop, Region& outside)
      : loop_(&loop), body_(&loop.regions[0]), outside_(&outside) {
    for (const auto& operation : body_->operations) inside_.insert(operation.get());
  }

  bool run() {
    for (const auto& operation : body_->operations) {
      if (operation->kind != Kind::kCond) continue;
      const Operation* reduction = reduction_behind(operation->operands[0]);
      test_ = {};
      if (reduction == nullptr || !gather(*reduction)) continue;
      Values next;
      for (const Value* state : test_.state) next.push_back(body_->yields[state->index + 1]);
      if (!is_made_in_branch(next, *body_)) continue;
      carry(*reduction, next);
      return true;
    }
    return false;
  }

 private:
  /// The reduction of a large tensor from which a few scalar ops make `value`.
  const Operation* reduction_behind(const Value* value, int depth = 4) const {
    const Operation* producer = value->producer;
    if (depth == 0 || !inside_.contains(producer)) return nullptr;
    if (has_class(producer, OpClass::kReduction)) {
      return is_large(producer->operands[0]) ? producer : nullptr;
    }
    if (!has_class(producer, OpClass::kElementwise)) return nullptr;
    for (const Value* operand : producer->operands) {
      if (const Operation* found = reduction_behind(operand, depth - 1)) return found;
    }
    return nullptr;
  }

  bool is_state(const Value* value) const {
    const auto index = static_cast<size_t>(value->index);
    return index < body_->arguments.size() && body_->arguments[index].get() == value;
  }

  bool gather(const Operation& operation, size_t depth = 0) {
    for (Value* operand : operation.operands) {
      const Operation* producer = operand->producer;
      if (is_state(operand)) {
        if (std::ranges::count(test_.state, operand) == 0) test_.state.push_back(operand);
      } else if (inside_.contains(producer) &&
                 std::ranges::count(test_.operations, producer) == 0) {
        if (depth == kMostOps || !is_cheap_and_safe(*producer) || !gather(*producer, depth + 1)) {
          return false;
        }
      }
    }
    test_.operations.push_back(&operation);
    return test_.operations.size() <= kMostOps;
  }

  /// The cond in `region` of which all of `values` are results, leaving aside unchanged state.
  Operation* common_cond(const Values& values, const Region& region) const {
    Operation* cond = nullptr;
    for (const Value* value : values) {
      if (is_state(value)) continue;
      if (value->producer == nullptr || (cond != nullptr && value->producer != cond))
        return nullptr;
      cond = value->producer;
    }
    if (cond == nullptr || cond->kind != Kind::kCond) return nullptr;
    const auto is_cond = [&](const auto& operation) { return operation.get() == cond; };
    const bool is_here =
        &region == body_ ? inside_.contains(cond) : std::ranges::any_of(region.operations, is_cond);
    return is_here ? cond : nullptr;
  }

  static Values in_branch(Values values, const Operation& cond, const Region& branch) {
    for (Value*& value : values)
      value = value->producer == &cond ? branch.yields[value->index] : value;
    return values;
  }

  /// Whether some path has a pass of its own that makes the next state, for the test to join.
  bool is_made_in_branch(const Values& next, const Region& region) const {
    if (const Operation* cond = common_cond(next, region)) {
      return std::ranges::any_of(cond->regions, [&](const Region& branch) {
        return is_made_in_branch(in_branch(next, *cond, branch), branch);
      });
    }
    return &region != body_ && std::ranges::any_of(next, [&](const Value* value) {
      return has_class(value->producer, OpClass::kElementwise) &&
             !inside_.contains(value->producer) && is_large(value);
    });
  }

  /// The test of the next state, computed as near as can be to where that is made.
  Value* test_of(const Values& next, Value* carried, Region& region) const {
    if (next == test_.state) return carried;
    if (std::ranges::any_of(next, ir::is_undefined))
      return ir::Builder(region).undefined(carried->type);
    Operation* cond = common_cond(next, region);
    if (cond == nullptr) return test_.apply(next, region);
    for (Region& branch : cond->regions) {
      branch.yields.push_back(test_of(in_branch(next, *cond, branch), carried, branch));
    }
    return cond->add_result(carried->type);
  }

  /// Gives a branch its own copy of what it shares with the test, which could otherwise not go.
  void copy_into(Region& branch) const {
    auto operations = std::exchange(branch.operations, {});
    const Values copies = test_.copy(test_.state, branch, test_.operations.size() - 1);
    Substitution substitution;
    for (size_t i = 0; i < copies.size(); ++i)
      substitution.add(test_.operations[i]->result(), copies[i]);
    for (auto& operation : operations) branch.operations.push_back(std::move(operation));
    substitute(branch, substitution);
  }

  void carry(const Operation& reduction, const Values& next) {
    Values initial;
    for (const Value* state : test_.state) initial.push_back(loop_->operands[state->index]);
    loop_->operands.push_back(test_.apply(initial, *outside_));
    Value* carried = body_->add_argument(reduction.result()->type);
    loop_->add_result(carried->type);
    Operation& cond = *common_cond(next, *body_);
    body_->yields.push_back(test_of(next, carried, *body_));
    for (Region& branch : cond.regions) copy_into(branch);
    Substitution substitution;
    substitution.add(reduction.result(), carried);
    substitute(*body_, substitution);
  }

  Operation* loop_;
  Region* body_;
  Region* outside_;
  absl::flat_hash_set<const Operation*> inside_;  // At the body's top level.
  Test test_;
};

bool visit(Region& region) {
  bool changed = false;
  for (auto& operation : std::exchange(region.operations, {})) {
    for (Region& inner : operation->regions) changed |= visit(inner);
    if (operation->kind == Kind::kWhile) changed |= Carrier(*operation, region).run();
    region.operations.push_back(std::move(operation));
  }
  return changed;
}

}  // namespace

bool carry_loop_tests(ir::Graph& graph) { return visit(graph.body); }

}  // namespace dy2st::passes
