// What a running graph asks of the host.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/codegen/abi.h"
#include "frontend/trace/lists/list_run.h"
#include "frontend/trace/site.h"
#include "runtime/array.h"

namespace dy2st::trace {

struct HostCall {
  using Operands = std::span<const codegen::Operand>;
  /// Gives null where there is no result.
  using Answer = std::function<runtime::ArrayPtr(ListRuns&, Operands)>;

  Site site;
  const char* what;
  Answer answer;
};

/// The host's side of one run of a graph.
struct Host {
  /// Runs eagerly, and puts the user's line in front of an Error.
  runtime::ArrayPtr operator()(int64_t id, HostCall::Operands operands) const;

  std::span<const HostCall> calls;
  ListRuns* lists;
};

}  // namespace dy2st::trace
