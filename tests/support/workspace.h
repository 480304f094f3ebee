// A folder in which a test writes files and runs the tools, as a user would. Its path has spaces.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ostream>
#include <string>

#include "frontend/driver/support/files.h"
#include "frontend/driver/support/process.h"

namespace dy2st::test {

using driver::Path;
using driver::Words;
using driver::operator+;

Path source_folder();
Path build_folder();

struct Result {
  int status = 0;
  std::string output;
  std::string errors;
};
std::ostream& operator<<(std::ostream& out, const Result& result);

MATCHER_P(ExitsWith, status, "") { return arg.status == status; }
MATCHER(SucceedsQuietly, "") { return arg.status == 0 && arg.errors.empty(); }

class Workspace : public ::testing::Test {
 protected:
  Workspace();

  const Path& folder() const { return folder_; }
  void write(const Path& name, const std::string& text) const;
  std::string read(const Path& name) const;
  /// Runs in the folder. Words such as NAME=VALUE in front set the environment.
  Result run(const Words& command) const;

 private:
  driver::ScratchFolder scratch_;
  Path folder_;
};

/// A header with `halve`, whose loop becomes a while op only if the frontend has seen it.
extern const char* const kHalveHeader;
/// Follows an include of that header. The program prints `kHalveOutput`, or "refused".
extern const char* const kHalveMain;
inline constexpr const char* kHalveOutput = "0.625 with 1 while\n";

}  // namespace dy2st::test
