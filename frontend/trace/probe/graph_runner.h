// Lets a probe run a call's graphs in its own way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/ir/graph.h"
#include "frontend/trace/probe/trip_log.h"
#include "frontend/trace/program.h"

namespace dy2st::trace {

/// A graph that is due to run.
struct GraphRun {
  struct Place {
    Site site;
    std::vector<int64_t> trips;
  };

  /// The program's graph, in which a location only identifies an instruction of the tape.
  ir::Graph numbered_graph() const;
  /// Where in this call an operation of that graph is; nothing if the user did not write it.
  std::optional<Place> place_of(const ir::Operation& operation,
                                std::span<const int64_t> while_trips) const;
  std::optional<jit::Failure> run_by(Program::Engine engine) const {
    return instance.program->run_by(engine, instance.bindings, inputs, tape.constants(), values);
  }

  const Instance& instance;
  const Tape& tape;
  const TripLog& trips;
  std::span<const runtime::ArrayPtr* const> inputs;
  std::span<runtime::ArrayPtr> values;
  const Host& host;
};

class GraphRunner {
 public:
  /// Has to do all that Program::run would.
  virtual std::optional<jit::Failure> run(const GraphRun& graph) = 0;

 protected:
  ~GraphRunner() = default;
};

}  // namespace dy2st::trace
