// Compiles one translation unit, or takes its object from the disk cache.
#pragma once

#include <string>

#include "frontend/driver/support/files.h"
#include "frontend/driver/support/process.h"

namespace dy2st::checker {

struct Object {
  /// Empty if it does not compile.
  driver::Path file;
  std::string messages;
};

/// `command` is dy2st-c++ with its flags and one source. `folder` is this call's own, and may hold
/// that source; where it is does not matter to the cache. In messages, its path becomes
/// `kScratchName`.
Object compile_object(const driver::Words& command, const driver::Path& folder);

inline constexpr const char* kScratchName = "<scratch>";

}  // namespace dy2st::checker
