#include "compiler/passes/pipeline.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "compiler/ir/verifier.h"
#include "compiler/passes/passes.h"
#include "dy2st/error.h"

namespace dy2st::passes {
namespace {

struct Pass {
  const char* name;
  bool (*run)(ir::Graph& graph);
};

constexpr std::array kPasses = {
    Pass{"share_extents", share_extents},
    // Early, so that the rules see equal values as one.
    Pass{"merge_common_subexpressions", merge_common_subexpressions},
    Pass{"simplify", simplify},
    // Before the merging of subexpressions can undo its copies.
    Pass{"carry_loop_tests", carry_loop_tests},
    // After simplify, which leaves what it replaced, and before that could be hoisted.
    Pass{"remove_dead_code", remove_dead_code},
    Pass{"hoist_loop_invariants", hoist_loop_invariants},
    // These count uses, so they come after dead code has gone; the next round removes what they
    // leave.
    Pass{"fuse_rectifiers", fuse_rectifiers},
    Pass{"split_sliced_values", split_sliced_values},
};

// Most graphs settle in three. The bound keeps the whole linear for those that do not.
constexpr int kMaxRounds = 8;

bool run(const Pass& pass, ir::Graph& graph) {
  try {
    if (!pass.run(graph)) return false;
    ir::verify(graph);  // Cheap beside LLVM, and a broken graph would be miscompiled silently.
    return true;
  } catch (const Error& error) {
    throw Error(absl::StrCat("internal error in the pass ", pass.name, ": ", error.what()));
  }
}

}  // namespace

void optimize(ir::Graph& graph) {
  bool changed = true;
  for (int round = 0; changed && round < kMaxRounds; ++round) {
    changed = false;
    for (const Pass& pass : kPasses) changed |= run(pass, graph);
  }
  run({"copy_transposes", copy_transposes}, graph);
}

}  // namespace dy2st::passes
