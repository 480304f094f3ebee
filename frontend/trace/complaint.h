#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "runtime/type.h"

namespace dy2st::trace {

/// An op's error, as in "matmul(float32[2,3], float32[2]): cause". It is kept in parts, since a
/// check is recorded on every call and seldom fails.
struct Complaint {
  struct Subject {
    runtime::Type type;
    bool is_number = false;
  };

  /// In `cause`, $0, $1, ... stand for the details. The last ones are the subjects' run-time
  /// extents.
  std::string text(std::span<const int64_t> details = {}) const;

  std::string cause;
  std::string_view op = {};
  absl::InlinedVector<Subject, 2> subjects = {};
  bool has_more_subjects = false;
};

}  // namespace dy2st::trace
