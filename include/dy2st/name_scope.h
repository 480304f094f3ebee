#pragma once

#include <string>

#include "dy2st/strings.h"

namespace dy2st {

/// While it lives, the tags of this thread's summaries begin with `name` and a slash, after those
/// of the scopes around it. It must end on the thread that made it.
class NameScope {
 public:
  [[nodiscard]] explicit NameScope(const detail::TextView& name);
  NameScope(const NameScope&) = delete;
  NameScope& operator=(const NameScope&) = delete;
  ~NameScope();

  /// What a tag begins with here, as in "train/layer1/".
  static std::string prefix();

 private:
  std::string name_;
  NameScope* outer_ = nullptr;
};

}  // namespace dy2st
