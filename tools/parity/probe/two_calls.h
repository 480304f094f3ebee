#pragma once

#include <optional>

#include "tools/parity/probe/lockstep.h"

namespace dy2st::parity {

/// The first op whose result differs between two identical calls. Under `watch`, the machine code
/// has to agree with the kernels.
std::optional<Divergence> first_to_vary(Lockstep& lockstep, Watch watch);

}  // namespace dy2st::parity
