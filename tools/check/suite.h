// Cases and examples alike: a list of named tests, and the result of each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/check/runner/protocol.h"
#include "tools/check/settings.h"

namespace dy2st::checker {

struct Test {
  std::string name;
  std::string file;
  int line = 0;
};

enum class Status : uint8_t {
  kOk,
  kSkipped,
  kUnchecked,
  // From here on, failures.
  kMismatch,
  kRefused,
  kCrashed,
  kTimedOut,
  kStale,
};

inline bool is_failure(Status status) { return status >= Status::kMismatch; }

struct Result {
  Test test;
  Status status = Status::kOk;
  std::string detail = {};
  double seconds = 0;
  /// That of the failing trial, or else the first one's with the largest error of all.
  std::optional<Finding> finding = {};
  /// Of the drawn inputs: those that were compared, those of them for which both modes threw, and
  /// those that the eager call did not survive.
  int64_t trials = 0;
  int64_t threw = 0;
  int64_t set_aside = 0;
  std::optional<parity::Divergence> divergence = {};
  std::string saved_in = {};
  std::string command = {};
  std::optional<Timing> timing = {};
  std::vector<parity::Way> ways = {};
  std::string dump = {};
  std::string output = {};
  std::string errors = {};
};

/// Is told what the wait is for. Threads may call it.
using Progress = std::function<void(const std::string&)>;

class Suite {
 public:
  Suite() = default;
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;
  virtual ~Suite() = default;

  /// Comes before `run`, with the indices of the tests that it will be given.
  virtual void prepare(const std::vector<size_t>& /*selected*/, const Progress& /*progress*/) {}
  /// A failure that `is_expected` leaves no files.
  virtual Result run(size_t index, bool is_expected) = 0;
  /// What to say if there is no test.
  virtual std::string advice() const = 0;

  std::vector<Test> tests;
  /// One for each file whose tests are unknown.
  std::vector<Result> broken_files;
  /// The compiler's warnings and errors, and what `--dump source` asks for.
  std::string messages;
  std::string dump;
};

/// Builds the files, to learn of their cases.
std::unique_ptr<Suite> load_cases(const Settings& settings, const Progress& progress);
std::unique_ptr<Suite> load_examples(const Settings& settings);

}  // namespace dy2st::checker
