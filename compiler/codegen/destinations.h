// Where the outputs of a band go.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/codegen/frame.h"
#include "compiler/codegen/nest.h"
#include "compiler/codegen/schedule.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {

/// What the outputs need of the band's loops, beyond their buffers.
struct Destinations {
  struct TileLocal {
    const ir::Value* value;
    Index row_length;
    /// Null if tiles are on the stack. Otherwise it has room for all rows, but each thread uses
    /// only that of its first tile.
    llvm::Value* buffer;
  };
  /// Only the band reads these, so they need room for just one tile of rows.
  std::vector<TileLocal> tile_local;
  /// Bulk updates whose margins are still to be copied.
  std::vector<const Output*> with_margins;
};

/// Gives each output that must be stored a tensor in the frame, in the buffer of a dying input
/// where that is safe.
Destinations choose_destinations(Frame& frame, const Step& step);

}  // namespace dy2st::codegen
