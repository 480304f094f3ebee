// Making a program of examples.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/check/doctest/document.h"

namespace dy2st::checker {

/// An example's code, taken apart. Each part has `#line` directives that lead to the document.
struct Snippet {
  Snippet(const std::string& file, const Example& example);

  std::string includes;
  /// The rest, in which the example is the function `dy2st_main`.
  std::string body;
  bool has_main = false;
  bool compiles_itself = false;
  /// It has parity assertions, which make both calls themselves.
  bool compares_modes = false;

  /// GoogleTest's, with nothing that runs them.
  bool has_idle_tests = false;
  /// Its macros, global variables or tests would reach the other examples of a program.
  bool needs_own_program = false;
  /// Those that are not implied.
  std::set<std::string> further_includes;
  bool has_local_includes = false;
};

/// Registers the examples in order. Each has a namespace, unless it needs its own program.
std::string program_text(const std::vector<const Snippet*>& snippets);

}  // namespace dy2st::checker
