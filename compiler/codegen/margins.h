// A bulk update that cannot work in place writes its window into a new buffer. The margins are the
// rest of that buffer, which is copied from the base.
#pragma once

#include <cstddef>

#include "compiler/codegen/frame.h"
#include "compiler/codegen/index.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {

/// The margins along the axes up to and including `axis`.
void copy_outer_margins(Frame& frame, const ir::Operation& update, size_t axis);
/// The margins along the later axes, beside the window's part [begin, end) along `axis`.
void copy_inner_margins(Frame& frame, const ir::Operation& update, size_t axis, const Index& begin,
                        const Index& end);

}  // namespace dy2st::codegen
