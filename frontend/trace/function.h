// What a static function keeps between calls: compiled graphs, keyed by their tapes.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "compiler/jit/executable.h"
#include "dy2st/to_static.h"
#include "frontend/trace/tape.h"

namespace dy2st::trace {

class Function {
 public:
  struct Compiled;
  /// What one call did.
  struct Report {
    struct Split {
      std::string text;
      int64_t times = 1;
    };
    Stats stats;
    std::vector<std::shared_ptr<const Compiled>> graphs;  // Each once.
    std::vector<Split> splits;

    void add_split(const std::string& text);
    void clear();
  };

  Function(Options options, Site site) : options_(options), site_(site) {}

  bool allows_breaks() const { return options_.allow_graph_breaks; }
  Site site() const { return site_; }

  /// Runs the tape's graph, compiling it if it is new, and fills `values` for `outputs`.
  std::optional<jit::Failure> run(const Tape& tape, std::span<const Var> outputs,
                                  std::span<runtime::ArrayPtr> values, Report& report);
  void finish_call(Report& report);

  /// Loops whose counter indexes a host container are not tried as while ops again.
  using LoopId = std::pair<const void*, int>;
  bool is_unrolled(LoopId loop) const;
  void remember_unrolled(LoopId loop);

  Stats stats() const;
  std::string graph(GraphFormat format) const;
  std::string explain() const;

 private:
  static constexpr size_t kMaxGraphs = 256;

  struct Cached {
    std::shared_ptr<const Compiled> compiled;
    uint64_t last_use = 0;
  };

  std::shared_ptr<const Compiled> find(const Tape& tape, std::span<const Var> outputs);

  Options options_;
  Site site_;
  mutable std::mutex mutex_;
  absl::flat_hash_map<size_t, Cached> cache_;
  uint64_t uses_ = 0;
  int64_t calls_ = 0;
  int64_t compiles_ = 0;
  Report last_;
  std::atomic<bool> has_unrolled_ = false;
  absl::flat_hash_set<LoopId> unrolled_;
};

}  // namespace dy2st::trace
