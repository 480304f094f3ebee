// Runs each graph of a call as machine code and by the eager kernels, side by side. They meet at
// each call of the host, so that effects happen once and nothing has to be logged.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "compiler/ir/interpreter.h"
#include "dy2st/parity/probe.h"
#include "frontend/trace/probe/graph_runner.h"
#include "tools/parity/probe/watched_graph.h"

namespace dy2st::parity {

struct Findings {
  bool differs = false;
  /// The op that made the first value seen to differ. There is none if the two took different paths
  /// before any was seen.
  std::optional<Divergence> first;
  /// The first product that only rounded differently. The kernels go on from the compiled one.
  std::optional<Divergence> rounding;
  /// The primitive just before those that were watched.
  std::optional<Divergence> last_hidden;
  /// In the graphs up to the one that differs.
  size_t primitives = 0;
};

/// The op that made a value, without any detail; nothing if it is no op of the user's.
std::optional<Divergence> origin_of(const ir::Interpreter::Held& value, const trace::GraphRun& run);

class Lockstep final : trace::GraphRunner {
 public:
  /// Is shown the result of each primitive that the kernels run.
  using Observer = std::function<void(const ir::Interpreter::Held&, const trace::GraphRun&)>;

  Lockstep(const StaticCall& call, const Tolerance& tolerance)
      : call_(call), tolerance_(tolerance) {}

  /// Makes the call once. `watch.from` counts through all its graphs.
  Findings compare(Watch watch, Observer observer = {});

 private:
  class Pair;

  std::optional<jit::Failure> run(const trace::GraphRun& graph) override;

  const StaticCall& call_;
  Tolerance tolerance_;
  std::map<std::pair<const trace::Program*, Watch>, WatchedGraph> graphs_;
  // Of the call being made.
  Watch watch_;
  Observer observer_;
  Findings findings_;
};

}  // namespace dy2st::parity
