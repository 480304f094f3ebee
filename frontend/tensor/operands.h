// Bringing tensors and C++ numbers to one dtype and shape.
#pragma once

#include <initializer_list>
#include <optional>

#include "dy2st/scalar.h"
#include "dy2st/tensor.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {

/// Bools, integers or floats, in that order.
enum class Category : uint8_t { kBool, kInteger, kFloat };
Category category(DType dtype);

/// The dtype in which the operands meet.
DType promote(std::initializer_list<const Operand*> operands);
/// The dtype of a float function's result.
inline DType floating(DType dtype) { return runtime::is_float(dtype) ? dtype : float64; }

/// `function(x)` for a float function that is made of several ops. It is given float32 or float64,
/// so that a 16-bit result is rounded once.
template <class Function>
Tensor in_float(const Tensor& x, const Function& function) {
  const DType dtype = x.dtype();
  if (dtype >= float32) return function(x);
  return cast(function(cast(x, runtime::widened(floating(dtype)))), floating(dtype));
}

Dims dims_of(const Operand& operand);

/// What the operands broadcast to; nothing if an elementwise primitive takes them as they are.
std::optional<Dims> stretch_for(const Call& call, std::initializer_list<const Operand*> operands);

/// A number, or the only element of a tensor. Fails if the tensor has another number of them.
Number number_of(const Call& call, const Operand& operand);

/// Whether `value` is an integer that the integer `dtype` may not hold, as far as is known now.
bool may_exceed(const Scalar& value, DType dtype);
/// Fails if `value` is an integer that the integer `dtype` cannot hold.
void require_fit(const Call& call, const Scalar& value, DType dtype);
/// `value` as a tensor of rank 0, after `require_fit`.
Tensor from_number(const Call& call, const Scalar& value, DType dtype);

/// An operand made ready for an elementwise primitive. It refers to the caller's tensor for as long
/// as nothing has to change.
class Input {
 public:
  Input(const Call& call, const Operand& operand, DType dtype);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() = default;

  const Tensor& tensor() const { return *current_; }
  /// With `dims`, if there are any, or rank 0.
  const Tensor& stretched(const std::optional<Dims>& dims);

 private:
  const Tensor* current_;
  std::optional<Tensor> converted_;
  std::optional<Tensor> stretched_;
};

}  // namespace dy2st::ops
