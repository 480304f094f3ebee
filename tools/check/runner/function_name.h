#pragma once

#include <string>

namespace dy2st::checker {

/// Whether `text` names a function, as in `ns::f` or `f<float>`, and so is safe to put in code.
bool is_function_name(const std::string& text);

/// The first of DY2ST_CHECK's arguments if that is a name, and otherwise "lambda".
std::string function_name_in(const std::string& arguments);

}  // namespace dy2st::checker
