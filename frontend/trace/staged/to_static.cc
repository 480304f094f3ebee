#include "dy2st/to_static.h"

#include <cfenv>
#include <cstdlib>
#include <string_view>

#include "dy2st/staged/frame.h"
#include "frontend/trace/probe/probes.h"
#include "frontend/trace/staged/registry.h"
#include "frontend/trace/tracer.h"

namespace dy2st {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local int eager_scopes = 0;

bool runs_eagerly() {
  static const bool kAlways = [] {
    const char* value = std::getenv("DY2ST_EAGER");
    return value != nullptr && *value != '\0' && std::string_view(value) != "0";
  }();
  return kAlways || eager_scopes > 0;
}

}  // namespace

EagerScope::EagerScope() { ++eager_scopes; }
EagerScope::~EagerScope() { --eager_scopes; }

namespace detail {

StaticBase::StaticBase(Options options, const char* file, int line, staged::Callee callee,
                       bool may_be_pure)
    : function_(std::make_shared<trace::Function>(options, trace::Site{file, line}, callee,
                                                  may_be_pure && staged::is_pure(callee))) {}

Stats StaticBase::stats() const { return function_->stats(); }
std::string StaticBase::explain() const { return function_->last_report().explanation(); }

std::string StaticBase::graph(GraphFormat format) const {
  return function_->last_report().graph_text(format);
}

bool StaticBase::may_take_shortcuts() const {
  // Host arithmetic depends on the rounding mode.
  return function_->may_take_shortcuts() && !recording && !runs_eagerly() &&
         trace::probes.coverage == nullptr && trace::probes.runner == nullptr &&
         std::fegetround() == FE_TONEAREST;
}

ShortcutPtr StaticBase::find_shortcut(const Contents& arguments, bool& is_repeat) const {
  return function_->find_shortcut(arguments, is_repeat);
}

void StaticBase::abandon_shortcut() const { function_->uncount_call(); }

void StaticBase::run(const Recorder* recorder, void (*body)(void*), void* context) const {
  if (recorder != nullptr || (!recording && !runs_eagerly())) {
    return trace::Tracer::run(*function_, recorder != nullptr ? recorder->witness() : nullptr,
                              [&] { body(context); });
  }
  trace::Report nothing;
  function_->finish_call(nothing);
  // Inside another static call, it becomes part of that one's graph.
  if (recording && !staged::is_enrolled(function_->callee())) {
    staged::effect(*trace::Tracer::current().frame, "a static function with no staged copy");
  }
  body(context);
}

}  // namespace detail
}  // namespace dy2st
