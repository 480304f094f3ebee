// What is looking inside the static calls of this thread. Ordinarily nothing is.
#pragma once

#include <utility>

namespace dy2st::trace {

class Coverage;
class GraphRunner;

struct Probes {
  Coverage* coverage = nullptr;
  GraphRunner* runner = nullptr;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Probes probes;

/// While it lives, these are the thread's probes.
class ProbeScope {
 public:
  explicit ProbeScope(Probes inner) : outer_(std::exchange(probes, inner)) {}
  ProbeScope(const ProbeScope&) = delete;
  ProbeScope& operator=(const ProbeScope&) = delete;
  ~ProbeScope() { probes = outer_; }

 private:
  Probes outer_;
};

}  // namespace dy2st::trace
