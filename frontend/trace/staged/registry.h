#pragma once

#include <string_view>

#include "dy2st/staged/registry.h"

namespace dy2st::staged {

bool is_symbol_enrolled(std::string_view symbol);
bool is_enrolled(Callee callee);
bool is_pure(Callee callee);

}  // namespace dy2st::staged
