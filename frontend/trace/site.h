#pragma once

#include <string>

namespace dy2st::trace {

/// A line of the user's.
struct Site {
  const char* file = "";
  int line = 0;

  /// Files are compared by address.
  bool operator==(const Site&) const = default;
};

inline std::string to_string(Site site) { return site.file + (":" + std::to_string(site.line)); }

}  // namespace dy2st::trace
