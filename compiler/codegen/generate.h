// A graph as an LLVM function. docs/compiler.md describes the steps.
#pragma once

#include "compiler/codegen/abi.h"
#include "compiler/codegen/target.h"
#include "compiler/ir/graph.h"

namespace llvm {
class Module;
}

namespace dy2st::codegen {

/// Adds the function kEntryName to `module`. The graph is valid.
Interface generate(const ir::Graph& graph, const Target& target, llvm::Module& module);

}  // namespace dy2st::codegen
