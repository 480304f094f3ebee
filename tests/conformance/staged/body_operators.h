// The operators that occur in the bodies of If, Loop and Scan, and so need staged copies. A static
// call refuses any other there.
#pragma once

#include <string>

#include "tests/conformance/model.h"

namespace conformance {

/// A node's inputs, where they are: under a tensor condition, the host could not read the axes in a
/// copy of a constant.
struct Inputs {
  const Node& node;
  const Values& scope;

  const Value& operator[](size_t input) const;
  bool has(size_t input) const;
};

using BodyOperator = Value (*)(const Inputs& inputs);

/// Null if it is not among them.
BodyOperator find_body_operator(const std::string& type);

}  // namespace conformance
