#pragma once

#include <string_view>

#include "frontend/strings/parts.h"

namespace dy2st::ops {

/// Where in the bytes a scan of each string from the left finds `separator`, which is not empty.
/// The positions ascend, and no two matches overlap.
Tensor find_separators(const Packed& strings, std::string_view separator);

}  // namespace dy2st::ops
