// Runs a case in each way that dy2st can, and says what is wrong with the results.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "dy2st/to_static.h"
#include "tests/conformance/model.h"

namespace conformance {

struct Backend {
  const char* name;
  /// None for eager calls.
  std::optional<Options> options;
};

inline constexpr std::array<Backend, 3> kBackends = {
    {{"eager", std::nullopt}, {"static", Options{}}, {"unoptimized", Options{.optimize = false}}}};

using Failure = std::optional<std::string>;

/// Each call of the model starts the default generator at `seed`. What it throws is not caught.
Failure run_case(const Case& tested, const Backend& backend, uint64_t seed);

// The checks that it makes.

/// Dtypes and shapes have to be equal, and floats within ONNX's tolerance.
Failure check_close(const Values& expected, const Values& actual);
Failure check_same_bits(const Values& eager, const Values& compiled);
/// Whether the work was done by a graph, with the control flow in it.
Failure check_stats(const Case& tested, const Stats& stats);

}  // namespace conformance
