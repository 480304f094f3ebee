// What each family of operators is written with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "dy2st/creation.h"
#include "dy2st/index.h"
#include "dy2st/linalg.h"
#include "dy2st/nn.h"
#include "dy2st/ops.h"
#include "tests/conformance/model.h"

namespace conformance {

/// A node with its inputs.
struct Call {
  const Node& node;
  Tensors inputs;

  /// Undefined if it is left out.
  Tensor operator[](size_t input) const;
  bool has(size_t input) const;
  /// Reads a shape, or axes, on the host.
  Integers read(size_t input) const;

  // Attributes.
  int64_t integer(const std::string& name, int64_t otherwise) const;
  bool flag(const std::string& name, bool otherwise = false) const;
  Integers integers(const std::string& name, const Integers& otherwise = {}) const;
  float real(const std::string& name, float otherwise) const;
  std::string text(const std::string& name, const std::string& otherwise = "") const;
  DType dtype(const std::string& name, DType otherwise) const;
};

struct Operator {
  Operator(const char* type, Tensor (*of_input)(const Tensor&));
  /// It is folded over the inputs.
  Operator(const char* type, Tensor (*of_pair)(const Operand&, const Operand&));
  Operator(const char* type, Tensor (*one_output)(const Call&));
  Operator(const char* type, Tensors (*outputs)(const Call&));

  std::string type;
  std::function<Tensors(const Call&)> run;
};
using Operators = std::vector<Operator>;

Operators elementwise_operators();
Operators reduction_operators();
Operators movement_operators();
Operators layer_operators();
Operators recurrent_operators();
Operators training_operators();
Operators signal_operators();
Operators image_operators();

/// `first`, `first + 1`, ... up to the last axis of `x`.
Integers axes_from(int64_t first, const Tensor& x);
/// Shapes a vector so that it broadcasts along an axis of `x`.
Tensor along(const Tensor& vector, int64_t axis, const Tensor& x);

}  // namespace conformance
