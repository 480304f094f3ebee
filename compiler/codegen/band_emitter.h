// A band of nests: its tiles, and the threads that share them.
#pragma once

#include <span>

#include "compiler/codegen/destinations.h"
#include "compiler/codegen/frame.h"
#include "compiler/codegen/nest.h"

namespace dy2st::codegen {

/// The outputs have their destinations. Tiny ones are in registers afterwards.
void emit_band(Frame& frame, std::span<const Nest> band, const Destinations& destinations);

}  // namespace dy2st::codegen
