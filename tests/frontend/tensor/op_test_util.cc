#include "tests/frontend/tensor/op_test_util.h"

#include <algorithm>
#include <cmath>

namespace dy2st::tensor_test {
namespace {

/// `x` with each extent worked out from the tensor `zero`.
Tensor with_run_time_extents(Tensor x, const Tensor& zero) {
  const Shape shape = x.shape();
  for (int axis = 0; axis < x.ndim(); ++axis) x = take(x, arange(zero + shape[axis]), axis);
  return x;
}

auto compile(const OpFunction& op, bool has_run_time_extents) {
  return to_static([&op, has_run_time_extents](Tensors inputs, const Tensor& zero) {
    // As in a staged copy. Other code has to run the graph so far after each op that can fail.
    const staged::Frame frame(__FILE__, __LINE__, "op", 0, 0);
    for (Tensor& x : inputs) x = has_run_time_extents ? with_run_time_extents(x, zero) : x;
    return op(inputs);
  });
}

const char* mode_name(bool has_run_time_extents) {
  return has_run_time_extents ? "with run-time extents, " : "with fixed extents, ";
}

bool is_identical(const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype() || a.shape() != b.shape()) return false;
  if (a.dtype() == int64) return a.to_vector<int64_t>() == b.to_vector<int64_t>();
  return std::ranges::equal(a.to_vector<double>(), b.to_vector<double>(), [](double x, double y) {
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  });
}

}  // namespace

testing::AssertionResult gives(const OpFunction& op, const Tensors& inputs, DType dtype,
                               const Shape& shape, const std::vector<double>& values, double rtol) {
  const Tensor eager = op(inputs);
  if (testing::AssertionResult result = is(eager, dtype, shape, values, rtol); !result)
    return result;
  for (const bool is_dynamic : {false, true}) {
    const auto compiled = compile(op, is_dynamic);
    const Tensor result = compiled(inputs, scalar(0, int64));
    if (!is_identical(result, eager)) {
      return testing::AssertionFailure() << mode_name(is_dynamic) << "it is " << result.dtype()
                                         << result.shape() << ' ' << result << ", not " << eager;
    }
    if (compiled.stats().graphs > 1) {
      return testing::AssertionFailure() << mode_name(is_dynamic) << compiled.explain();
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult refuses(const OpFunction& op, const Tensors& inputs,
                                 const std::string& message) {
  const std::string eager = error_of([&] { op(inputs); });
  if (eager != message) return testing::AssertionFailure() << "it says: " << eager;
  for (const bool is_dynamic : {false, true}) {
    const std::string said = error_of([&] { compile(op, is_dynamic)(inputs, scalar(0, int64)); });
    if (!said.ends_with(message)) {
      return testing::AssertionFailure() << mode_name(is_dynamic) << "it says: " << said;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace dy2st::tensor_test
