#include "dy2st/to_static.h"

#include <cstdlib>
#include <string_view>

#include "dy2st/staged/frame.h"
#include "frontend/trace/staged/registry.h"
#include "frontend/trace/tracer.h"

namespace dy2st {
namespace {

thread_local int eager_scopes = 0;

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

StaticBase::StaticBase(Options options, const char* file, int line)
    : function_(std::make_shared<trace::Function>(options, trace::Site{file, line})) {}

Stats StaticBase::stats() const { return function_->stats(); }
std::string StaticBase::graph(GraphFormat format) const { return function_->graph(format); }
std::string StaticBase::explain() const { return function_->explain(); }

void StaticBase::run(staged::Callee callee, void (*body)(void*), void* context) const {
  if (!recording && !runs_eagerly()) {
    return trace::Tracer::run(*function_, [&] { body(context); });
  }
  trace::Function::Report nothing;
  function_->finish_call(nothing);
  // Inside another static call, it becomes part of that one's graph.
  if (recording && !staged::is_enrolled(callee)) {
    staged::effect(*trace::Tracer::current().frame, "a static function with no staged copy");
  }
  body(context);
}

}  // namespace detail
}  // namespace dy2st
