// Summaries and events as serialised protocol buffers.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "dy2st/summary.h"

namespace dy2st::summary {

struct Label;

/// It keeps its messages between calls, so that a small one needs no allocation. What a method
/// gives lasts until that method is called again.
class Encoder {
 public:
  Encoder();
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder();

  /// `parts` are those of `parts_of`.
  std::string_view summary(const Label& label, std::span<const Tensor> parts);
  std::string_view event(double wall_time, int64_t step, std::string_view summary);
  /// What a file starts with.
  std::string_view first_event(double wall_time);

 private:
  struct Messages;
  std::unique_ptr<Messages> messages_;
};

// These throw Error for bytes that an Encoder could not have given.
Value decode_summary(std::string_view bytes);
/// Adds nothing for an event that holds no summary.
void decode_event(std::string_view bytes, std::vector<Event>& events);

}  // namespace dy2st::summary
