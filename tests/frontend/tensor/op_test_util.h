// Checks an op in every mode at once.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/frontend/tensor/tensor_test_util.h"

namespace dy2st::tensor_test {

using Tensors = std::vector<Tensor>;
using OpFunction = std::function<Tensor(const Tensors&)>;

/// So that a list of one tensor is not taken for a size or a copy.
inline Tensors tensors(std::initializer_list<Tensor> list) { return list; }

/// Whether `op` gives these values eagerly, and the same bits in at most one graph: with fixed
/// extents, and with extents that only the graph knows. Zeros have to match in sign between modes.
testing::AssertionResult gives(const OpFunction& op, const Tensors& inputs, DType dtype,
                               const Shape& shape, const std::vector<double>& values,
                               double rtol = 0);

/// Whether it throws `message` eagerly and in both kinds of graph, there perhaps after a location.
testing::AssertionResult refuses(const OpFunction& op, const Tensors& inputs,
                                 const std::string& message);

}  // namespace dy2st::tensor_test

/// As in `EXPECT_OP((in[0] + in[1]), ({a, b}), float32, {2}, {1, 2})`, with `rtol` last if need be.
#define EXPECT_OP(expression, inputs, ...)                               \
  EXPECT_TRUE(::dy2st::tensor_test::gives(DY2ST_OP_FUNCTION(expression), \
                                          ::dy2st::tensor_test::tensors inputs, __VA_ARGS__))
#define EXPECT_OP_ERROR(expression, inputs, message)                       \
  EXPECT_TRUE(::dy2st::tensor_test::refuses(DY2ST_OP_FUNCTION(expression), \
                                            ::dy2st::tensor_test::tensors inputs, message))
#define DY2ST_OP_FUNCTION(expression)                             \
  [&]([[maybe_unused]] const ::dy2st::tensor_test::Tensors& in) { \
    return ::dy2st::Tensor(expression);                           \
  }
