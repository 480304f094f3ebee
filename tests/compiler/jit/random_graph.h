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

/// Every op and dtype, with odd and empty shapes, run-time extents, checks, branches and loops.
Program random_program(uint64_t seed);

}  // namespace dy2st::jit::test
