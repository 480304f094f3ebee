// Exceptions whose message holds numbers that only the graph knows.
#pragma once

#include <initializer_list>
#include <string>
#include <variant>

#include "dy2st/staged/number.h"

namespace dy2st::staged {

/// Text, or a number for `std::to_string`.
using MessagePart = std::variant<std::string, Number>;

/// Calls `raise`, which throws, with the parts joined: now, or once the graph has taken this path.
[[noreturn]] void throw_joined(std::initializer_list<MessagePart> parts,
                               void (*raise)(const std::string&));

}  // namespace dy2st::staged
