#include "frontend/trace/probe/trip_log.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace dy2st::trace {

std::vector<TripLog::Loop>& TripLog::change(size_t position, size_t depth) {
  std::vector<Loop> open = changes_.empty() ? std::vector<Loop>() : changes_.back().loops;
  std::erase_if(open, [&](const Loop& loop) { return loop.depth >= depth; });
  // These were rewound, or recorded nothing.
  while (!changes_.empty() && changes_.back().position >= position) changes_.pop_back();
  changes_.push_back({position, std::move(open)});
  return changes_.back().loops;
}

void TripLog::keep_open_loops() {
  changes_.erase(changes_.begin(), changes_.end() - 1);
  changes_[0].position = 0;
  if (changes_[0].loops.empty()) changes_.clear();
}

std::vector<int64_t> TripLog::trips_at(size_t position,
                                       std::span<const int64_t> while_trips) const {
  std::vector<int64_t> trips;
  const auto later = std::ranges::upper_bound(changes_, position, {}, &Change::position);
  if (later == changes_.begin()) return trips;
  auto running = while_trips.begin();
  for (const Loop& loop : std::prev(later)->loops) {
    const bool runs = loop.is_while_op && running != while_trips.end();
    trips.push_back(loop.trip + (runs ? *running++ - 1 : 0));
  }
  return trips;
}

}  // namespace dy2st::trace
