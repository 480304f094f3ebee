// Runs the rewriter on one source file, and the compiler on what it wrote.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "frontend/driver/arguments.h"
#include "frontend/driver/invocation.h"
#include "frontend/driver/precompiled.h"
#include "frontend/driver/support/shadow_tree.h"
#include "frontend/driver/toolchain.h"

namespace dy2st::driver {

class Rewriting {
 public:
  /// `included` is what the compiler reads.
  Rewriting(const Invocation& invocation, std::string source, std::vector<Path> included,
            const Path& scratch);

  /// Fills the shadow tree.
  bool rewrite();
  /// Prints the rewritten files instead, with their parts in place.
  bool print();
  /// `command` is the compiler, with what to make and where.
  bool compile(const Words& command);
  /// After `command` has failed, leaves the parts with errors out of the next rewrite. False if
  /// there are none.
  bool reject_broken_parts(const Words& command);

  /// What the last step wrote to standard error.
  std::string messages() const;
  std::vector<Path> rewritten_files() const { return tree_.written_files(); }
  /// What each rejected part is, by its name.
  const std::map<std::string, std::string>& rejected_parts() const { return rejected_parts_; }

 private:
  bool run_rewriter(const Words& options);
  bool run_logged(const Words& command);

  Path scratch_;
  std::string source_;
  std::vector<Path> included_;
  Arguments flags_;
  Toolchain toolchain_;
  Precompiled precompiled_;
  ShadowTree tree_;
  std::map<std::string, std::string> rejected_parts_;
  std::string messages_;
};

}  // namespace dy2st::driver
