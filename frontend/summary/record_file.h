#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace dy2st::summary {

/// A new file of records, which are written out once there are many, or else within a second.
/// What could not be written is kept, so the file is whole again if a later attempt succeeds.
class RecordFile {
 public:
  /// Its name is `stem` and a number that no file has yet.
  explicit RecordFile(const std::string& stem);
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  /// Flushes, and reports a failure on standard error.
  ~RecordFile();

  /// Throws Error, and leaves the record out, if earlier ones cannot be written.
  void append(std::string_view payload);
  void flush();
  const std::string& path() const;

 private:
  struct State;
  struct Registry;
  std::shared_ptr<State> state_;  // Shared with the thread that waits to flush it.
};

}  // namespace dy2st::summary
