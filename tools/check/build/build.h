// Builds a user's file into a program that runs its cases.
#pragma once

#include <string>

#include "frontend/driver/support/files.h"
#include "frontend/driver/support/process.h"

namespace dy2st::checker {

struct Source {
  /// The user's file, as they named it; empty if `text` is all.
  driver::Path file;
  /// Generated code that follows the file in the same translation unit; may be empty.
  std::string text;
  /// The user's, for compiler and linker: -I, -D, -O2, -l, further sources, objects, libraries.
  driver::Words flags;
};

struct Built {
  /// Empty if it does not compile.
  driver::Path program;
  /// The compiler's. Warnings are kept for cache hits too.
  std::string messages;
};

/// Compiles with -DDY2ST_CHECKING through dy2st-c++, and links with the runner of cases. The
/// program stays valid while `scratch` exists. Threads and processes may call this at once.
Built build_program(const Source& source, const driver::Path& scratch);

/// The source as the frontend rewrites it. Throws if it cannot.
std::string rewritten_source(const Source& source, const driver::Path& scratch);

/// The flags with which a compile_commands.json, or the folder that holds one, builds `file`. They
/// work from any folder, and have no launcher, output, depfile or precompiled header. Throws if the
/// database is unreadable or has no entry for the file.
driver::Words flags_from_database(const driver::Path& database, const driver::Path& file);

}  // namespace dy2st::checker
