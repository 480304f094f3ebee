#include "tools/selection/pattern.h"

#include <array>
#include <stdexcept>

namespace dy2st::selection {

Pattern::Pattern(const std::string& expression) {
  const int fault = regcomp(&compiled_, expression.c_str(), REG_EXTENDED | REG_NOSUB);
  if (fault == 0) return;
  std::array<char, 128> reason{};
  regerror(fault, &compiled_, reason.data(), reason.size());
  throw std::runtime_error("`" + expression + "` is no regular expression: " + reason.data());
}

Pattern::~Pattern() { regfree(&compiled_); }

bool Pattern::matches(const std::string& name) const {
  return regexec(&compiled_, name.c_str(), 0, nullptr, 0) == 0;
}

}  // namespace dy2st::selection
