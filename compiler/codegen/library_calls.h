// The primitives that are not simply nests: those that call a routine, and sums whose order depends
// on run-time extents.
#pragma once

#include <span>

#include "compiler/codegen/frame.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {

void emit_routine(Frame& frame, const ir::Operation& operation);
void emit_host_call(Frame& frame, const ir::Operation& call);
/// `dying` are the values that nothing later reads.
void emit_append(Frame& frame, const ir::Operation& concat,
                 std::span<const ir::Value* const> dying);
/// A kMatmul or a kSum, by whichever method runtime/sum_order.h gives for its extents.
void emit_sum_by_shape(Frame& frame, const ir::Operation& operation);

}  // namespace dy2st::codegen
