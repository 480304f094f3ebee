// The ELF file from which a debugger learns about loaded code.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "compiler/jit/symbols.h"

namespace dy2st::jit {

/// A copy of `object` whose code is at `address`, with the names and source lines of `symbols`. It
/// keeps the object's rules for unwinding.
std::string symbol_file(std::string_view object, uint64_t address, std::span<const Symbol> symbols);

}  // namespace dy2st::jit
