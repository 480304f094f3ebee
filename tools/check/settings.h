// dy2st-check's command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dy2st/parity/leaves.h"

namespace dy2st::checker {

struct Settings {
  std::string tool;
  std::vector<std::string> files;
  std::vector<std::string> programs;
  bool doctest = false;
  std::vector<std::string> compiler_flags;
  std::string database;

  std::string function;
  std::vector<std::string> inputs;
  std::optional<int64_t> trials;
  uint64_t seed = 0;
  std::string replay;
  parity::Tolerance tolerance;
  double timeout = 60;

  bool list = false;
  std::string grep;
  std::string skips;
  int64_t shard_index = 0;
  int64_t total_shards = 1;

  std::vector<std::string> dumps;
  bool bench = false;
  std::string json;
  std::string junit;
  std::string failures = "dy2st-failures";

  bool dumps_form(const std::string& form) const;
};

/// Gives nothing after printing the help. Throws on bad usage.
std::optional<Settings> read_settings(int argc, char** argv);

/// A shell command that checks with these settings, as far as they bear on a verdict.
std::string command_for(const Settings& settings);

}  // namespace dy2st::checker
