#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"

namespace dy2st::passes {
namespace {

using ir::Kind;
using ir::Operation;
using ir::Region;
using ir::Value;

/// The position of the yield that feeds the first result: a while yields its condition before it.
size_t first_result_yield(const Operation& operation) {
  return operation.kind == Kind::kWhile ? 1 : 0;
}

/// What the graph's results, checks and calls depend on. Starting from nothing, it also finds loop
/// state that feeds only itself.
class Liveness {
 public:
  explicit Liveness(const ir::Graph& graph) {
    ir::walk(graph.body, [&](const Operation& operation) {
      for (const Region& region : operation.regions) {
        for (const auto& inner : region.operations) parents_[inner.get()] = &operation;
        for (const auto& argument : region.arguments) loops_[argument.get()] = &operation;
      }
      if (has_effect(operation)) mark(&operation);
    });
    for (const Value* yield : graph.body.yields) mark(yield);
    while (!pending_.empty()) {
      const Value* value = pending_.back();
      pending_.pop_back();
      mark_sources(value);
    }
  }

  bool is_live(const Operation* operation) const { return operations_.contains(operation); }
  bool is_live(const Value* value) const { return values_.contains(value); }

 private:
  void mark(const Value* value) {
    if (values_.insert(value).second) pending_.push_back(value);
  }

  /// An op needs the control flow around it, and that needs its conditions.
  void mark(const Operation* operation) {
    while (operation != nullptr && operations_.insert(operation).second) {
      if (operation->kind == Kind::kWhile) {
        mark(operation->regions[0].yields[0]);
      } else {
        for (const Value* operand : operation->operands) mark(operand);
      }
      const auto parent = parents_.find(operation);
      operation = parent == parents_.end() ? nullptr : parent->second;
    }
  }

  void mark_sources(const Value* value) {
    if (const auto loop = loops_.find(value); loop != loops_.end()) {
      mark(loop->second->result(value->index));
    }
    const Operation* producer = value->producer;
    if (producer == nullptr) return;
    mark(producer);
    if (producer->kind == Kind::kWhile) mark(producer->operands[value->index]);
    for (const Region& region : producer->regions) {
      mark(region.yields[first_result_yield(*producer) + value->index]);
    }
  }

  absl::flat_hash_map<const Operation*, const Operation*> parents_;
  absl::flat_hash_map<const Value*, const Operation*> loops_;  // By their arguments.
  absl::flat_hash_set<const Operation*> operations_;
  absl::flat_hash_set<const Value*> values_;
  std::vector<const Value*> pending_;
};

/// Keeps the first `skipped` items, and those of the rest whose flag is set.
template <class Item>
void filter(std::vector<Item>& items, const std::vector<bool>& keep, size_t skipped = 0) {
  size_t kept = skipped;
  for (size_t i = 0; i < keep.size(); ++i) {
    if (keep[i]) std::swap(items[kept++], items[skipped + i]);
  }
  items.resize(kept);
}

void filter_definitions(std::vector<std::unique_ptr<Value>>& values,
                        const std::vector<bool>& keep) {
  filter(values, keep);
  for (size_t i = 0; i < values.size(); ++i) values[i]->index = static_cast<int>(i);
}

bool remove_dead_results(Operation& operation, const Liveness& liveness) {
  std::vector<bool> keep(operation.results.size());
  for (size_t i = 0; i < keep.size(); ++i) keep[i] = liveness.is_live(operation.result(i));
  filter_definitions(operation.results, keep);
  for (Region& region : operation.regions) {
    filter(region.yields, keep, first_result_yield(operation));
  }
  if (operation.kind == Kind::kWhile) {
    filter(operation.operands, keep);
    filter_definitions(operation.regions[0].arguments, keep);
  }
  return operation.results.size() != keep.size();
}

bool sweep(Region& region, const Liveness& liveness) {
  const auto is_dead = [&](const auto& operation) { return !liveness.is_live(operation.get()); };
  bool changed = std::erase_if(region.operations, is_dead) > 0;
  for (const auto& operation : region.operations) {
    if (operation->regions.empty()) continue;
    changed |= remove_dead_results(*operation, liveness);
    for (Region& inner : operation->regions) changed |= sweep(inner, liveness);
  }
  return changed;
}

}  // namespace

bool remove_dead_code(ir::Graph& graph) { return sweep(graph.body, Liveness(graph)); }

}  // namespace dy2st::passes
