// Looks inside a static call: where it first goes wrong, and which ways through the code it takes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "dy2st/parity/leaves.h"
#include "dy2st/to_static.h"

namespace dy2st::parity {

/// Makes one static call, on a fresh wrapper and fresh copies of the arguments, from the same
/// random state; swallows what it throws. May be called several times.
using StaticCall = std::function<void(Options)>;

struct Divergence {
  std::string file;
  int line = 0;
  std::string op;
  /// Of the enclosing loops, compiled or unrolled, outermost first, from 1.
  std::vector<int64_t> trips;
  std::string detail;
};

/// For a call that disagrees with the eager one: the first op whose compiled code differs from its
/// eager kernel, or else that differs between two identical calls. Nothing if no op is to blame.
std::optional<Divergence> first_divergence(const StaticCall& call, const Tolerance& tolerance);

/// One side of a branch, or one exit of a loop.
struct Way {
  std::string file;
  int line = 0;
  /// Such as "the if is true", "case 2", "break" or "the loop ends by its condition".
  std::string what;
  /// Tells apart several on one line: a later column has a larger one. It is the same in every run.
  int ordinal = 0;
  bool reached = false;
};

/// All the ways of each function with a staged copy that the call is traced through.
std::vector<Way> ways_taken(const StaticCall& call);

}  // namespace dy2st::parity
