// What dy2st-c++ was asked to do.
#pragma once

#include <string>

#include "frontend/driver/arguments.h"
#include "frontend/driver/support/process.h"

namespace dy2st::driver {

struct Invocation {
  Words launcher;  // Such as ccache. It goes in front of the commands that make objects.
  Words compiler;
  /// For the compiler, with what dy2st adds.
  Arguments arguments;
  /// The same, with response files left unread: a command line may be too short for their words.
  Words words;

  bool print_source = false;
  bool keep_shadow_tree = false;
  /// Add precompiled headers for these flags to the installation, instead of compiling.
  bool precompile = false;
  /// Where to write the names of the user's files that the frontend has rewritten, if anywhere.
  std::string rewritten_list;
  /// Fail, instead of warning, where the frontend cannot do its work.
  bool strict = false;

  /// Whether the command ends in objects, assembly or a linked file.
  bool generates_code() const;
  bool links() const;
  /// No inputs, outputs, depfile, linker or fast-math options.
  Arguments flags_for_one_file() const;
};

/// DY2ST_CXX, or else c++.
Words chosen_compiler();

/// Reads either form of the command, without the program's own name:
///   ARGUMENTS...                                       for the chosen compiler
///   --dy2st-launch=N LAUNCHER(N words) COMPILER ARGUMENTS...
Invocation read_invocation(const Words& command);

void warn(const std::string& message);

}  // namespace dy2st::driver
