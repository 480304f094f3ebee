// What a translation unit includes before it says anything of its own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dy2st::driver {

/// The names, with their quotes or angle brackets, in the `#include` lines that open `text`.
/// Comments, `#line` and `#pragma once` may come between them; anything else ends the list.
std::vector<std::string> opening_includes(std::string_view text);

}  // namespace dy2st::driver
