// The IR as text. Printing and parsing round-trip.
#pragma once

#include <string>
#include <string_view>

#include "compiler/ir/graph.h"

namespace dy2st::ir {

std::string print(const Graph& graph);
/// Throws Error with the line and column of the first fault.
Graph parse(std::string_view text);

}  // namespace dy2st::ir
