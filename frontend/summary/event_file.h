#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "frontend/summary/messages.h"
#include "frontend/summary/record_file.h"

namespace dy2st::summary {

/// Threads may share it.
class EventFile {
 public:
  explicit EventFile(const std::string& folder);

  void add(int64_t step, const Label& label, std::span<const Tensor> parts);
  void add(int64_t step, std::string_view summary);
  void flush() { records_.flush(); }
  const std::string& path() const { return records_.path(); }

 private:
  RecordFile records_;
  std::mutex mutex_;  // Of the encoder.
  Encoder encoder_;
};

}  // namespace dy2st::summary
