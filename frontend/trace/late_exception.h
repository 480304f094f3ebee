#pragma once

#include <string>
#include <vector>

#include "dy2st/staged/message.h"

namespace dy2st::trace {

/// Stands in for a user's exception until the graph has filled in the numbers of its message.
struct LateException {
  std::vector<staged::MessagePart> parts;
  void (*raise)(const std::string&);

  [[noreturn]] void throw_real() const;
};

}  // namespace dy2st::trace
