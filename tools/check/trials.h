// Following one case through the processes that it takes.
#pragma once

#include <optional>
#include <vector>

#include "frontend/driver/support/files.h"
#include "tools/check/suite.h"

namespace dy2st::checker {

/// Gives the failure, if the program does not get as far as that.
std::optional<Result> list_cases(const driver::Path& program, double timeout,
                                 std::vector<CaseName>& cases);

/// Runs the request's trials up to the first that fails. `timeout` is for each call.
Result run_trials(const driver::Path& program, Request request, double timeout);

void add_timing(Result& result, const driver::Path& program, Request request, double timeout);

/// Keeps each way once, in the order of the source. It is reached if it is in either list.
void merge_ways(std::vector<parity::Way>& ways, const std::vector<parity::Way>& more);

}  // namespace dy2st::checker
