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
  /// Fail, instead of warning, where the frontend cannot do its work.
  bool strict = false;

  /// Whether the command ends in objects, assembly or a linked file.
  bool generates_code() const;
  bool links() const;
};

/// Reads either form of the command, without the program's own name:
///   ARGUMENTS...                                       the compiler is DY2ST_CXX, or else c++
///   --dy2st-launch=N LAUNCHER(N words) COMPILER ARGUMENTS...
Invocation read_invocation(const Words& command);

void warn(const std::string& message);

}  // namespace dy2st::driver
