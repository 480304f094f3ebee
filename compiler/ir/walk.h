// Visiting, matching and copying graphs.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "compiler/ir/graph.h"

namespace dy2st::ir {

/// Visits every operation in program order, each before those in its regions.
void walk(const Region& region, absl::FunctionRef<void(const Operation&)> visit);

/// The primitive `op` that produces `value`, or null.
const Operation* produced_by(const Value* value, Op op);
/// The attribute of the constant that produces `value`, if one does.
std::optional<int64_t> constant_bits(const Value* value);
bool is_undefined(const Value* value);

Graph clone(const Graph& graph);

}  // namespace dy2st::ir
