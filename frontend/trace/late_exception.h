#pragma once

#include <exception>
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

/// Throws what a region threw, once its path has really run.
[[noreturn]] void throw_recorded(const std::exception_ptr& thrown);

}  // namespace dy2st::trace
