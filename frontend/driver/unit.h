// One source file of a command, and how it gets compiled whatever the frontend makes of it.
#pragma once

#include <vector>

#include "frontend/driver/arguments.h"
#include "frontend/driver/invocation.h"
#include "frontend/driver/support/files.h"

namespace dy2st::driver {

class Unit {
 public:
  /// Finds what `source` includes, with the help of `scratch`.
  Unit(const Invocation& invocation, Argument source, const Path& scratch);

  bool uses_dy2st() const;

  /// Makes `output`, rewritten as far as the compiler accepts, and the depfile for `target`.
  Exit compile(const Path& output, const Path& target) const;
  /// Prints the rewritten source.
  Exit print(const Path& scratch) const;

 private:
  Exit compile_in(const Path& scratch, const Path& output) const;
  Words preprocess_command() const;

  const Invocation& invocation_;
  Argument source_;
  Arguments flags_;
  std::vector<Path> included_;
};

}  // namespace dy2st::driver
