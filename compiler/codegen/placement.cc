#include "compiler/codegen/placement.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/ir/graph.h"
#include "compiler/ir/walk.h"

namespace dy2st::codegen {
namespace {

using ir::Op;

// Limits on one inlined formula. They bound the size of a loop's body and all recursion.
constexpr int64_t kMostCost = 400;
constexpr int kMostDepth = 64;

/// How a value is used, looking through the views of it.
struct Usage {
  int consumers = 0;
  /// Some consumer reads an element more than once.
  bool reread = false;
  /// Some consumer takes a whole buffer.
  bool needs_buffer = false;
  int deepest_loop = 0;
  /// Times count backward, so this is the last read.
  int64_t least_time = 0;

  void merge(const Usage& other) {
    least_time = consumers == 0 ? other.least_time : std::min(least_time, other.least_time);
    consumers += other.consumers;
    reread |= other.reread;
    needs_buffer |= other.needs_buffer;
    deepest_loop = std::max(deepest_loop, other.deepest_loop);
  }
};

bool is_overwrite(const ir::Operation& operation) {
  return is_primitive(operation, Op::kUpdate) || is_primitive(operation, Op::kPut);
}

/// Costs nothing to repeat.
bool is_free(const ir::Operation& operation) {
  return is_view(operation) || is_primitive(operation, Op::kIota) ||
         operation.kind == ir::Kind::kUndefined;
}

/// One instruction on one stream of memory and some broadcasts, as in `matrix + row`.
bool is_cheaper_than_storing(const ir::Operation& operation) {
  if (!is_elementwise(operation) || instruction_cost(operation) > 1) return false;
  int streams = 0;
  for (const ir::Value* operand : operation.operands) {
    const ir::Operation* broadcast = ir::produced_by(operand, Op::kBroadcast);
    if (is_tiny(operand->type) || (broadcast != nullptr && !is_reshaping(*broadcast))) continue;
    if (operand->producer != nullptr && is_pointwise(*operand->producer)) return false;
    ++streams;
  }
  return streams <= 1;
}

bool rereads(const ir::Operation& operation, const ir::Value* input) {
  if (operation.kind != ir::Kind::kPrimitive) return false;
  const runtime::Extents& result = operation.result()->type.extents;
  switch (operation.op) {
    case Op::kBroadcast:
      return !is_reshaping(operation);
    case Op::kTake:
      return input == operation.operands[0] || operation.operands[0]->type.rank() > 1;
    case Op::kPut:
      return input == operation.operands[1] && result.size() > 1;
    case Op::kMatmul:
      return (input == operation.operands[0] && result.back() != 1) ||
             (input == operation.operands[1] && result[result.size() - 2] != 1);
    default:
      return false;
  }
}

bool takes_buffer(const ir::Operation& operation, const ir::Value* input) {
  return (is_overwrite(operation) && input == operation.operands[0]) || is_routine(operation) ||
         is_append(operation);
}

/// The slice that an append starts with, if that is a run of a vector with a buffer of its own. The
/// run can then grow in that buffer, as in `x = concat({x[0:n], y})`.
const ir::Operation* leading_run(const ir::Operation& append) {
  const ir::Operation* slice = ir::produced_by(append.operands[0], Op::kSlice);
  if (slice == nullptr || !is_consecutive_slice(*slice) ||
      std::ranges::count(append.operands, slice->result()) > 1) {
    return nullptr;
  }
  const ir::Value* whole = slice->operands[0];
  const bool has_buffer = whole->producer == nullptr || !is_pointwise(*whole->producer);
  return has_buffer && whole->type.rank() == 1 && !whole->type.is_fixed() ? slice : nullptr;
}

bool has_one_axis(const ir::Type& type) {
  return std::ranges::count_if(type.extents, [](int64_t size) { return size != 1; }) <= 1;
}

bool is_heavy_on_narrow_rows(const ir::Operation& operation) {
  const ir::Type& type = operation.result()->type;
  return is_elementwise(operation) && instruction_cost(operation) >= kHeavyCost &&
         !has_one_axis(type) && type.extents.back() > 1 && type.extents.back() <= kNarrowRow;
}

}  // namespace

/// A backward walk places each value by its uses. A forward walk then moves into memory the
/// formulas that grew too large, or that a consumer cannot read well.
class Placements::Chooser {
 public:
  explicit Chooser(Placements& placements) : placements_(&placements) {}

  void place(const ir::Region& region, int loop_depth) {
    for (const ir::Value* value : region.yields) hand_over(value, loop_depth);
    for (const auto& operation : std::views::reverse(region.operations)) {
      const bool loops = operation->kind == ir::Kind::kWhile;
      for (const ir::Region& nested : operation->regions)
        place(nested, loop_depth + (loops ? 1 : 0));
      ++time_;
      if (operation->kind == ir::Kind::kCall) {
        for (const ir::Value* operand : operation->operands) usages_[operand].needs_buffer = true;
      } else if (operation->regions.empty() && !operation->results.empty()) {
        place(*operation, loop_depth);
        continue;
      }
      for (const auto& result : operation->results) hold(result.get());
      for (const ir::Value* operand : operation->operands) hand_over(operand, loop_depth);
    }
    for (const auto& argument : region.arguments) hold(argument.get());
  }

  void refine(const ir::Operation& operation) {
    if (!operation.regions.empty() || has_effect(operation)) return;
    if (placements_->of(operation.result()) == Placement::kUnused) return;
    if (is_reshaping(operation) && !keeps_axes(operation) &&
        !placements_->reads_flat(operation.operands[0])) {
      store(operation.operands[0]);
    }
    if (is_heavy_on_narrow_rows(operation)) {
      for (const ir::Value* operand : operation.operands) {
        if (!placements_->reads_flat(operand)) store(operand);
      }
    }
    if (is_pointwise(operation)) {
      measure(operation);
    } else if (operation.op == Op::kMatmul) {
      refine_product(operation);
    } else if (is_overwrite(operation) && !is_bulk_update(operation)) {
      // It writes in place, so its other operands must be complete before it starts.
      const ir::Value* base = placements_->storage_of(operation.operands[0]);
      for (const ir::Value* operand : operation.operands | std::views::drop(1)) {
        if (reads(operand, base)) store(operand);
      }
    }
  }

 private:
  Facts& facts(const ir::Value* value) { return placements_->facts_[value]; }

  void hold(const ir::Value* value) {
    facts(value).placement = is_tiny(value->type) ? Placement::kRegisters : Placement::kMemory;
  }

  void store(const ir::Value* value) {
    if (placements_->is_inlined(value)) hold(value);
  }

  void hand_over(const ir::Value* value, int loop_depth) {
    usages_[value].merge({.consumers = 1,
                          .needs_buffer = !ir::is_undefined(value),
                          .deepest_loop = loop_depth,
                          .least_time = time_});
  }

  void place(const ir::Operation& operation, int loop_depth) {
    const ir::Value* value = operation.result();
    const Usage usage = usages_[value];
    if (usage.consumers == 0) return;
    Usage passed{.consumers = 1, .deepest_loop = loop_depth, .least_time = time_};
    if (should_inline(operation, usage, loop_depth)) {
      facts(value).placement = Placement::kInlined;
      passed = usage;
    } else {
      hold(value);
    }
    for (const ir::Value* input : placements_->inputs(operation)) {
      Usage use = passed;
      use.reread |= rereads(operation, input);
      use.needs_buffer |= takes_buffer(operation, input);
      usages_[input].merge(use);
    }
    if (is_overwrite(operation) || is_append(operation))
      overwritten_at_[operation.operands[0]] = time_;
    if (const ir::Operation* run = is_append(operation) ? leading_run(operation) : nullptr) {
      leading_runs_.insert(run);
      overwritten_at_[run->operands[0]] = time_;
    }
  }

  bool should_inline(const ir::Operation& operation, const Usage& usage, int loop_depth) const {
    if (is_tiny(operation.result()->type) || !is_pointwise(operation)) return false;
    if (usage.needs_buffer) {
      return is_reshaping(operation) ||
             (usage.consumers == 1 && leading_runs_.contains(&operation));
    }
    if (is_primitive(operation, Op::kSlice) || is_primitive(operation, Op::kTake)) {
      // Copying the part now lets the whole be updated in place.
      const auto overwritten = overwritten_at_.find(operation.operands[0]);
      if (overwritten != overwritten_at_.end() && usage.least_time < overwritten->second) {
        return false;
      }
    }
    if (is_free(operation)) return true;
    return (usage.consumers == 1 || is_cheaper_than_storing(operation)) && !usage.reread &&
           usage.deepest_loop == loop_depth;
  }

  void measure(const ir::Operation& operation) {
    int64_t cost = instruction_cost(operation);
    int depth = 0;
    bool flat_inputs = true;
    for (const ir::Value* input : placements_->inputs(operation)) {
      cost += placements_->read_cost(input);
      flat_inputs &= placements_->reads_flat(input);
      if (placements_->is_inlined(input)) depth = std::max(depth, depths_[input]);
    }
    if (is_reduction(operation)) cost *= term_count(operation);

    const ir::Value* value = operation.result();
    const bool passes_flat =
        is_elementwise(operation) || is_reshaping(operation) || is_consecutive_slice(operation) ||
        operation.kind == ir::Kind::kUndefined ||
        (is_primitive(operation, Op::kBroadcast) && operation.operands[0]->type.numel() == 1);
    facts(value).flat = has_one_axis(value->type) || (passes_flat && flat_inputs);
    facts(value).cost = cost;
    depths_[value] = depth + 1;
    if (cost > kMostCost || depth >= kMostDepth) store(value);
  }

  void refine_product(const ir::Operation& product) {
    if (calls_onednn(product) != Known::kNo) {
      for (const ir::Value* operand : product.operands) {
        if (!is_view_of_buffer(operand)) store(operand);
      }
      if (typically_calls_onednn(product)) return;
    }
    if (summed_down_columns(product) != nullptr) return;
    // Vectors run along the rows of the matrix that is streamed.
    const ir::Value* streamed =
        product.operands[product.result()->type.extents.back() == 1 ? 0 : 1];
    // One that is read many times is also worth copying just to bring its rows together.
    const bool is_panels =
        ir::produced_by(streamed, Op::kPermute) != nullptr && rereads(product, streamed);
    if (!placements_->is_inlined(streamed) || !(is_panels || is_transposed(streamed))) return;
    facts(streamed).packed_view = is_view_of_buffer(streamed);
    store(streamed);
  }

  bool is_view_of_buffer(const ir::Value* value) const {
    while (placements_->is_inlined(value) && is_view(*value->producer)) {
      value = value->producer->operands[0];
    }
    return placements_->of(value) == Placement::kMemory;
  }

  bool is_transposed(const ir::Value* value) const {
    for (; placements_->is_inlined(value) && is_view(*value->producer);
         value = value->producer->operands[0]) {
      if (is_transposition(*value->producer)) return true;
    }
    return false;
  }

  bool reads(const ir::Value* value, const ir::Value* buffer) const {
    if (!placements_->is_inlined(value)) return value == buffer;
    return std::ranges::any_of(placements_->inputs(*value->producer),
                               [&](const ir::Value* input) { return reads(input, buffer); });
  }

  Placements* placements_;
  int64_t time_ = 0;
  absl::flat_hash_map<const ir::Value*, Usage> usages_;
  absl::flat_hash_map<const ir::Value*, int64_t> overwritten_at_;
  absl::flat_hash_set<const ir::Operation*> leading_runs_;
  absl::flat_hash_map<const ir::Value*, int> depths_;
};

Placements::Placements(const ir::Graph& graph) : shapes_(graph) {
  Chooser chooser(*this);
  chooser.place(graph.body, 0);
  ir::walk(graph.body, [&](const ir::Operation& operation) { chooser.refine(operation); });
}

Placement Placements::of(const ir::Value* value) const {
  const auto found = facts_.find(value);
  return found == facts_.end() ? Placement::kUnused : found->second.placement;
}

const ir::Value* Placements::storage_of(const ir::Value* value) const {
  while (is_inlined(value) && is_reshaping(*value->producer)) value = value->producer->operands[0];
  return value;
}

std::vector<const ir::Value*> Placements::inputs(const ir::Operation& operation) const {
  if (is_total(operation)) {
    const ir::Value* source = total_source(operation);
    return {source};
  }
  std::vector<const ir::Value*> inputs;
  if (is_primitive(operation, Op::kExtent)) {
    const Extent& extent = shapes_.of(operation.operands[0])[axis_of(operation)];
    if (!extent.is_static()) inputs.push_back(extent.origin);
    return inputs;
  }
  absl::flat_hash_set<const ir::Value*> seen;
  std::ranges::copy_if(operation.operands, std::back_inserter(inputs),
                       [&](const ir::Value* operand) { return seen.insert(operand).second; });
  return inputs;
}

}  // namespace dy2st::codegen
