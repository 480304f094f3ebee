// Tapes as machine code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "compiler/ir/symbols.h"
#include "compiler/jit/executable.h"
#include "frontend/lowering/lower.h"
#include "frontend/trace/kind.h"
#include "frontend/trace/pattern.h"
#include "frontend/trace/tape.h"

namespace dy2st::trace {

/// What a program leaves open. A size or a number is a constant until it is seen to vary.
struct Generality {
  Pattern pattern;
  /// Which of the tape's constants become parameters.
  std::vector<bool> varying;
};

class Program {
 public:
  Program(const Tape& tape, std::span<const Var> outputs, const Skeleton& skeleton,
          Generality generality, jit::Passes passes);

  /// Whether it was compiled for one set of sizes.
  bool is_exact() const { return pattern_.symbols() == 0; }
  /// Whether it can run this tape, with no symbol.
  bool serves_exactly(const Tape& tape, std::span<const Var> outputs) const;
  /// Whether it can run this tape, if its symbols have the `bindings` that this gives them.
  bool serves(const Tape& tape, const Skeleton& skeleton, Bindings& bindings) const;
  /// If it has the tape's skeleton, leaves open what it does, and all in which they differ.
  void widen(Generality& generality, const Tape& tape, const Skeleton& skeleton) const;
  bool has_parameters(const std::vector<bool>& varying) const;

  /// Fills `values` for the outputs, unless a check fails.
  std::optional<jit::Failure> run(std::span<const int64_t> bindings,
                                  std::span<const runtime::ArrayPtr* const> inputs,
                                  std::span<const int64_t> constants,
                                  std::span<runtime::ArrayPtr> values, const Host& host) const;
  /// The same, with `engine` in place of the executable.
  using Engine = absl::FunctionRef<std::optional<jit::Failure>(
      std::span<const jit::Argument> arguments, std::span<runtime::ArrayPtr> results)>;
  std::optional<jit::Failure> run_by(Engine engine, std::span<const int64_t> bindings,
                                     std::span<const runtime::ArrayPtr* const> inputs,
                                     std::span<const int64_t> constants,
                                     std::span<runtime::ArrayPtr> values) const;
  const jit::Executable& executable() const { return *executable_; }

  lowering::Lowered lower() const {
    return lowering::lower(*tape_, outputs_, pattern_.symbols(), varying_);
  }
  /// Those of the tape that it was made from. Another that it serves may come from other lines.
  const std::vector<Site>& sites() const { return tape_->sites(); }
  ir::Graph graph_at(const std::vector<Site>& sites) const;
  jit::Passes passes() const { return passes_; }
  const ir::OpCounts& counts() const { return counts_; }
  /// Whether it has no loop, and tensors so small that its ops take longer to record than to run.
  bool is_light() const { return is_light_; }

 private:
  struct Parameter {
    size_t constant;
    Kind kind;
  };

  jit::Passes passes_;

  bool has_constants_of(const Tape& tape) const;

  std::vector<int64_t> skeleton_;
  Pattern pattern_;
  ir::SymbolLimits limits_;
  std::optional<Tape> tape_;
  std::vector<Var> outputs_;
  std::vector<bool> varying_;
  std::vector<size_t> baked_;
  std::vector<Parameter> parameters_;
  std::vector<lowering::Lowered::Source> sources_;
  size_t results_;
  /// The outputs are the graph's results, in order.
  bool is_direct_ = true;
  bool is_light_;
  ir::OpCounts counts_;
  std::optional<jit::Executable> executable_;
};

using ProgramPtr = std::shared_ptr<const Program>;

/// A program, with the values that its symbols have for one tape.
struct Instance {
  ProgramPtr program;
  Bindings bindings;
};

}  // namespace dy2st::trace
