#pragma once

#include "compiler/ir/graph.h"

namespace dy2st::ir {

/// Throws Error, naming the operation, unless the graph obeys the rules in graph.h.
void verify(const Graph& graph);

}  // namespace dy2st::ir
