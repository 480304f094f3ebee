#pragma once

#include "absl/container/inlined_vector.h"
#include "frontend/trace/dispatch.h"
#include "frontend/trace/tracer.h"

namespace dy2st::trace {

/// The variables of an op's operands. It may run the graph so far.
inline absl::InlinedVector<Var, 4> vars_of(Tracer& tracer, Handles handles) {
  tracer.before_op();
  for (const Handle* handle : handles) tracer.prepare(*handle);
  absl::InlinedVector<Var, 4> vars;
  for (const Handle* handle : handles) vars.push_back(tracer.flow.var_of(tracer.slot_of(*handle)));
  return vars;
}

}  // namespace dy2st::trace
