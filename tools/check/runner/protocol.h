// What dy2st-check asks of the program that it has built, and what that program answers. A request
// is the program's one argument, and each event is a line on `kEventsFile`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dy2st/parity/parity.h"

namespace dy2st::checker {

inline constexpr int kEventsFile = 3;

enum class Job : uint8_t { kList, kCheck, kSave, kBench, kRunExample };

struct Request {
  Job job = Job::kList;
  /// Of a case or an example, as they were registered. Unused if there are `inputs`.
  int64_t index = 0;
  std::vector<std::string> inputs;
  uint64_t seed = 0;
  parity::Tolerance tolerance;
  /// Trial 0 has the arguments as they are given.
  int64_t first_trial = 0;
  int64_t last_trial = 0;
  bool wants_ways = false;
  std::vector<std::string> dumps;
  /// Folders to read the inputs from, and to write them to if they fail. Either may be empty.
  std::string replay;
  std::string save_in;
};

struct CaseName {
  std::string function;
  std::string file;
  int line = 0;
};

/// Of one trial.
struct Finding {
  parity::Verdict verdict = parity::Verdict::kAgree;
  std::string detail;
  double largest_error = 0;
  Stats stats;
};

/// In seconds.
struct Timing {
  double eager = 0;
  double compiled = 0;
  double compiling = 0;
};

enum class Phase : uint8_t { kPreparing, kEager, kStatic, kFollowing, kExplaining, kDone };

/// Says what the program does next, and what it has learned since the last one.
struct Event {
  Phase phase = Phase::kPreparing;
  int64_t trial = 0;
  std::vector<CaseName> cases = {};
  std::optional<Finding> finding = {};
  std::optional<parity::Divergence> divergence = {};
  std::vector<parity::Way> ways = {};
  std::optional<Timing> timing = {};
  std::string dump = {};
  bool has_saved = false;
  std::string why_not_saved = {};
};

/// With U+FFFD for each byte that JSON could not hold.
std::string as_utf8(const std::string& text);

std::string encode(const Request& request);
std::string encode(const Event& event);
// These throw std::runtime_error for other text.
Request decode_request(const std::string& text);
Event decode_event(const std::string& text);

}  // namespace dy2st::checker
