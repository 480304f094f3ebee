// What to call the steps of a schedule, for people.
#pragma once

#include <string>

#include "compiler/codegen/abi.h"
#include "compiler/codegen/placement.h"
#include "compiler/codegen/schedule.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {

/// The name of a primitive, or of the function that its attribute selects.
std::string primitive_name(const ir::Operation& operation);

/// Whether a step works on tiny values alone, in registers: arithmetic or a check.
bool is_scalar(const Step& step);

/// A step's main ops, and the line of the costliest.
Kernel describe(const Step& step, const Placements& placements);

}  // namespace dy2st::codegen
