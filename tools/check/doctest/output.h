// Comparing what an example prints with what its document states.
#pragma once

#include <string>

#include "dy2st/parity/leaves.h"

namespace dy2st::checker {

/// White space is free, although it ends a number, and `...` matches any text. Floats are compared
/// by value: within rtol, or within atol of a stated zero. All else is text.
bool output_matches(const std::string& stated, const std::string& printed,
                    const parity::Tolerance& tolerance);

/// The lines of both, with "- " before those that are only stated and "+ " before the others.
std::string output_diff(const std::string& stated, const std::string& printed,
                        const parity::Tolerance& tolerance);

}  // namespace dy2st::checker
