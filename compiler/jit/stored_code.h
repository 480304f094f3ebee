// Machine code by way of the disk cache.
#pragma once

#include "absl/functional/function_ref.h"
#include "compiler/codegen/target.h"
#include "compiler/ir/graph.h"
#include "compiler/jit/backend.h"

namespace dy2st::jit {

/// What `compile` gave before for this graph, processor and build of the library; or else what it
/// gives now, which is stored. `compile` may change the graph.
Compiled find_or_compile(const ir::Graph& graph, const codegen::Target& target, bool is_optimized,
                         absl::FunctionRef<Compiled()> compile);

}  // namespace dy2st::jit
