// A graph that shows some of its values to the host as it runs. A value that is shown has to be
// computed whole and in its place, so the more are shown, the less is optimised.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "compiler/ir/graph.h"
#include "compiler/jit/executable.h"
#include "frontend/trace/probe/graph_runner.h"

namespace dy2st::parity {

/// What is shown, besides the results and the operands of the graph's own calls.
struct Watch {
  static constexpr size_t kNone = std::numeric_limits<size_t>::max();

  /// The result of each primitive from this one on, in the order of the text.
  size_t from = kNone;
  /// The results of the ops that may round differently.
  bool products = false;
  /// What each trip of a loop leaves.
  bool loop_state = false;

  auto operator<=>(const Watch&) const = default;
};

class WatchedGraph {
 public:
  WatchedGraph(const trace::GraphRun& run, Watch watch);

  const ir::Graph& graph() const { return graph_; }
  /// With nothing more to show, it is the very code that an ordinary call runs.
  const jit::Executable& executable() const { return own_ ? *own_ : program_->executable(); }
  /// Whether a call is there only to show its operands.
  bool shows(int64_t call) const { return call >= first_call_; }
  size_t primitives() const { return primitives_; }
  /// The primitive just before `watch.from`; null if there is none.
  const ir::Operation* last_hidden() const { return last_hidden_; }

 private:
  void add_calls(ir::Region& region, const Watch& watch);

  trace::ProgramPtr program_;
  ir::Graph graph_;
  int64_t first_call_;
  int64_t calls_;
  size_t primitives_ = 0;
  const ir::Operation* last_hidden_ = nullptr;
  std::optional<jit::Executable> own_;
};

}  // namespace dy2st::parity
