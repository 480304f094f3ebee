#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/trace/report.h"

namespace dy2st::trace {

/// What the tracer saw of one call: enough to repeat it without its host code, unless the host
/// learned something from the arguments' elements.
struct Witness {
  void object(Site site, std::string_view reason) {
    if (obstacle.empty()) obstacle = to_string(site).append(": cannot freeze: ").append(reason);
  }
  /// Whether the array may differ from call to call.
  bool varies(const runtime::ArrayPtr& array) const {
    const auto in = [&](const auto& arrays) { return std::ranges::count(arrays, array) != 0; };
    return in(arguments) || (in(values) && !in(inputs)) || (is_pure && array->is_borrowed());
  }

  std::vector<runtime::ArrayPtr> arguments;
  std::vector<uint64_t> host_arguments;
  /// Unlike a frozen function, a pure one has to follow the memory that its tensors borrow.
  bool is_pure = false;

  // The run of the call's one graph, if it had any.
  ProgramPtr program;
  Bindings bindings;
  std::vector<runtime::ArrayPtr> inputs;
  std::vector<int64_t> constants;
  std::vector<runtime::ArrayPtr> values;
  std::optional<size_t> outcome;  // The value that says which of `throws` was reached.
  std::vector<Tape::Check> checks;
  std::vector<HostCall> calls;
  std::vector<std::exception_ptr> throws;

  Report report;
  std::string obstacle;  // The first.
};

}  // namespace dy2st::trace
