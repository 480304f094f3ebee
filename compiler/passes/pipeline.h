#pragma once

#include "compiler/ir/graph.h"

namespace dy2st::passes {

/// Simplifies a valid graph. Its arguments, the types and bits of its results, and the first check
/// that fails all stay the same.
void optimize(ir::Graph& graph);

}  // namespace dy2st::passes
