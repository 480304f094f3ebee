// What the rewriter must know to read a file as the user's compiler does.
#pragma once

#include <vector>

#include "frontend/driver/arguments.h"
#include "frontend/driver/support/files.h"

namespace dy2st::driver {

struct Toolchain {
  Words compiler;
  bool is_clang = false;
  /// It is the version of Clang that the rewriter is.
  bool is_our_clang = false;
  /// Where it looks for headers by itself, in order.
  std::vector<Path> system_folders;
};

Toolchain query_toolchain(const Words& compiler, const Arguments& flags, const Path& scratch);

/// Flags for the rewriter's Clang that give it the same headers, macros and language as `flags` do.
Words parse_flags(const Toolchain& toolchain, const Arguments& flags);

/// dy2st-rewrite with those flags.
Words rewriter_command(const Toolchain& toolchain, const Arguments& flags);

}  // namespace dy2st::driver
