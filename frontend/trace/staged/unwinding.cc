#include "frontend/trace/staged/unwinding.h"

#include <exception>
#include <ranges>

#include "dy2st/error.h"

namespace dy2st::staged {

using trace::Tracer;
using trace::Transfer;

void prepare_jump(Tracer& tracer, size_t depth) {
  tracer.poll();
  if (!tracer.flow.has_region_from(depth)) return;
  for (const trace::LocalObject& local : std::views::reverse(tracer.memory.locals)) {
    if (local.birth < tracer.flow.construct(depth).serial) break;
    if (local.layout->has_effects && !local.is_outermost) {
      return tracer.need_host(
          {trace::Need::Reason::kEffect, "leaving the scope of an object with a destructor"});
    }
  }
}

void jump(Frame& frame, size_t depth) {
  Tracer& tracer = Tracer::current();
  prepare_jump(tracer, depth);
  tracer.flow.jump(depth, tracer.site());
  frame.dead = true;
}

void branch_on(Frame& frame, const Number& condition, absl::FunctionRef<void(bool)> run) {
  If branch(frame, condition);
  for (const bool side : {true, false}) {
    if (!(side ? branch.then() : branch.otherwise())) continue;
    try {
      run(side);
    } catch (...) {
      branch.caught();
    }
  }
  branch.end();
}

void jump_if(Frame& frame, const Number& condition, bool value, size_t depth) {
  branch_on(frame, condition, [&](bool side) {
    if (side == value) jump(frame, depth);
  });
}

Transfer absorb(Frame& frame, size_t depth) {
  Tracer& tracer = Tracer::current();
  std::exception_ptr exception = std::current_exception();
  if (!exception) throw;  // The thread is being cancelled.
  while (true) {
    try {
      tracer.poll();
      std::rethrow_exception(exception);
    } catch (const ConversionError&) {
      throw;
    } catch (const Transfer& transfer) {
      const bool ends_path =
          transfer.kind == Transfer::Kind::kDeadPath || transfer.kind == Transfer::Kind::kAbort;
      if (ends_path ? !tracer.flow.has_region_from(depth) : transfer.depth < depth) throw;
      if (transfer.kind == Transfer::Kind::kAbort) tracer.record_throw();
      if (transfer.kind == Transfer::Kind::kToEnd)
        tracer.flow.construct(transfer.depth).taken = true;
      frame.dead = true;
      return transfer;
    } catch (...) {
      if (!tracer.flow.has_region_from(depth)) throw;
      if (tracer.open_tries == 0) {
        tracer.record_throw();
        frame.dead = true;
        return {};
      }
      // A handler must see it at once, so the host has to know whether this path is real.
      exception = std::current_exception();
      try {
        tracer.need_host({trace::Need::Reason::kEffect, "an exception inside a `try` block"});
      } catch (...) {
        exception = std::current_exception();
      }
    }
  }
}

}  // namespace dy2st::staged
