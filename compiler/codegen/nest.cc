#include "compiler/codegen/nest.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/placement.h"
#include "compiler/ir/graph.h"
#include "dy2st/dtype.h"
#include "runtime/op.h"
#include "runtime/sum_order.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

using ir::Op;

// Limits on one nest, which bound its registers and the time to compile it.
constexpr int64_t kMostCost = 2000;
constexpr size_t kMostOutputs = 96;
constexpr int64_t kStoreCost = 2;

/// Makes the axes of `shape` that need a loop the domain of `nest`.
AxisMap set_domain(Nest& nest, const Shape& shape, std::optional<size_t> reduced = std::nullopt) {
  AxisMap axes(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis].is_unit() && axis != reduced) continue;
    axes[axis] = nest.domain.size();
    if (axis == reduced) nest.reduction = Reduction{.axis = nest.domain.size()};
    nest.domain.push_back(shape[axis]);
  }
  if (nest.domain.empty()) nest.domain.emplace_back();
  return axes;
}

Nest store_nest(const ir::Operation& operation, const Placements& placements) {
  const ir::Value* value = operation.result();
  Nest nest;
  const Source source{value, set_domain(nest, placements.shapes().of(value)),
                      placements.has_flat_formula(value)};
  nest.outputs.push_back({&operation, Role::kStore, {source}, {}, {}});
  nest.cost = placements.formula_cost(value) + kStoreCost;
  return nest;
}

Nest total_nest(const ir::Operation& operation, const Placements& placements) {
  const ir::Value* value = total_source(operation);
  Nest nest;
  const Source source{value, set_domain(nest, placements.shapes().of(value)),
                      placements.reads_flat(value)};
  nest.outputs.push_back({&operation, Role::kTotal, {source}, {}, {}});
  nest.cost = placements.read_cost(value) + instruction_cost(operation);
  return nest;
}

/// Writes `value`, which may have rank 0, to a part of the result.
Nest window_nest(const ir::Operation& operation, Role role, const ir::Value* value,
                 const Shape& window, const Placements& placements) {
  Nest nest;
  const AxisMap axes = set_domain(nest, window);
  const Source source{value, value->type.rank() == 0 ? AxisMap{} : axes};
  nest.outputs.push_back({&operation, role, {source}, axes, {}});
  nest.cost = placements.read_cost(value) + kStoreCost;
  nest.exclusive = role != Role::kPiece && !is_bulk_update(operation);
  return nest;
}

Nest interleaved_nest(const ir::Operation& operation, const ir::Value* matrix,
                      const Placements& placements) {
  Nest nest;
  const AxisMap axes = set_domain(nest, placements.shapes().of(matrix), 0);
  Output output{&operation, Role::kReduce, {Source{matrix, axes}}, {}, {}};
  if (operation.op == Op::kMatmul) output.sources.push_back({operation.operands[1], {axes[0], {}}});
  for (const Source& source : output.sources) nest.cost += placements.read_cost(source.value);
  nest.cost += instruction_cost(operation);
  nest.outputs.push_back(std::move(output));
  nest.reduction = {.block = runtime::kLaneBlock,
                    .interleave = runtime::sum_lanes(matrix->type.dtype)};
  return nest;
}

/// Whether `flat` would lose its full vectors to the narrow rows of `other`.
bool would_narrow(const Nest& flat, const Nest& other) {
  const Extent& row = other.domain.back();
  return flat.is_flat() && flat.cost >= kHeavyCost && !other.is_flat() && other.domain.size() > 1 &&
         row.is_static() && row.size <= kNarrowRow;
}

/// Both choices must be met; 0 is no choice.
std::optional<int64_t> common_choice(int64_t a, int64_t b) {
  if (a != 0 && b != 0 && a != b) return std::nullopt;
  return std::max(a, b);
}

}  // namespace

bool Nest::is_flat() const {
  return std::ranges::all_of(outputs, [](const Output& output) { return output.sources[0].flat; });
}

bool Nest::covers(const Source& source) const {
  const auto used = std::ranges::count_if(source.axes, [](auto axis) { return axis.has_value(); });
  return source.flat || std::cmp_equal(used, domain.size());
}

bool Nest::reduces_long_axis() const {
  constexpr int64_t kShortest = 4 * runtime::kProductBlock;
  constexpr int64_t kLeastRatio = 16;
  if (!reduction || reduces(domain.size() - 1)) return false;
  const int64_t terms = ir::assumed(domain[reduction->axis].size);
  const auto rivals = std::ranges::count_if(
      domain, [&](const Extent& extent) { return ir::assumed(extent.size) > terms / kLeastRatio; });
  return terms >= kShortest && rivals == 1;
}

Nest reduction_nest(const ir::Operation& operation, bool in_lanes, const Placements& placements) {
  const ir::Value* first = operation.operands[0];
  if (const ir::Value* matrix = summed_down_columns(operation);
      matrix != nullptr && placements.is_inlined(first)) {
    return interleaved_nest(operation, matrix, placements);
  }
  const bool product = operation.op == Op::kMatmul;
  Shape shape = placements.shapes().of(first);
  const size_t reduced = product ? shape.size() - 1 : axis_of(operation);
  if (product) shape.push_back(placements.shapes().of(operation.result()).back());
  if (in_lanes) std::fill(shape.begin() + reduced + 1, shape.end(), Extent{});

  Nest nest;
  const AxisMap axes = set_domain(nest, shape, reduced);
  Output output{&operation, Role::kReduce, {Source{first, axes}}, {}, {}};
  nest.cost = placements.read_cost(first) + instruction_cost(operation);
  if (product) {  // The axes are [batch..., m, k, n].
    Source second{operation.operands[1], axes};
    second.axes.erase(second.axes.begin() + reduced - 1);
    output.sources[0].axes.pop_back();
    output.sources.push_back(second);
    const bool reuses_loads = !shape.back().is_unit() && !shape[reduced - 1].is_unit();
    nest.cost = reuses_loads ? 1 : nest.cost + placements.read_cost(second.value);
  }
  nest.outputs.push_back(std::move(output));

  const DType dtype = first->type.dtype;
  if (nest.reduction && runtime::is_float(dtype) && (product || operation.op == Op::kSum)) {
    const int64_t ordered_block = product ? runtime::kProductBlock : runtime::kRowBlock;
    nest.reduction->block = in_lanes ? runtime::kLaneBlock : ordered_block;
    nest.reduction->lanes = in_lanes ? runtime::sum_lanes(dtype) : 0;
  }
  return nest;
}

std::vector<Nest> nests_for(const ir::Operation& operation, const Placements& placements) {
  if (is_pointwise(operation)) return {store_nest(operation, placements)};
  if (is_total(operation)) return {total_nest(operation, placements)};
  const Shapes& shapes = placements.shapes();
  const auto& operands = operation.operands;
  switch (operation.op) {
    case Op::kUpdate:
      return {
          window_nest(operation, Role::kUpdate, operands[1], shapes.window(operation), placements)};
    case Op::kPut: {
      Nest nest =
          window_nest(operation, Role::kPut, operands[2], shapes.window(operation), placements);
      Output& output = nest.outputs[0];
      output.sources.push_back({operands[1], {output.window[axis_of(operation)]}});
      return {nest};
    }
    case Op::kConcat: {
      std::vector<Nest> nests;
      Shape offset = {Extent{.size = 0}};
      for (const ir::Value* piece : operands) {
        nests.push_back(window_nest(operation, Role::kPiece, piece, shapes.of(piece), placements));
        nests.back().outputs[0].offset = offset;
        const Extent& length = shapes.of(piece)[axis_of(operation)];
        if (length.is_static()) {
          offset[0].size += length.size;
        } else {
          offset.push_back(length);
        }
      }
      return nests;
    }
    default:
      return {reduction_nest(operation, sums_in_lanes(operation) == Known::kYes, placements)};
  }
}

bool try_fuse(Nest& nest, Nest& other, bool same_size) {
  if (nest.exclusive || other.exclusive || nest.cost + other.cost > kMostCost ||
      nest.outputs.size() >= kMostOutputs || would_narrow(nest, other) ||
      would_narrow(other, nest)) {
    return false;
  }
  std::optional<Reduction> reduction = nest.reduction ? nest.reduction : other.reduction;
  if (nest.reduction && other.reduction) {
    const auto block = common_choice(nest.reduction->block, other.reduction->block);
    const auto lanes = common_choice(nest.reduction->lanes, other.reduction->lanes);
    if (nest.reduction->axis != other.reduction->axis ||
        nest.reduction->interleave != other.reduction->interleave || !block || !lanes) {
      return false;
    }
    reduction = Reduction{nest.reduction->axis, *block, *lanes, nest.reduction->interleave};
  }
  if (nest.domain != other.domain) {
    if (!same_size && !same_numel(nest.domain, other.domain)) return false;
    const bool both_linear = nest.domain.size() == 1 && other.domain.size() == 1;
    if (!other.is_flat() && !both_linear) {
      if (!nest.is_flat()) return false;
      nest.domain = other.domain;
    }
  }
  nest.reduction = reduction;
  nest.cost += other.cost;
  std::ranges::move(other.outputs, std::back_inserter(nest.outputs));
  return true;
}

}  // namespace dy2st::codegen
