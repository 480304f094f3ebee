// Seeded random graphs, with arguments on which they are well defined.
#pragma once

#include <cstdint>

#include "compiler/ir/graph.h"
#include "tests/compiler/jit/reference.h"

namespace dy2st::jit::test {

struct Program {
  ir::Graph graph;
  Arrays arguments;
};

/// Every op and dtype, with odd and empty shapes, symbols, run-time extents that change between
/// trips and branches, checks, calls, branches and loops.
Program random_program(uint64_t seed);

}  // namespace dy2st::jit::test
