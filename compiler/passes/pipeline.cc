#include "compiler/passes/pipeline.h"

#include "compiler/ir/verifier.h"

namespace dy2st::passes {

void optimize(ir::Graph& graph) { ir::verify(graph); }

}  // namespace dy2st::passes
