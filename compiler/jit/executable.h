// A graph as one native function.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/codegen/abi.h"
#include "compiler/codegen/target.h"
#include "compiler/ir/graph.h"
#include "runtime/array.h"

namespace dy2st::jit {

/// Row-major elements, aligned to their dtype only. They are never written, and may alias.
struct Argument {
  const void* data;
  const int64_t* extents;  // Read only where the graph's type has a run-time extent.
};

/// The check that ended a run.
struct Failure {
  int64_t id;
  std::vector<int64_t> details;
};

enum class Passes : uint8_t { kOn, kOff };

class Executable {
 public:
  /// Verifies, optimises and compiles for this processor, unless the disk cache has the code.
  explicit Executable(ir::Graph graph, Passes passes = Passes::kOn);
  /// For a processor whose instructions this one has.
  Executable(ir::Graph graph, const codegen::Target& target, Passes passes = Passes::kOn);
  ~Executable();

  /// Fills `results` with new row-major arrays, of which several may be the same, unless a check
  /// fails. `host` answers the graph's calls. `inputs` are the arrays that hold the arguments, if
  /// any do. Threads may share it.
  std::optional<Failure> run(std::span<const Argument> arguments,
                             std::span<runtime::ArrayPtr> results,
                             const codegen::Host* host = nullptr,
                             std::span<const runtime::ArrayPtr* const> inputs = {}) const;

 private:
  struct Code;
  std::unique_ptr<Code> code_;
};

/// What `Executable` makes of a graph: optimised LLVM IR, and assembly.
std::string llvm_text(ir::Graph graph, Passes passes = Passes::kOn);
std::string assembly_text(ir::Graph graph, Passes passes = Passes::kOn);

}  // namespace dy2st::jit
