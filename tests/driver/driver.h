#pragma once

#include "tests/support/workspace.h"

namespace dy2st::test {

class Driver : public Workspace {
 protected:
  Result compile(const Words& arguments, const Words& environment = {}) const {
    return run(environment + Words{build_folder() / "bin/dy2st-c++"} + arguments);
  }

  /// Writes main.cc, in which `includes` have to bring in `halve`.
  void write_main(const std::string& includes) const { write("main.cc", includes + kHalveMain); }

  /// Builds without a warning and runs, and the frontend has seen `halve`.
  void expect_converted(const Words& arguments, const Words& environment = {}) const {
    ASSERT_THAT(compile(arguments + Words{"-o", "program"}, environment), SucceedsQuietly());
    EXPECT_EQ(run({"./program"}).output, kHalveOutput);
  }
};

}  // namespace dy2st::test
