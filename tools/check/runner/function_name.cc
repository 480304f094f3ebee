#include "tools/check/runner/function_name.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace dy2st::checker {
namespace {

bool is_identifier(absl::string_view text) {
  return !text.empty() && !absl::ascii_isdigit(text.front()) &&
         std::ranges::all_of(text, [](char c) {
           return c == '_' || absl::ascii_isalnum(c) || !absl::ascii_isascii(c);
         });
}

}  // namespace

bool is_function_name(const std::string& text) {
  const size_t angle = text.find('<');
  const std::string name = text.substr(0, angle);
  const std::vector<absl::string_view> scopes = absl::StrSplit(absl::StripPrefix(name, "::"), "::");
  if (!std::ranges::all_of(scopes, is_identifier)) return false;
  return angle == std::string::npos ||
         (text.ends_with('>') && std::ranges::all_of(text.substr(angle), [](char c) {
            return absl::ascii_isalnum(c) ||
                   std::string_view("_:<>, ").find(c) != std::string::npos;
          }));
}

std::string function_name_in(const std::string& arguments) {
  const absl::string_view text = absl::StripPrefix(absl::StripPrefix(arguments, "&"), "::");
  // Template arguments may hold commas too.
  for (size_t end = 0; end != absl::string_view::npos;) {
    end = text.find(',', end + 1);
    std::string name(absl::StripAsciiWhitespace(text.substr(0, end)));
    if (is_function_name(name)) return name;
  }
  return "lambda";
}

}  // namespace dy2st::checker
