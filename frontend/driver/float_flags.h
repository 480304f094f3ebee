// A graph computes host numbers by IEEE rules, so the eager code has to as well.
#pragma once

#include "frontend/driver/arguments.h"

namespace dy2st::driver {

inline constexpr const char* kNoContraction = "-ffp-contract=off";

/// The flags that let a compiler change a float result.
Words inexact_float_flags(const Arguments& arguments);

/// The same arguments without those flags, and with contraction off.
Arguments with_exact_floats(const Arguments& arguments);

}  // namespace dy2st::driver
