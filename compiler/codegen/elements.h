// The elements of a value as LLVM values: loaded, or computed through any number of views.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/codegen/code.h"
#include "compiler/codegen/frame.h"
#include "compiler/codegen/index.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {

/// An element in each lane.
struct Position {
  /// In row-major order.
  Index flat;
  /// May be missing where the value can be read flat.
  std::optional<Indices> coordinates;
};

/// Emits straight-line code, each element once. An element that is the same in all lanes is a
/// scalar.
class Elements {
 public:
  explicit Elements(Frame& frame, Lanes lanes = {}) : frame_(&frame), lanes_(lanes) {}

  Position at(const ir::Value* value, Indices coordinates) const;
  llvm::Value* read(const ir::Value* value, const Position& position);
  /// Evaluates a pointwise value's formula, even if it is not inlined. Later reads find the result.
  llvm::Value* compute(const ir::Value* value, const Position& position);
  /// Every element of a tiny pointwise value.
  std::vector<llvm::Value*> compute_all(const ir::Value* value);
  /// Follows a position through inlined views, and through `value` if it is a packed view.
  std::pair<const ir::Value*, Position> locate(const ir::Value* value, Position position) const;

 private:
  llvm::Value* formula(const ir::Operation& operation, const Position& position);
  Position with_coordinates(const ir::Value* value, Position position) const;
  Position through_view(const ir::Operation& view, const Position& position) const;
  Position through_broadcast(const ir::Operation& view, const Position& position) const;
  Position through_slice(const ir::Operation& view, const Position& position) const;
  llvm::Value* pick(const ir::Value* value, const Index& flat);
  llvm::Value* constant(const ir::Operation& operation);
  llvm::Value* take(const ir::Operation& operation, const Indices& coordinates);
  llvm::Value* concat(const ir::Operation& operation, Indices coordinates);
  llvm::Value* reduce(const ir::Operation& operation, const Indices& coordinates);

  Frame* frame_;
  Lanes lanes_;
  absl::flat_hash_map<const ir::Value*, std::vector<std::pair<Index, llvm::Value*>>> known_;
};

/// Where coordinates within the window of a kSlice or a kUpdate are in its first operand.
Indices from_window(const Frame& frame, const ir::Operation& operation, Indices coordinates);

}  // namespace dy2st::codegen
