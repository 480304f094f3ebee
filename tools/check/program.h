// Builds a user's file into a program that runs its cases.
#pragma once

#include "frontend/driver/support/files.h"
#include "tools/check/runner/settings.h"

namespace dy2st::checker {

/// Gives the program's path, in `folder`. If there is none it shows the compiler's errors, where
/// they are about the user's code, and throws.
driver::Path build_program(const Settings& settings, const driver::Path& folder);

/// Prints the file as the frontend rewrites it.
void print_rewritten_source(const Settings& settings, const driver::Path& folder);

}  // namespace dy2st::checker
