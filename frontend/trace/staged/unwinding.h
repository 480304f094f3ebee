// What the constructs of a staged copy share: jumping to one, and catching at one.
#pragma once

#include <cstddef>

#include "frontend/trace/tracer.h"

namespace dy2st::staged {

/// Makes a jump to the block at `depth` possible, by running the graph if a destructor is in the
/// way.
void prepare_jump(trace::Tracer& tracer, size_t depth);
void jump(Frame& frame, size_t depth);
/// An `if` whose two sides are `run(true)` and `run(false)`.
void branch_on(Frame& frame, const Number& condition, absl::FunctionRef<void(bool)> run);
void jump_if(Frame& frame, const Number& condition, bool value, size_t depth);

/// Deals with the exception being handled for the constructs from `depth` up, or rethrows it. The
/// frame is left dead; a block that control really goes on from is marked as taken.
trace::Transfer absorb(Frame& frame, size_t depth);

}  // namespace dy2st::staged
