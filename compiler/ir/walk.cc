#include "compiler/ir/walk.h"

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/container/flat_hash_map.h"

namespace dy2st::ir {
namespace {

using Copies = absl::flat_hash_map<const Value*, Value*>;

Region clone_region(const Region& region, Copies& copies) {
  Region copy;
  for (const auto& argument : region.arguments) {
    copies[argument.get()] = copy.add_argument(argument->type);
  }
  for (const auto& operation : region.operations) {
    Operation& twin = *copy.operations.emplace_back(std::make_unique<Operation>());
    twin.kind = operation->kind;
    twin.op = operation->op;
    twin.attributes = operation->attributes;
    twin.message = operation->message;
    twin.location = operation->location;
    for (const Value* operand : operation->operands) twin.operands.push_back(copies.at(operand));
    for (const Region& inner : operation->regions) {
      twin.regions.push_back(clone_region(inner, copies));
    }
    for (const auto& result : operation->results) {
      copies[result.get()] = twin.add_result(result->type);
    }
  }
  for (const Value* yield : region.yields) copy.yields.push_back(copies.at(yield));
  return copy;
}

bool has_kind(const Value* value, Kind kind) {
  return value->producer != nullptr && value->producer->kind == kind;
}

}  // namespace

void walk(const Region& region, absl::FunctionRef<void(const Operation&)> visit) {
  for (const auto& operation : region.operations) {
    visit(*operation);
    for (const Region& inner : operation->regions) walk(inner, visit);
  }
}

const Operation* produced_by(const Value* value, Op op) {
  return has_kind(value, Kind::kPrimitive) && value->producer->op == op ? value->producer : nullptr;
}

std::optional<int64_t> constant_bits(const Value* value) {
  if (!has_kind(value, Kind::kConstant)) return std::nullopt;
  return value->producer->attributes[0];
}

bool is_undefined(const Value* value) { return has_kind(value, Kind::kUndefined); }

Graph clone(const Graph& graph) {
  Copies copies;
  return {clone_region(graph.body, copies)};
}

}  // namespace dy2st::ir
