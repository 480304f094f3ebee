// A tape as a tree of statements, with the variables that are live around each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "frontend/trace/tape.h"

namespace dy2st::lowering {

using trace::Var;
using VarSet = absl::flat_hash_set<Var>;

struct Statement;
using Sequence = std::vector<Statement>;

struct Statement {
  trace::Instruction instruction;
  int64_t ordinal = 0;  // Among the tape's inputs, constants or checks.
  Sequence body;        // Of an if or a loop.
  Sequence otherwise;

  bool needed = true;
  VarSet live_at_head;  // Of a loop.
  VarSet live_after;    // Of an if.
};

struct Program {
  Sequence body;
  VarSet outputs;
  absl::flat_hash_map<int64_t, VarSet> live_at_label;
};

/// The instructions point into `tape`.
Program analyse(const trace::Tape& tape, std::span<const Var> outputs);

}  // namespace dy2st::lowering
