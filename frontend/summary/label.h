#pragma once

#include <string>
#include <string_view>

#include "dy2st/summary.h"
#include "frontend/tensor/call.h"

namespace dy2st::summary {

/// All of a summary but its value.
struct Label {
  /// For `name` in the current name scopes. Fails for text that TensorBoard could not read.
  Label(const ops::Call& call, std::string_view name, const Options& options);

  std::string tag;
  Metadata metadata;
};

}  // namespace dy2st::summary
