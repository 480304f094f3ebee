#include "compiler/codegen/tiling.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "compiler/codegen/nest.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/placement.h"
#include "compiler/codegen/reads.h"
#include "compiler/codegen/target.h"
#include "dy2st/dtype.h"
#include "runtime/sum_order.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

using ir::kAssumedExtent;

constexpr int64_t kMostRows = 8;
constexpr int kTransposedRows = 16;
/// An inner loop is unrolled until it has about this many instructions.
constexpr int64_t kBodyCost = 160;
constexpr int64_t kEnoughTasks = 8;
constexpr int64_t kEnoughBlocks = 4;
/// Enough that two threads never write one cache line.
constexpr int64_t kFlatTaskLength = 64;
constexpr int64_t kLongSweepPoints = int64_t{1} << 17;
constexpr int64_t kSweepTaskPoints = 8192;
constexpr int64_t kBandTileElements = 4096;
constexpr int64_t kFewestTileRows = 16;
constexpr int64_t kMostTileRows = 256;

int64_t size_or_assumed(const Extent& extent) { return ir::assumed(extent.size); }

/// The points for each of a nest's rows, from 1 to kAssumedExtent.
int64_t row_points(const Nest& nest) {
  const double points = assumed_numel(Shape(nest.domain.begin() + 1, nest.domain.end()));
  return static_cast<int64_t>(std::clamp<double>(points, 1, kAssumedExtent));
}

int64_t round_down(int64_t n) {
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::max<int64_t>(n, 1))));
}

int64_t round_up(int64_t n) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(n)));
}

/// Of the narrowest numbers that the nest streams, which count as 4 unless all are bytes. Bools are
/// masks, and take any width.
int64_t element_bytes(const Nest& nest, const Placements& placements) {
  bool wide = false;
  bool narrow = false;
  bool only_bytes = !nest.reduction;
  const auto note = [&](const ir::Value* value) {
    if (value->type.dtype == bool_ || value->type.rank() == 0) return;
    (runtime::size_of(value->type.dtype) == 8 ? wide : narrow) = true;
    only_bytes &= runtime::size_of(value->type.dtype) == 1;
  };
  for (const Output& output : nest.outputs) note(output.sources[0].value);
  const Reads reads(nest, placements);
  for (const Read& read : reads.all()) note(read.value);
  if (narrow && only_bytes) return 1;
  return wide && !narrow ? 8 : 4;
}

int64_t task_count(const Nest& nest, const Split& split) {
  return (size_or_assumed(nest.domain[split.axis]) + split.task_length - 1) / split.task_length;
}

}  // namespace

RegisterTile register_tile(const Nest& nest, const Placements& placements, const Target& target) {
  const int64_t bytes = element_bytes(nest, placements);
  RegisterTile tile;
  tile.work = nest.cost * bytes / 4;
  const std::optional<int64_t> points = static_numel(nest.domain);
  if (points && *points <= kTinyElements && !nest.reduction) {
    tile.unrolled = true;
    return tile;
  }
  const int64_t native = target.vector_bytes / bytes;
  const size_t last = nest.domain.size() - 1;
  const int64_t length =
      nest.is_flat() ? points.value_or(kAssumedExtent) : size_or_assumed(nest.domain[last]);
  if (!nest.reduction) {
    tile.lanes = static_cast<int>(std::min(native, round_up(length)));
    if (last > 0 && !nest.exclusive && Reads(nest, placements).transposes() && !nest.is_flat()) {
      tile.row_axis = last - 1;
      tile.rows = kTransposedRows;
    }
    return tile;
  }

  for (size_t axis = 0; axis < last; ++axis) {
    if (!nest.reduces(axis)) tile.row_axis = axis;
  }
  const int64_t reductions = std::ranges::count(nest.outputs, Role::kReduce, &Output::role);
  const int64_t accumulators =
      round_down(std::min(target.vector_registers / 2 / reductions, kBodyCost / nest.cost));
  int64_t lanes = nest.reduction->lanes;
  if (lanes == 0 && nest.reduces(last)) lanes = tile.row_axis ? native : 2 * native;
  if (lanes == 0) {
    // A row of unknown length may be short, and its tail is as wide as the tile.
    const int64_t beside_rows = length == kAssumedExtent ? 2 : target.vector_registers / 8;
    lanes = native * std::min<int64_t>(accumulators, tile.row_axis ? beside_rows : 8);
  }
  // A sum's lanes are part of its order, so only those that are sure to be idle can be left out.
  const bool may_narrow = nest.reduction->lanes == 0 || nest.domain[last].is_static();
  tile.lanes = static_cast<int>(may_narrow ? std::min(lanes, round_up(length)) : lanes);
  if (tile.row_axis) {
    const int64_t fit = accumulators / std::max<int64_t>(tile.lanes / native, 1);
    const int64_t rows = size_or_assumed(nest.domain[*tile.row_axis]);
    tile.rows = static_cast<int>(round_down(std::min({kMostRows, fit, rows})));
  }
  return tile;
}

bool is_long_sweep(const Nest& nest, const Placements& placements) {
  const double points = assumed_numel(nest.domain);
  if (points < kLongSweepPoints || nest.exclusive) return false;
  const Reads reads(nest, placements);
  return std::ranges::any_of(reads.all(), [&](const Read& read) {
    // Not just operands that it reads many times.
    return read.value->type.is_fixed() && ir::assumed_numel(read.value->type) >= points / 2;
  });
}

Split split_nest(const Nest& nest, const RegisterTile& tile, bool long_sweep) {
  if (nest.is_flat()) return {0, long_sweep ? kSweepTaskPoints : kFlatTaskLength};
  const size_t last = nest.domain.size() - 1;
  std::optional<Split> best;
  for (size_t axis = nest.reduces_long_axis() ? nest.reduction->axis : 0; axis <= last; ++axis) {
    Split split{axis, axis == last ? tile.lanes : 1};
    if (axis == tile.row_axis) split.task_length = tile.rows;
    int64_t enough = kEnoughTasks;
    if (nest.reduces(axis)) {
      const int64_t any_block = axis == last ? runtime::kLaneBlock : runtime::kRowBlock;
      split.task_length = nest.reduction->block != 0 ? nest.reduction->block : any_block;
      enough = kEnoughBlocks;
    } else if (long_sweep && axis == 0) {
      split.task_length =
          std::max(split.task_length, round_down(kSweepTaskPoints / row_points(nest)));
    }
    // Outer axes come first, so that a thread keeps its part of a tensor from one nest to the next.
    if (task_count(nest, split) >= enough) return split;
    if (!best || task_count(nest, split) > task_count(nest, *best)) best = split;
  }
  return *best;
}

Split split_band(std::span<const Nest> band) {
  int64_t widest = 1;
  for (const Nest& nest : band) widest = std::max(widest, row_points(nest));
  return {0, std::clamp(round_down(kBandTileElements / widest), kFewestTileRows, kMostTileRows)};
}

}  // namespace dy2st::codegen
