// Turns a tape into SSA with structured while and cond ops. Jumps become an exit code.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "compiler/ir/graph.h"
#include "frontend/trace/tape.h"

namespace dy2st::lowering {

struct Lowered {
  struct Source {
    bool is_input;  // Else a result of the graph.
    size_t index;
  };

  /// Its arguments are the symbols, the tape's inputs, and then the varying constants.
  ir::Graph graph;
  std::vector<Source> outputs;
  std::vector<size_t> baked_constants;  // Those whose values are in the graph.
};

/// `symbols` is how many the tape has, and `varying` says which of its constants become arguments.
Lowered lower(const trace::Tape& tape, std::span<const trace::Var> outputs, size_t symbols,
              const std::vector<bool>& varying);

}  // namespace dy2st::lowering
