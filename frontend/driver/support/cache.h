// The disk cache's folder for what compilers make.
#pragma once

#include <optional>
#include <string>

#include "compiler/jit/disk_cache.h"
#include "frontend/driver/support/process.h"

namespace dy2st::driver {

/// Nothing if the cache is turned off.
std::optional<jit::DiskCache> build_cache();

/// Joins the parts so that no others give the same key.
std::string as_key(const Words& parts);

}  // namespace dy2st::driver
