// The results of a run, for a person to read.
#pragma once

#include <cstdio>
#include <mutex>
#include <string>

#include "tools/check/reports.h"

namespace dy2st::checker {

/// Only a terminal gets colours and progress.
class Console {
 public:
  /// With `has_only_dumps`, all else goes to standard error, so that a dump can be piped.
  explicit Console(bool has_only_dumps);

  /// Stands until the next thing is shown. Threads may call it.
  void show_progress(const std::string& text);
  void show(const Result& result);
  void show(const Summary& summary);
  void show_dump(const std::string& text) { write(stdout, text); }
  void show_messages(const std::string& text) { write(stderr, text); }
  void show_error(const std::string& message);

 private:
  void write(FILE* stream, const std::string& text);
  std::string coloured(Status status, const std::string& text) const;

  FILE* results_;
  bool has_colours_;
  std::mutex progress_mutex_;
  bool shows_progress_ = false;
};

}  // namespace dy2st::checker
