// The results of a run, for programs to read.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/check/suite.h"

namespace dy2st::checker {

struct Summary {
  void add(Result result);

  std::vector<Result> results;
  int64_t passed = 0;
  int64_t failed = 0;
  int64_t skipped = 0;
  int64_t unchecked = 0;
  /// Of all the cases together, since those of one function are so many inputs to it.
  std::vector<parity::Way> ways;
};

/// As in "ok" or "mismatch".
std::string to_string(Status status);
/// The result's detail, with the lines on where it diverges and how to see that again.
std::string full_detail(const Result& result);
/// Valid UTF-8, with each control character but tabs and line ends spelled as in "\x1b".
std::string printable(const std::string& text);

std::string json_report(const Summary& summary);
std::string junit_report(const Summary& summary);

}  // namespace dy2st::checker
