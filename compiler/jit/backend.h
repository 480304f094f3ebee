// From a graph to machine code, through LLVM.
#pragma once

#include <cstdint>
#include <string>

#include "compiler/codegen/abi.h"
#include "compiler/codegen/target.h"
#include "compiler/ir/graph.h"

namespace dy2st::jit {

const codegen::Target& host_target();
/// Another processor, by LLVM's names: for instance "x86_64-linux-gnu" and "x86-64-v3".
codegen::Target target_for(const std::string& triple, const std::string& cpu);

enum class Format : uint8_t { kObject, kAssembly, kLlvm };

struct Compiled {
  codegen::Interface interface;
  std::string bytes;
};

/// The graph is valid, and is compiled as it is.
Compiled compile(const ir::Graph& graph, const codegen::Target& target, Format format);

}  // namespace dy2st::jit
