#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dy2st/to_static.h"
#include "frontend/trace/program.h"

namespace dy2st::trace {

/// What one static call did.
struct Report {
  struct Split {
    std::string text;
    int64_t times = 1;
  };

  void add_graph(const ProgramPtr& program);
  void add_split(const std::string& text);
  void clear();
  std::string graph_text(GraphFormat format) const;
  std::string explanation() const;

  Stats stats;
  int64_t heavy_graphs = 0;        // Of `stats.graphs`, those that are not light.
  std::vector<ProgramPtr> graphs;  // Each once.
  std::vector<Split> splits;
};

}  // namespace dy2st::trace
