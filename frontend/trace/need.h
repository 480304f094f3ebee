// Why the host needs the graph to run, and what to tell the user where it cannot.
#pragma once

#include <cstdint>
#include <string>

#include "dy2st/staged/frame.h"
#include "frontend/trace/flow.h"

namespace dy2st::trace {

struct Need {
  enum class Reason : uint8_t {
    kValue,
    kIndex,
    kEffect,
    kMismatch,  // Paths that no one graph can join.
    kLimit,
  };

  Reason reason;
  /// Completes "... needs the host"; for a mismatch or a limit, the whole message.
  std::string what;
  Serial origin = kAnySerial;
};

/// `region` is the tensor-dependent control that the need arose under, if any.
std::string describe(const Need& need, const staged::Frame& frame, const Construct* region);
/// One line, for `explain`.
std::string summarise(const Need& need, Site site, bool is_break);
/// `subject` is as in "`x`" or "the result".
Need mismatch(const std::string& subject, const Clash& clash);

}  // namespace dy2st::trace
