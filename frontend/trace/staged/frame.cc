#include "dy2st/staged/frame.h"

#include <atomic>
#include <exception>
#include <utility>

#include "absl/strings/str_cat.h"
#include "frontend/trace/probe/probes.h"
#include "frontend/trace/staged/registry.h"
#include "frontend/trace/tracer.h"

namespace dy2st::staged {

using detail::recording;
using trace::Need;
using trace::Tracer;

namespace {

/// Only a staged copy tells which ways it takes.
bool may_run_as_written(const Tracer& tracer) {
  return tracer.is_quiet() && trace::probes.coverage == nullptr;
}

}  // namespace

Carry::Carry() = default;
Carry::~Carry() = default;

Number Carry::take(const Number& value) {
  Tracer::current().poll();
  if (items.empty()) return value;
  Number number = convert(items.back().number, value.kind());
  items.clear();
  return number;
}

void Frame::reset(const char* source, int first_line, const char* function) {
  file = source;
  line = first_line;
  name = function;
  reason = nullptr;
  watched_kinds = 0;
  dead = unstaged = modifying = watching = is_noexcept = false;
  parent = nullptr;
  pending = token = nullptr;
  body = nullptr;
}

void Frame::enter(const char* source, int first_line, const char* function, uint32_t id,
                  unsigned traits) {
  Tracer& tracer = Tracer::current();
  reset(source, first_line, function);
  parent = tracer.frame;
  Call* call = parent->pending;
  if (call != nullptr && id != Call::kNoCallee &&
      (call->id == id || call->id == Call::kAnyCallee)) {
    token = call;
    call->taken = true;
    parent->pending = call->outer;
  }
  const bool has_unknowns = arguments() != nullptr && !arguments()->items.empty();
  if ((traits & kTensorFree) != 0 && !has_unknowns && may_run_as_written(tracer)) {
    mode_ = Mode::kSuspended;
    recording = false;
    return;
  }
  mode_ = Mode::kStaged;
  is_noexcept = (traits & kNoexcept) != 0;
  serial = tracer.flow.now();
  writes = tracer.writes;
  tracer.frame = this;
  if (!parent->dead || !tracer.flow.in_region()) return;
  // Only a destructor can have called this, on its way out of a path whose jump is already
  // recorded.
  is_noexcept = true;
  try {
    tracer.refuse({Need::Reason::kEffect, "a destructor"});
  } catch (...) {
    tracer.defer();
  }
}

Carry* Frame::arguments() const { return token != nullptr ? token->arguments : nullptr; }

void Frame::leave() noexcept {
  if (mode_ == Mode::kSuspended) {
    recording = true;
  } else {
    Tracer& tracer = Tracer::current();
    tracer.unwatch(this);
    tracer.frame = parent;
  }
}

void Frame::run_unstaged(const char* why, Parameters parameters) {
  Tracer& tracer = Tracer::current();
  reason = why;
  const std::string what = absl::StrCat(name, ", which has no staged copy since ", why, ",");
  try {
    for (int index = 0; void* parameter : parameters) {
      if (parameter != nullptr)
        tracer.receive(arguments(), index, static_cast<std::byte*>(parameter));
      ++index;
    }
    // Without exceptions there is no way to keep the body from running on a path that is not real.
    if (is_noexcept && tracer.flow.in_region()) tracer.refuse({Need::Reason::kEffect, what});
    effect(*this, what.c_str());
  } catch (...) {
    if (!is_noexcept) throw;
    tracer.defer();
  }
}

Call::Call(Frame& frame, const char* callee, uint32_t callee_id, Carry* argument_carry,
           Carry::Place result_place)
    : id(callee_id),
      arguments(argument_carry),
      result(result_place),
      outer(frame.pending),
      taken(callee_id == kNoCallee),
      frame_(frame),
      callee_(callee),
      exceptions_(std::uncaught_exceptions()) {
  if (!taken) frame.pending = this;
}

Call::~Call() noexcept(false) {
  if (frame_.pending == this) frame_.pending = outer;
  if (!recording || std::uncaught_exceptions() > exceptions_) return;
  Tracer& tracer = Tracer::current();
  tracer.poll();
  if (taken) return;
  if (!tracer.is_quiet() || (arguments != nullptr && !arguments->items.empty())) {
    tracer.refuse(absl::StrCat(
        to_string(tracer.site()), ": the linker chose a copy of ", callee_,
        " that was built without the frontend\n  fix: include <dy2st/dy2st.h> in, and add "
        "dy2st_enable(target) for, every file that uses it"));
  }
}

void Call::to_symbol(const char* symbol) {
  expect_staged(!recording || is_symbol_enrolled(symbol));
}

void Call::to_callee(Callee callee) { expect_staged(!recording || is_enrolled(callee)); }

void Call::to_method(const char* type, const char* method) {
  expect_staged(!recording || is_symbol_enrolled(absl::StrCat(type, "|", method)));
}

void Call::expect_staged(bool is_staged) {
  if (is_staged) return;
  taken = true;
  frame_.pending = outer;
  if (arguments != nullptr) arguments->on_host = true;
  effect(frame_, absl::StrCat("calling ", callee_, ", which has no staged copy,").c_str());
}

void effect(Frame& frame, const char* what) {
  if (!recording) return;
  Tracer& tracer = Tracer::current();
  // Only a graph that has run leaves tensors that another thread can use.
  if (tracer.allows_breaks()) {
    tracer.need_host({Need::Reason::kEffect, what});
  } else {
    tracer.settle(what);
  }
  frame.unstaged = true;
}

void observe_all(const char* what) {
  Tracer& tracer = Tracer::current();
  tracer.publish(tracer.memory.all(), false, what);
  tracer.frame->watched_kinds = ~0U;
}

void require_nothing_pending(const char* what) {
  Tracer& tracer = Tracer::current();
  if (!tracer.is_quiet()) tracer.refuse({Need::Reason::kEffect, what});
}

void abort_path(void (*stop)()) {
  Tracer& tracer = Tracer::current();
  if (tracer.flow.in_region())
    throw trace::Transfer{{}, trace::Transfer::Kind::kAbort, 0, {}, {}, stop};
  if (recording) tracer.settle("stopping the program");
  stop();
  std::terminate();
}

bool in_region() { return Tracer::current().flow.in_region(); }

Error own_error(const Error& error) {
  Tracer::current().own_error = error.what();
  return error;
}

Eager::Eager(const char* what) : was_recording_(recording) {
  if (!recording) return;
  Tracer::current().need_host({Need::Reason::kEffect, what});
  Tracer::current().object_to_shortcut(absl::StrCat(what, " is no part of the graph"));
  recording = false;
}

Eager::Eager(bool& is_initialised) : was_recording_(recording) {
  if (!recording || std::atomic_ref(is_initialised).load()) return;
  Tracer::current().need_host({Need::Reason::kEffect, "initialising a static variable"});
  recording = false;
}

void Eager::initialised(bool& is_initialised) {
  std::atomic_ref(is_initialised).store(true, std::memory_order_release);
  end();
}

void Eager::end() const { recording = was_recording_; }

Eager::~Eager() { recording = was_recording_; }

Untraced::Untraced() : was_recording_(recording) {
  if (may_run_as_written(Tracer::current())) recording = false;
}

Untraced::~Untraced() { recording = was_recording_; }

}  // namespace dy2st::staged
