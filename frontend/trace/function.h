// What a static function keeps between calls.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "dy2st/to_static.h"
#include "frontend/trace/program.h"
#include "frontend/trace/program_cache.h"
#include "frontend/trace/report.h"
#include "frontend/trace/tape.h"

namespace dy2st::trace {

class Function {
 public:
  Function(Options options, Site site, staged::Callee callee, bool is_pure);

  bool allows_breaks() const { return options_.allow_graph_breaks; }
  Site site() const { return site_; }
  staged::Callee callee() const { return callee_; }

  /// From this wrapper's cache, from the one that all wrappers share, or newly compiled. Sizes that
  /// differ from those of earlier tapes become symbols, unless the caller `needs_exact` code.
  Instance program_for(const Tape& tape, std::span<const Var> outputs, bool needs_exact);
  void finish_call(Report& report);

  /// Whether the frontend has proved that a call depends on nothing but its arguments.
  bool may_take_shortcuts() const { return is_pure_.load(std::memory_order_relaxed); }
  /// Counts as the call, if it finds one. Otherwise it says whether the arguments are a repeat.
  detail::ShortcutPtr find_shortcut(const detail::Contents& arguments, bool& is_repeat);
  /// The shortcut that was found has given way to an ordinary call.
  void uncount_call();
  void add_shortcut(detail::ShortcutPtr shortcut);
  void give_up_shortcuts() { is_pure_ = false; }

  /// Loops whose counter indexes a host container are not tried as while ops again.
  using LoopId = std::pair<const void*, int>;
  bool is_unrolled(LoopId loop) const;
  void remember_unrolled(LoopId loop);

  Stats stats() const;
  Report last_report() const;

 private:
  static constexpr size_t kMostPrograms = 256;
  static constexpr size_t kMostShortcuts = 8;

  struct Request;

  /// Gives a program that is as general as the differences between the request and `relatives`.
  Instance share_or_compile(const Request& request, ProgramCache::Family relatives) const;

  Options options_;
  Site site_;
  staged::Callee callee_;
  mutable std::mutex mutex_;
  ProgramCache programs_{kMostPrograms};
  int64_t traced_calls_ = 0;
  int64_t compiles_ = 0;
  int64_t shortcuts_taken_ = 0;
  Report last_;
  std::atomic<bool> has_unrolled_ = false;
  absl::flat_hash_set<LoopId> unrolled_;

  std::atomic<bool> is_pure_;
  // Both are rings.
  std::array<detail::ShortcutPtr, kMostShortcuts> shortcuts_;
  std::array<size_t, kMostShortcuts> missed_{};
  size_t shortcuts_added_ = 0;
  size_t misses_ = 0;
  const Shortcut* reported_ = nullptr;  // The one whose report `last_` is.
};

}  // namespace dy2st::trace
