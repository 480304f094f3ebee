#pragma once

#include <regex.h>

#include <string>

namespace dy2st::selection {

/// What `--grep` takes: a POSIX extended regular expression, which may match any part of a name.
class Pattern {
 public:
  /// Throws std::runtime_error if it is malformed. An empty one matches every name.
  explicit Pattern(const std::string& expression);
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern();

  bool matches(const std::string& name) const;

 private:
  regex_t compiled_{};
};

}  // namespace dy2st::selection
