// Names for the parts of an object's machine code.
//
// Stored code serves every graph that differs only in its locations. So it is compiled with each
// operation's number in place of its line, and gets the real lines when it is loaded.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compiler/ir/graph.h"
#include "compiler/jit/backend.h"

namespace dy2st::jit {

/// Adjacent instructions of one kernel.
struct Symbol {
  /// From the entry, which is the start of the code.
  uint64_t offset = 0;
  uint64_t size = 0;
  /// As in "solver.cc:12 [max divide add]". It has no control character.
  std::string name;
  ir::Location location;
};

/// By operation number. An operation that has none gets that of a neighbour.
std::vector<ir::Location> locations_of(const ir::Graph& graph);
/// Replaces each operation's location with its number.
void number_operations(ir::Graph& graph);

/// In order, and with no gap. `compiled` is the object of a numbered graph.
std::vector<Symbol> symbols_of(const Compiled& compiled, std::span<const ir::Location> locations);

}  // namespace dy2st::jit
