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

  struct Graph {
    const std::vector<Site>& sites() const {
      return own_sites.empty() ? program->sites() : own_sites;
    }

    ProgramPtr program;
    /// Empty unless the program was made from other lines than this call ran.
    std::vector<Site> own_sites;
  };

  void add_graph(const ProgramPtr& program, const std::vector<Site>& sites);
  void add_split(const std::string& text);
  void clear();
  std::string graph_text(GraphFormat format) const;
  std::string explanation() const;

  Stats stats;
  int64_t heavy_graphs = 0;   // Of `stats.graphs`, those that are not light.
  std::vector<Graph> graphs;  // Each once.
  std::vector<Split> splits;
};

}  // namespace dy2st::trace
