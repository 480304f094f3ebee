// Which branches and loop exits the static calls of this thread really take.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "dy2st/parity/probe.h"
#include "dy2st/staged/control.h"
#include "frontend/trace/probe/probes.h"

namespace dy2st::trace {

class Tracer;

class Coverage {
 public:
  void declare(const staged::Frame& frame, const char* table);
  /// Marks the way if the path being traced is real.
  void take(const staged::Frame& frame, staged::Way way);
  /// The same for the one of two ways that the condition picks.
  void fork(const staged::Frame& frame, const staged::Number& condition, staged::Way if_true,
            staged::Way if_false);

  /// Each once, in the order of the source.
  std::vector<parity::Way> ways() const;

 private:
  /// A stretch of one tape, in which nothing runs unless all that was traced before it did.
  using Stretch = std::tuple<const Tracer*, uint64_t, uint32_t, int>;
  struct Entry {
    parity::Way way;
    std::optional<Stretch> noted_in;
  };
  /// Shared with the tape's calls, which a frozen function keeps.
  using Table = std::shared_ptr<std::vector<Entry>>;

  absl::flat_hash_map<const char*, Table> tables_;
  /// Null for a function that was called eagerly.
  absl::flat_hash_map<const staged::Frame*, Table> running_;
};

inline void cover(const staged::Frame& frame, const staged::Number& condition, staged::Way if_true,
                  staged::Way if_false) {
  if (probes.coverage != nullptr) [[unlikely]]
    probes.coverage->fork(frame, condition, if_true, if_false);
}

/// For a condition whose two ways are `first` and the next.
inline void cover(const staged::Frame& frame, const staged::Number& condition, staged::Way first) {
  if (probes.coverage != nullptr && first != staged::kNoWay) [[unlikely]]
    probes.coverage->fork(frame, condition, first, first + 1);
}

}  // namespace dy2st::trace
