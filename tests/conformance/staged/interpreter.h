// Runs a graph node by node, with ONNX's If, Loop and Scan as C++ control flow on tensors.
#pragma once

#include "tests/conformance/model.h"

namespace conformance {

/// `scope` has a place for every value beforehand, so a tensor condition never changes its length.
Values run_graph(const Graph& graph, Values scope, const Values& inputs);

}  // namespace conformance
