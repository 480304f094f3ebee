#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/rules.h"

namespace dy2st::passes::rules {
namespace {

using ir::Kind;
using ir::Operation;
using ir::Region;
using ir::Value;

template <class Definitions>
bool have_types_of(std::span<Value* const> values, const Definitions& definitions) {
  return std::ranges::equal(values, definitions, [](const Value* value, const auto& definition) {
    return value->type == definition->type;
  });
}

/// Puts the ops of `region` in the place of `operation`. Its last yields become the results.
void inline_region(Operation& operation, Region& region, Rewriter& rewriter) {
  rewriter.splice(region);
  const std::span<Value* const> yields = std::span(region.yields).last(operation.results.size());
  for (const auto& result : operation.results)
    rewriter.replace(result.get(), yields[result->index]);
}

std::optional<bool> truth(const Value* value) {
  const std::optional<int64_t> bits = ir::constant_bits(value);
  if (!bits || value->type.dtype != bool_) return std::nullopt;
  return *bits != 0;
}

/// The ops directly inside an operation. What it yields is theirs, an argument, or from outside.
class Interior {
 public:
  explicit Interior(const Operation& operation) {
    for (const Region& region : operation.regions) {
      for (const auto& inner : region.operations) operations_.insert(inner.get());
    }
  }
  bool defines(const Value* value) const { return operations_.contains(value->producer); }

 private:
  absl::flat_hash_set<const Operation*> operations_;
};

/// What can stand for a result of `cond`, given what the two branches yield for it; or null.
Value* merged_yield(const Operation& cond, Value* if_true, Value* if_false,
                    const Interior& interior, ir::Builder& builder) {
  if (truth(if_true) == true && truth(if_false) == false) return cond.operands[0];
  if (truth(if_true) == false && truth(if_false) == true) {
    return builder.primitive(ir::Op::kNot, {cond.operands[0]});
  }
  if (!interior.defines(if_true) && (if_false == if_true || ir::is_undefined(if_false))) {
    return if_true;
  }
  return !interior.defines(if_false) && ir::is_undefined(if_true) ? if_false : nullptr;
}

}  // namespace

Value* fold_exit_code_test(const Operation& operation, ir::Builder& builder) {
  if (operation.op != ir::Op::kEqual) return nullptr;
  const Value* code = operation.operands[0];
  const Operation* cond = code->producer;
  if (cond == nullptr || cond->kind != Kind::kCond || !runtime::is_integer(code->type.dtype)) {
    return nullptr;
  }
  const auto wanted = ir::constant_bits(operation.operands[1]);
  const auto if_true = ir::constant_bits(cond->regions[0].yields[code->index]);
  const auto if_false = ir::constant_bits(cond->regions[1].yields[code->index]);
  if (!wanted || !if_true || !if_false) return nullptr;
  if ((if_true == wanted) == (if_false == wanted)) {
    return builder.constant(bool_, if_true == wanted ? 1 : 0);
  }
  return if_true == wanted ? cond->operands[0]
                           : builder.primitive(ir::Op::kNot, {cond->operands[0]});
}

bool remove_check_that_holds(Operation& operation, Rewriter& /*rewriter*/) {
  return operation.kind == Kind::kCheck && truth(operation.operands[0]) == true;
}

bool inline_constant_cond(Operation& operation, Rewriter& rewriter) {
  if (operation.kind != Kind::kCond) return false;
  const std::optional<bool> condition = truth(operation.operands[0]);
  if (!condition) return false;
  Region& taken = operation.regions[*condition ? 0 : 1];
  if (!have_types_of(taken.yields, operation.results)) return false;
  inline_region(operation, taken, rewriter);
  return true;
}

bool forward_cond_results(Operation& operation, Rewriter& rewriter) {
  if (operation.kind != Kind::kCond) return false;
  const Interior interior(operation);
  ir::Builder builder = rewriter.builder_for(operation);
  for (const auto& result : operation.results) {
    if (rewriter.is_replaced(result.get())) continue;
    Value* if_true = operation.regions[0].yields[result->index];
    Value* if_false = operation.regions[1].yields[result->index];
    if (Value* merged = merged_yield(operation, if_true, if_false, interior, builder)) {
      rewriter.replace(result.get(), merged);
    }
  }
  return false;
}

bool inline_single_trip(Operation& operation, Rewriter& rewriter) {
  if (operation.kind != Kind::kWhile) return false;
  Region& body = operation.regions[0];
  if (truth(body.yields[0]) != false || !have_types_of(operation.operands, body.arguments) ||
      !have_types_of(std::span(body.yields).subspan(1), operation.results)) {
    return false;
  }
  for (const auto& argument : body.arguments) {
    rewriter.replace(argument.get(), operation.operands[argument->index]);
  }
  inline_region(operation, body, rewriter);
  return true;
}

bool forward_invariant_state(Operation& operation, Rewriter& rewriter) {
  if (operation.kind != Kind::kWhile) return false;
  const Region& body = operation.regions[0];
  for (size_t i = 0; i < body.arguments.size(); ++i) {
    Value* initial = operation.operands[i];
    Value* next = body.yields[i + 1];
    if (next != body.arguments[i].get() && rewriter.resolve(next) != initial) continue;
    rewriter.replace(body.arguments[i].get(), initial);
    rewriter.replace(operation.result(i), initial);
  }
  return false;
}

}  // namespace dy2st::passes::rules
