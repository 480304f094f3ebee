#pragma once

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "dy2st/nested_lists.h"

namespace dy2st::ops {

/// The lists as Python prints them, leaving out the middle of more than 1,000 items. `element`
/// gives the text of the flat value at a row-major position.
std::string lists_text(const detail::HostLists& lists,
                       absl::FunctionRef<std::string(int64_t)> element);

}  // namespace dy2st::ops
