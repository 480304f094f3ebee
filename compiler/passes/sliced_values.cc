#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/shapes.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/substitution.h"
#include "runtime/op.h"

namespace dy2st::passes {
namespace {

using ir::Operation;
using ir::Value;

// Every op that is split is repeated for each slice.
constexpr int kMostSlices = 4;
constexpr int kDeepest = 16;
/// Shorter runs would leave vectors mostly empty.
constexpr int64_t kShortestRun = 16;

bool is_dense_slice(const Operation& operation) {
  if (operation.kind != ir::Kind::kPrimitive || operation.op != ir::Op::kSlice ||
      operation.operands.size() > 1 || operation.attributes.empty()) {
    return false;
  }
  const auto* last = operation.attributes.end();
  return last[-2] == 1 && ir::assumed(last[-1]) >= kShortestRun;
}

class Splitter {
 public:
  bool run(ir::Graph& graph) {
    count_uses(graph.body);
    visit(graph.body);
    return changed_;
  }

 private:
  struct Uses {
    const ir::Region* home = nullptr;
    int all = 0;
    int slices = 0;  // In its home, where they run as often as it does.
    double sliced_elements = 0;
  };

  void count_uses(const ir::Region& region) {
    for (const auto& operation : region.operations) {
      for (const Value* operand : operation->operands) ++uses_[operand].all;
      for (const auto& result : operation->results) uses_[result.get()].home = &region;
      for (const ir::Region& inner : operation->regions) count_uses(inner);
      if (!is_dense_slice(*operation)) continue;
      Uses& uses = uses_[operation->operands[0]];
      uses.slices += uses.home == &region ? 1 : 0;
      uses.sliced_elements += ir::assumed_numel(operation->result()->type);
    }
    for (const Value* value : region.yields) ++uses_[value].all;
  }

  bool is_elementwise_in(const Value* value, const ir::Region& region) {
    const Operation* producer = value->producer;
    const auto is_fixed = [](const Value* operand) { return operand->type.is_fixed(); };
    return uses_[value].home == &region && producer->kind == ir::Kind::kPrimitive &&
           runtime::info(producer->op).op_class == runtime::OpClass::kElementwise &&
           std::ranges::all_of(producer->operands, is_fixed);
  }

  bool should_split(const Value* value, const ir::Region& region) {
    const Uses uses = uses_[value];
    return uses.slices == uses.all && uses.slices > 1 && uses.slices <= kMostSlices &&
           uses.sliced_elements <= ir::assumed_numel(value->type) &&
           is_elementwise_in(value, region);
  }

  Value* compute_part(const Value* value, const Operation& slice, ir::Region& region, int depth) {
    const Operation& producer = *value->producer;
    ir::Builder builder(region, producer.location);
    std::vector<Value*> parts = producer.operands;
    for (Value*& part : parts) {
      if (part->type.rank() == 0) continue;
      part = depth < kDeepest && uses_[part].all == 1 && is_elementwise_in(part, region)
                 ? compute_part(part, slice, region, depth + 1)
                 : builder.primitive(ir::Op::kSlice, {part}, slice.attributes);
    }
    return builder.primitive(producer.op, std::move(parts), producer.attributes);
  }

  void visit(ir::Region& region) {
    for (auto& operation : std::exchange(region.operations, {})) {
      substitution_.apply(operation->operands);
      for (ir::Region& inner : operation->regions) visit(inner);
      if (is_dense_slice(*operation) && should_split(operation->operands[0], region)) {
        substitution_.add(operation->result(),
                          compute_part(operation->operands[0], *operation, region, 0));
        changed_ = true;
      }
      region.operations.push_back(std::move(operation));
    }
    substitution_.apply(region.yields);
  }

  absl::flat_hash_map<const Value*, Uses> uses_;
  Substitution substitution_;
  bool changed_ = false;
};

}  // namespace

bool split_sliced_values(ir::Graph& graph) { return Splitter().run(graph); }

}  // namespace dy2st::passes
