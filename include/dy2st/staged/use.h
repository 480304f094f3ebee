#pragma once

#include <cstdint>

namespace dy2st::staged {

/// The most that is done with a reference to an element of a list.
enum class Use : uint8_t {
  kRead,
  kAssign,  // It is written in the same expression.
  kShare,   // It may be written through a variable or a parameter.
  kEscape,  // It may outlive its scope, so the container has to be on the host.
};

}  // namespace dy2st::staged
