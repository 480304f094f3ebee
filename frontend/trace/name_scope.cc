// A scope acts while a call is traced, so each summary is recorded with its whole tag.
#include "dy2st/name_scope.h"

#include "dy2st/error.h"
#include "frontend/trace/dispatch.h"
#include "frontend/trace/tracer.h"

namespace dy2st {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local NameScope* innermost = nullptr;

}  // namespace

NameScope::NameScope(const detail::TextView& name) : name_(name.text()) {
  if (name_.empty()) throw Error("NameScope: the name is empty");
  // Only a local is sure to end before the other paths are traced.
  if (const trace::Tracer& tracer = trace::Tracer::current();
      detail::recording && tracer.flow.in_region() && tracer.outlives_call(this)) {
    trace::host_effect("a NameScope that is not a local variable");
  }
  name_ += '/';
  outer_ = std::exchange(innermost, this);
}

NameScope::~NameScope() {
  // One in an optional, or on the heap, may end before those inside it.
  NameScope** link = &innermost;
  while (*link != nullptr && *link != this) link = &(*link)->outer_;
  if (*link == this) *link = outer_;
}

std::string NameScope::prefix() {
  std::string text;
  for (const NameScope* scope = innermost; scope != nullptr; scope = scope->outer_) {
    text.insert(0, scope->name_);
  }
  return text;
}

}  // namespace dy2st
