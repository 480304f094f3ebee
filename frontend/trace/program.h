// Tapes as machine code, and the caches that find one again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/jit/executable.h"
#include "frontend/lowering/lower.h"
#include "frontend/trace/kind.h"
#include "frontend/trace/tape.h"

namespace dy2st::trace {

class Program {
 public:
  /// `varying` says which of the tape's constants become parameters.
  Program(const Tape& tape, std::span<const Var> outputs, std::vector<bool> varying);

  /// Whether it can run this tape. If only some constants are in the way, it marks those and its
  /// own parameters in `varying`: a number is a constant until it is seen to vary.
  bool serves(const Tape& tape, std::span<const Var> outputs, std::vector<bool>& varying) const;
  bool has_parameters(const std::vector<bool>& varying) const;
  /// Fills `values` for the outputs, unless a check fails.
  std::optional<jit::Failure> run(std::span<const runtime::ArrayPtr* const> inputs,
                                  std::span<const int64_t> constants,
                                  std::span<runtime::ArrayPtr> values, const Host& host) const;

  lowering::Lowered lower() const { return lowering::lower(tape_, outputs_, varying_); }
  const ir::OpCounts& counts() const { return counts_; }
  /// Whether it has no loop, and tensors so small that its ops take longer to record than to run.
  bool is_light() const { return is_light_; }

 private:
  struct Parameter {
    size_t constant;
    Kind kind;
  };

  Tape tape_;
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

/// Keeps the most recently used programs. Its owner does the locking.
class ProgramCache {
 public:
  explicit ProgramCache(size_t capacity) : capacity_(capacity) {}

  /// Null if there is none. Keys may collide, so ask what it gives whether it serves.
  const ProgramPtr* find(size_t key);
  void insert(size_t key, ProgramPtr program);

 private:
  struct Entry {
    ProgramPtr program;
    uint64_t last_use = 0;
  };

  size_t capacity_;
  absl::flat_hash_map<size_t, Entry> entries_;
  uint64_t uses_ = 0;
};

}  // namespace dy2st::trace
