// Running other programs. No command goes through a shell.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dy2st::driver {

using Words = std::vector<std::string>;

inline Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// Where a program's streams go. An empty path leaves a stream as it is.
struct Streams {
  std::filesystem::path output;
  std::filesystem::path errors;
};

struct Exit {
  int status = 0;
  /// The signal's description, if one ended the program.
  std::string signal;

  bool ok() const { return status == 0; }
};

/// Looks on the PATH, as a shell would. Throws if it is not there.
std::filesystem::path find_program(const std::string& name);

/// Throws if the program cannot be started.
Exit run(const Words& command, const Streams& streams = {});

}  // namespace dy2st::driver
