// /tmp/perf-PID.map, where perf looks up addresses that belong to no file.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/jit/symbols.h"

namespace dy2st::jit {

/// Whether DY2ST_PERF_MAP asks for the map.
bool wants_perf_map();

/// Adds the symbols of code at `address`. The map cannot take a name back, so nothing else may ever
/// be loaded there. Throws Error if the file cannot be written, or is not this user's own.
void add_to_perf_map(uint64_t address, std::span<const Symbol> symbols);

}  // namespace dy2st::jit
