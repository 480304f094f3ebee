// dy2st's headers, parsed ahead of time. Each is named by the contents of all that it includes, the
// flags that bear on it and the program that reads it, so it is found only where it is right.
#pragma once

#include <vector>

#include "frontend/driver/arguments.h"
#include "frontend/driver/support/files.h"
#include "frontend/driver/toolchain.h"

namespace dy2st::driver {

/// A path is empty where the text has to be read instead.
struct Precompiled {
  /// From the installation or the disk cache, which gets it if it was in neither.
  Path for_rewriter;
  /// For `-include`. These are too large for the cache, so only the installation has them.
  Path for_compiler;
};

/// Those that can stand for the start of `source`, which reads the files in `included`.
Precompiled find_precompiled(const Toolchain& toolchain, const Arguments& flags, const Path& source,
                             const std::vector<Path>& included, const Path& scratch);

/// Adds those for `flags` to the installation. False if some cannot be made.
bool install_precompiled(const Toolchain& toolchain, const Arguments& flags, const Path& scratch);

}  // namespace dy2st::driver
