#pragma once

#include <string_view>

namespace dy2st::jit {

/// The linker's hash of the binary that holds this library. Unlike a version number, it changes
/// with every change to the compiler.
std::string_view build_id();

}  // namespace dy2st::jit
