// dy2st-check's command line. The program that it builds is given the same one.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "dy2st/parity/leaves.h"

namespace dy2st::checker {

enum Status : uint8_t { kAllAgree = 0, kDisagree = 1, kBadUsage = 2 };

/// The built program adds this to its status, to tell it from an `exit` in the user's code.
inline constexpr int kFinished = 90;

struct Settings {
  std::string file;
  std::string function;
  std::vector<std::string> inputs;
  parity::Tolerance tolerance;
  uint64_t seed = 0;
  std::set<std::string> dumps;
};

/// Gives nothing after printing the help. Throws on bad usage.
std::optional<Settings> read_settings(int argc, char** argv);

/// Whether `text` names a function, as in `ns::f` or `f<float>`, and so is safe to put in code.
bool is_function_name(const std::string& text);

/// Prints the message and gives kBadUsage.
Status usage_error(const std::string& message);

}  // namespace dy2st::checker
