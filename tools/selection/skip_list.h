// Tests that are known to fail. They still run, so that the list cannot outlive its reasons.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace dy2st::selection {

/// A group of tests has the greatest of their statuses.
enum class Status : uint8_t { kPassed, kSkipped, kFailed };

struct Verdict {
  Status status = Status::kPassed;
  std::string detail;
};

class SkipList {
 public:
  SkipList() = default;
  /// Reads lines of the form `PART: REASON`, each of which skips the tests whose names contain
  /// PART. Blank lines and those that start with `#` are ignored. Throws std::runtime_error for any
  /// other line, or if the file cannot be read.
  explicit SkipList(const std::filesystem::path& file);

  bool lists(const std::string& name) const;
  /// What it means that a test ended with this `failure`, or with none.
  Verdict judge(const std::string& name, const std::optional<std::string>& failure) const;
  /// A complaint for each entry that matches none of `names`. Give those of all the tests, also of
  /// the ones that are not to run.
  std::vector<std::string> stale_entries(const std::vector<std::string>& names) const;

 private:
  struct Entry {
    std::string place;
    std::string part;
    std::string reason;

    bool matches(const std::string& name) const { return name.find(part) != std::string::npos; }
  };

  std::vector<Entry> entries_;
};

}  // namespace dy2st::selection
