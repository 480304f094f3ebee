#include "frontend/trace/probe/graph_runner.h"

namespace dy2st::trace {

ir::Graph GraphRun::numbered_graph() const {
  std::vector<Site> numbers = tape.sites();
  for (int line = 0; Site& site : numbers) {
    ++line;
    if (*site.file != '\0') site = {"tape", line};
  }
  return instance.program->graph_at(numbers);
}

std::optional<GraphRun::Place> GraphRun::place_of(const ir::Operation& operation,
                                                  std::span<const int64_t> while_trips) const {
  if (operation.location.file.empty()) return std::nullopt;
  const size_t position = operation.location.line - 1;
  return Place{tape.sites()[position], trips.trips_at(position, while_trips)};
}

}  // namespace dy2st::trace
