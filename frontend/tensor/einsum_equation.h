#pragma once

#include <span>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "dy2st/tensor.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/contraction.h"

namespace dy2st::ops {

/// An einsum's equation, with a label for each axis. A letter is its own label, and the axes of an
/// ellipsis have lower ones.
struct Equation {
  /// Fails unless the text is well formed, and fits the operands' ranks.
  Equation(const Call& call, std::string_view text, std::span<const Tensor> operands);

  absl::InlinedVector<Labels, 3> inputs;  // A label may repeat within one.
  Labels output;
};

/// As in `'i'` or `axis -1 of "..."`.
std::string describe(Label label);

}  // namespace dy2st::ops
