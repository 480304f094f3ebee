#pragma once

#include <span>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "dy2st/shape.h"
#include "dy2st/tensor.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {

/// What is wrong with a call, in words and in numbers that may still be unknown.
struct Cause {
  void add(std::string_view words) { text += words; }
  void add(const Dim& dim);
  /// As in "[2,3]".
  void add(const Dims& dims);
  /// Its type, as in "float32[2,3]".
  void add(const Tensor& x);

  std::string text;  // $0, $1, ... stand for the details.
  absl::InlinedVector<Number, 4> details;
};

/// A call of a public op, and the validation that ops share. Its errors read
/// "matmul(float32[2,3], float32[2]): cause". The operands must outlive it.
class Call {
 public:
  template <class... Operands>
  explicit Call(std::string_view name, const Operands&... operands) : name_(name) {
    (add(operands), ...);
  }

  [[noreturn]] void fail(const std::string& cause) const;
  /// Fails unless `ok` holds: in a static call, perhaps only when the graph runs. The parts, which
  /// are what a `Cause` takes, say why.
  template <class... Parts>
  void require(const Fact& ok, const Parts&... parts) const {
    if (ok.is(true)) [[likely]]
      return;
    Cause cause;
    (cause.add(parts), ...);
    check(ok, cause);
  }

  /// `axis` of `rank` axes, counted from the front.
  int axis(const detail::Integer& axis, int rank) const;
  /// The same for several, in their order. Fails if one is named twice.
  Extents axes(const Axes& given, int rank) const;
  /// `a * b`, which are not negative. Fails if that is more than an extent can be.
  Dim product(const Dim& a, const Dim& b) const;
  /// Fails if an extent is negative, or if the elements could not be addressed.
  void require_valid(const Dims& dims) const;
  Dims valid_dims(const Shape& shape) const;
  /// What both broadcast to.
  Dims common_dims(const Dims& a, const Dims& b) const;
  void require_broadcast(const Dims& from, const Dims& to) const;

 private:
  /// A number is described by its dtype alone, since a static call may not know its value.
  struct Subject {
    const Tensor* tensor;
    DType number;
  };

  void add(const Tensor& tensor) { subjects_.push_back({&tensor, {}}); }
  void add(const Operand& operand) {
    const Tensor* tensor = operand.tensor();
    subjects_.push_back({tensor, tensor == nullptr ? operand.scalar().dtype() : DType{}});
  }
  void add(std::span<const Tensor> tensors) {
    for (const Tensor& tensor : tensors) add(tensor);
  }
  void check(const Fact& ok, Cause& cause) const;
  /// Adds the subjects' unknown extents to the details.
  trace::Complaint complaint(Cause& cause) const;

  std::string_view name_;
  absl::InlinedVector<Subject, 3> subjects_;
};

std::string text(DType dtype);

/// 0, 1, ..., `count` - 1.
Extents first_axes(int count);

}  // namespace dy2st::ops
