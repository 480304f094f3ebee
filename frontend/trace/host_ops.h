// Ops that the host carries out: at once, or in a static call each time that the graph reaches
// them, in order. They may throw Error.
#pragma once

#include <functional>
#include <span>

#include "dy2st/tensor.h"
#include "runtime/type.h"

namespace dy2st::trace {

/// Those that a host op is given may be over the graph's own memory, so it must not keep them.
using Tensors = std::span<const Tensor>;

/// `what` names the op in the graph and in messages, as in "print()". The effect must own all that
/// it uses, since it may run after the caller's locals have died.
void perform(const char* what, Tensors operands, std::function<void(Tensors)> effect);

/// The same for an op with no effect, which gives a new tensor of that type.
Tensor compute_on_host(const char* what, Tensors operands, const runtime::Type& type,
                       std::function<Tensor(Tensors)> compute);

/// Whether what is recorded now may run again, in a frozen function.
bool may_be_replayed();

/// Call before an effect that is no op, and that a frozen function would therefore leave out.
void unrecorded_effect(const char* what);

}  // namespace dy2st::trace
