// Which trips of the user's loops each part of a tape stands for. A graph alone cannot tell, since
// trips may have been unrolled in front of its while op, or in place of one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace dy2st::trace {

/// A position is the number of instructions on the tape.
class TripLog {
 public:
  struct Loop {
    size_t depth;
    int64_t trip;  // For a while op, the one that it starts with.
    bool is_while_op;
  };

  void begin_trip(size_t position, Loop loop) { change(position, loop.depth).push_back(loop); }
  void end_loop(size_t position, size_t depth) { change(position, depth); }
  /// The tape is empty again.
  void restart() {
    if (!changes_.empty()) keep_open_loops();
  }

  /// The user's trips at an instruction, given those of the while ops around it, all from 1.
  std::vector<int64_t> trips_at(size_t position, std::span<const int64_t> while_trips) const;

 private:
  struct Change {
    size_t position;
    std::vector<Loop> loops;
  };

  /// Closes the loops from `depth` up, and gives those that stay open.
  std::vector<Loop>& change(size_t position, size_t depth);
  void keep_open_loops();

  std::vector<Change> changes_;
};

}  // namespace dy2st::trace
