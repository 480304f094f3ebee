// The passes. Each keeps the contract of `optimize` and the type of every value that it replaces,
// takes time linear in the graph's size, and says whether it changed anything.
#pragma once

#include "compiler/ir/graph.h"

namespace dy2st::passes {

/// Applies the rules of rules.h. What they replace is left for `remove_dead_code`.
bool simplify(ir::Graph& graph);

/// Asks for each run-time extent where it comes from, so that equal ones become one value, and
/// removes the broadcasts and reshapes that this shows to change nothing.
bool share_extents(ir::Graph& graph);

/// Replaces an op by an equal one that has surely run, and removes a check whose condition has
/// surely been checked. Constants move to the front of the graph, where every region can share
/// them.
bool merge_common_subexpressions(ir::Graph& graph);

/// Removes the ops, cond results and loop state that no result, check or call depends on.
bool remove_dead_code(ir::Graph& graph);

/// Moves what is the same on every trip out of a while's top level, which always runs once. Views
/// other than permutations cost nothing where they are read, so they move only along with an op
/// that reads them.
bool hoist_loop_invariants(ir::Graph& graph);

/// Where only a few slices read an elementwise result, and no element twice, computes each slice on
/// its own. The whole then needs no memory. What it replaces is left for `remove_dead_code`.
bool split_sliced_values(ir::Graph& graph);

/// A relu that is the only reader of a convolution becomes part of it. What it replaces is left for
/// `remove_dead_code`.
bool fuse_rectifiers(ir::Graph& graph);

/// A large transposition that only routines read, or that is a result, becomes a routine itself. No
/// rule sees through that, so it comes last.
bool copy_transposes(ir::Graph& graph);

/// In `loop { if (reduce(f(x))) x = g(x); }`, computes the next trip's reduction beside g and
/// carries it, so that a trip is one pass over x and not two. Dead code must be removed next.
bool carry_loop_tests(ir::Graph& graph);

}  // namespace dy2st::passes
