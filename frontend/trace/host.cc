// What happens when the host needs something that only the graph can give.
#include <typeinfo>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "frontend/trace/tracer.h"

namespace dy2st::trace {
namespace {

/// The outermost while op, if a size was already unknown before it; otherwise 0.
size_t loop_to_restage(Flow& flow) {
  for (size_t depth = 1; depth < flow.depth(); ++depth) {
    const Construct& loop = flow.construct(depth);
    if (loop.form == Construct::Form::kLoop) return loop.follows_open_size ? depth : 0;
  }
  return 0;
}

/// Whether only sizes are in the way, which an eager call would know at no cost.
bool is_due_to_sizes(const Flow& flow, const Need& need) {
  if (need.origin == kSizeOrigin) return !flow.is_in_loop_since(0);
  if (!flow.is_by_size()) return false;
  return need.reason < Need::Reason::kMismatch || flow.has_branched_by_size();
}

/// The innermost while op whose running on the host could help; 0 if there is none.
size_t loop_to_rewind(Flow& flow, const Need& need, bool allows_breaks) {
  size_t fallback = 0;
  for (size_t depth = flow.depth() - 1; depth > 0; --depth) {
    const Construct& loop = flow.construct(depth);
    if (loop.form != Construct::Form::kLoop) continue;
    // A counter that indexes a container is bounded by it, whatever the loop's test.
    const bool owns_index = need.reason == Need::Reason::kIndex && loop.serial == need.origin;
    if (owns_index ||
        (loop.could_run_on_host && (loop.serial <= need.origin || need.origin == kSizeOrigin)))
      return depth;
    if (allows_breaks) fallback = depth;
  }
  return fallback;
}

}  // namespace

void Tracer::need_host(const Need& need) {
  poll();
  if (const size_t depth = need.origin == kSizeOrigin ? loop_to_restage(flow) : 0; depth != 0) {
    throw Transfer{
        {}, Transfer::Kind::kRestage, depth, need.reason, summarise(need, site(), false)};
  }
  if (need.reason != Need::Reason::kLimit || allows_breaks()) {
    if (const size_t depth = loop_to_rewind(flow, need, allows_breaks()); depth != 0) {
      throw Transfer{
          {},
          Transfer::Kind::kRewind,
          depth,
          need.reason,
          allows_breaks() ? summarise(need, site(), true) : describe(need, *frame, flow.region())};
    }
  }
  const bool is_break = !is_due_to_sizes(flow, need);
  if (is_break && !allows_breaks()) refuse(need);
  if (!need.what.empty() && !tape.only_copies()) note_break(summarise(need, site(), is_break));
  flush();
}

void Tracer::refuse(const Need& need) { refuse(describe(need, *frame, flow.region())); }

void Tracer::refuse(const std::string& message) {
  // It is kept, so that no handler in code without a staged copy can hide it.
  if (!refusal_) refusal_ = std::make_exception_ptr(ConversionError(message));
  std::rethrow_exception(refusal_);
}

bool Tracer::has_pending() const {
  return tape.can_fail() || tape.borrows() || !memory.empty() || lists.has_aliases();
}

void Tracer::settle(std::string_view what) {
  poll();
  if (flow.in_region() || tape.can_fail() || tape.borrows()) {
    need_host({Need::Reason::kEffect, std::string(what)});
  } else {
    publish(memory.all(), true, what);
  }
}

void Tracer::settle_for(const staged::Frame& running) {
  if (flow.in_region()) return;
  if (running.unstaged && has_pending()) settle("code without a staged copy");
  if (running.modifying && tape.can_fail()) settle("changing a host object");
}

void Tracer::record_throw() {
  std::exception_ptr exception = std::current_exception();
  try {
    throw;
  } catch (const Error& error) {
    // It will come out of the graph, far from the op that threw it.
    const std::string message = error.what();
    if (typeid(error) == typeid(Error) && message != own_error &&
        !message.starts_with(frame->file)) {
      exception = std::make_exception_ptr(Error(absl::StrCat(to_string(site()), ": ", message)));
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): any other is kept as it is.
  }
  tape.constant(outcome_, tape.add_throw(std::move(exception)), kHere);
  flow.jump(0, site());
}

void Tracer::defer() {
  if (!deferred_) deferred_ = std::current_exception();
}

void Tracer::throw_pending() {
  std::rethrow_exception(refusal_ ? refusal_ : std::exchange(deferred_, nullptr));
}

}  // namespace dy2st::trace
