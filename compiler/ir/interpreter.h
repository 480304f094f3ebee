// What a graph should give: each op run by its eager kernel, one at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "compiler/ir/graph.h"
#include "runtime/array.h"

namespace dy2st::ir {

class Interpreter {
 public:
  /// What a value holds, and where that was made, however many regions it has passed through.
  struct Held {
    runtime::ArrayPtr array;
    const Operation* origin = nullptr;      // Null for an argument of the graph.
    absl::InlinedVector<int64_t, 2> trips;  // Of the while ops around the origin, from 1.
    int64_t time = 0;
    bool is_defined = true;  // False if it follows from a Kind::kUndefined.
  };

  /// The graph has to outlive it.
  Interpreter(const Graph& graph, std::span<const runtime::ArrayPtr> arguments);

  /// Goes on to one of these, and gives it: a primitive, once it has run; a call, whose result is
  /// for the caller to `set`; or a check that fails, which ends the run. Gives null at the end.
  const Operation* step();
  /// For the operands and the results of what `step` gave, or at the end for the graph's yields.
  const Held& operator[](const Value* value) const { return values_.at(value); }
  /// Sets the result of what `step` gave.
  void set(const Operation& operation, runtime::ArrayPtr array);

 private:
  struct Level {
    const Operation* owner;
    const Region* region;
    size_t next = 0;
    int64_t trip = 1;
  };
  using Helds = absl::InlinedVector<Held, 4>;

  void find_last_uses(const Region& region);
  void release_after(const void* operation_or_region);
  /// Says whether `step` stops there.
  bool run(const Operation& operation);
  void enter(Level level, Helds arguments);
  void leave_region();
  Helds held(const std::vector<Value*>& values) const;
  /// Gives each symbol its value.
  template <class Sizes>
  Sizes bind(Sizes sizes) const;
  runtime::ArrayPtr filled(Type type, int64_t bits) const;

  std::vector<runtime::ArrayPtr> arguments_;
  std::vector<Level> levels_;
  absl::flat_hash_map<const Value*, Held> values_;
  absl::flat_hash_map<const void*, std::vector<const Value*>> last_used_by_;
  int64_t time_ = 0;
};

}  // namespace dy2st::ir
