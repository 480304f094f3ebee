// The first step of fusion: which values exist anywhere, and which are only formulas.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "compiler/codegen/op_traits.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {

enum class Placement : uint8_t {
  /// Nothing needs it.
  kUnused,
  /// Tiny: one scalar for each element.
  kRegisters,
  /// Computed where it is read, an element at a time.
  kInlined,
  /// Computed once, into a row-major buffer unless only its own loop reads it.
  kMemory,
};

class Placements {
 public:
  explicit Placements(const ir::Graph& graph);

  const Shapes& shapes() const { return shapes_; }
  Placement of(const ir::Value* value) const;
  bool is_inlined(const ir::Value* value) const { return of(value) == Placement::kInlined; }

  /// Whether a pointwise value's formula needs only the element's number in row-major order, and
  /// not its coordinates. Every reshape that regroups axes has such an operand, so no index is ever
  /// divided.
  bool has_flat_formula(const ir::Value* value) const { return facts_.at(value).flat; }
  bool reads_flat(const ir::Value* value) const {
    return !is_inlined(value) || has_flat_formula(value);
  }
  /// Instructions an element, in a pointwise value's formula.
  int64_t formula_cost(const ir::Value* value) const { return facts_.at(value).cost; }
  int64_t read_cost(const ir::Value* value) const {
    return is_inlined(value) ? formula_cost(value) : 1;
  }

  /// Whether a view of a buffer is in memory only for the sake of a generated product. oneDNN still
  /// reads the view, as it does eagerly, since its rounding depends on the layout.
  bool is_packed_view(const ir::Value* value) const { return facts_.at(value).packed_view; }

  /// The value that holds the same elements in the same order.
  const ir::Value* storage_of(const ir::Value* value) const;
  /// The distinct values that an operation needs.
  std::vector<const ir::Value*> inputs(const ir::Operation& operation) const;

 private:
  class Chooser;

  struct Facts {
    Placement placement = Placement::kUnused;
    bool flat = false;
    bool packed_view = false;
    int64_t cost = 0;
  };

  Shapes shapes_;
  absl::flat_hash_map<const ir::Value*, Facts> facts_;
};

}  // namespace dy2st::codegen
