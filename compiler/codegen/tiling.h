// The cost model: how much of a nest one trip of its inner loop does, and how threads share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "compiler/codegen/nest.h"
#include "compiler/codegen/placement.h"
#include "compiler/codegen/target.h"

namespace dy2st::codegen {

/// Threads pay from about this much work, in instructions on 4-byte elements.
inline constexpr int64_t kThreadedWork = 400'000;

/// One trip of a nest's inner loop. Both counts are powers of two.
struct RegisterTile {
  /// Along the last axis; perhaps several of the processor's vectors.
  int lanes = 1;
  /// Rows that are reduced side by side, to share loads and to hide latency. In a transposition,
  /// those that take turns, to use all of each cache line.
  int rows = 1;
  std::optional<size_t> row_axis;
  /// Work at each point of the domain, in the units of kThreadedWork.
  int64_t work = 0;
  /// The domain is tiny, so its loops are written out in scalars.
  bool unrolled = false;
};

RegisterTile register_tile(const Nest& nest, const Placements& placements, const Target& target);

/// A cut of a domain into tasks.
struct Split {
  size_t axis = 0;
  int64_t task_length = 1;
};

/// Whether a nest streams more memory than a core's caches are likely to hold.
bool is_long_sweep(const Nest& nest, const Placements& placements);

/// For a nest that is alone in its band. If the axis is the reduced one, a task is a block of the
/// sum. If the nest is flat, the axis is its whole domain.
Split split_nest(const Nest& nest, const RegisterTile& tile, bool long_sweep);
/// Rows of a band at a time, few enough that they stay in the cache from one nest to the next.
Split split_band(std::span<const Nest> band);

}  // namespace dy2st::codegen
