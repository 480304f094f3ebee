// Turns a compiler's flags toward the shadow tree.
#pragma once

#include <vector>

#include "frontend/driver/arguments.h"
#include "frontend/driver/support/shadow_tree.h"
#include "frontend/driver/toolchain.h"

namespace dy2st::driver {

/// Includes CMake's precompiled header as plain text, so that the user's headers in it are
/// rewritten.
Arguments without_precompiled_header(const Arguments& flags, const Path& scratch);

/// Adds the user's files that the compiler reads and the rewriter did not, such as those under
/// `#ifndef __clang__`.
void link_remaining_files(const ShadowTree& tree, const std::vector<Path>& included,
                          const Arguments& flags, const Toolchain& toolchain);

/// The same flags, finding the user's files in the tree.
Words shadow_flags(const ShadowTree& tree, const Arguments& flags);

}  // namespace dy2st::driver
