// The rest of fusion: a region's operations as a sequence of steps, with as few passes over memory
// as their dependences allow.
#pragma once

#include <vector>

#include "compiler/codegen/nest.h"
#include "compiler/codegen/placement.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {

struct Schedule;

struct Step {
  /// Tiny arithmetic, a check, control flow, a library call, or a sum whose order is chosen at run
  /// time. Null for a band.
  const ir::Operation* operation = nullptr;
  /// Nests with the same first extent, each of which reads only the matching rows of those before
  /// it. They all run on one tile of rows before they go on to the next.
  std::vector<Nest> band;
  std::vector<Schedule> regions;
  /// The values in memory that this step reads or defines, and nothing later in the region reads.
  std::vector<const ir::Value*> dying;
};

struct Schedule {
  const ir::Region* region = nullptr;
  std::vector<Step> steps;
  /// The values in memory that the region reads and its steps do not define.
  std::vector<const ir::Value*> live_in;
};

Schedule schedule(const ir::Region& region, const Placements& placements);

}  // namespace dy2st::codegen
