// ONNX's operators in terms of dy2st's public ops, as far as the cases use their attributes and
// inputs. Those that may run under a tensor condition are in staged/body_operators.h instead.
#pragma once

#include "tests/conformance/model.h"

namespace conformance {

/// Throws std::runtime_error if the operator, or one of the node's outputs, is not mapped.
Tensors run_operator(const Node& node, const Values& scope);

}  // namespace conformance
