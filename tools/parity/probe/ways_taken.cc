#include "dy2st/parity/probe.h"
#include "frontend/trace/probe/coverage.h"

namespace dy2st::parity {

std::vector<Way> ways_taken(const StaticCall& call) {
  trace::Coverage coverage;
  const trace::ProbeScope scope({.coverage = &coverage});
  call({});
  return coverage.ways();
}

}  // namespace dy2st::parity
