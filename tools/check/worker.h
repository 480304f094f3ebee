// A built program at work on one request, in a process that may crash or hang.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <string>

#include "frontend/driver/support/files.h"
#include "frontend/driver/support/process.h"
#include "tools/check/runner/protocol.h"

namespace dy2st::checker {

class Worker {
 public:
  /// `settings` are NAME=VALUE, for its environment. Throws if it cannot be started.
  Worker(const driver::Path& program, const Request& request, const driver::Words& settings = {});
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Nothing once the process has ended. It is killed after `seconds`, unless that is 0.
  std::optional<Event> next(double seconds);

  // These are for after the end.
  bool has_succeeded() const { return status_ == 0; }
  bool has_timed_out() const { return has_timed_out_; }
  /// As in "crashed (Segmentation fault)".
  std::string ending() const;

  /// What it has printed, up to `kMostText` bytes each.
  const std::string& output() const { return streams_[0].text; }
  const std::string& errors() const { return streams_[1].text; }
  bool is_output_cut() const { return streams_[0].is_cut; }

  static constexpr size_t kMostText = size_t{1} << 20;

 private:
  struct Stream {
    int file = -1;
    std::string text;
    bool is_cut = false;
  };

  /// Whether anything came.
  bool read_streams(int milliseconds);
  void stop();

  /// Files 1, 2 and kEventsFile.
  std::array<Stream, kEventsFile> streams_;
  size_t events_scanned_ = 0;
  pid_t process_ = 0;
  std::optional<int> status_;
  bool has_timed_out_ = false;
  double limit_ = 0;
};

}  // namespace dy2st::checker
