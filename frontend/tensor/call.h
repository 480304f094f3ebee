#pragma once

#include <span>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "dy2st/shape.h"
#include "dy2st/tensor.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {

/// A call of a public op, and the validation that ops share. Its errors read
/// "matmul(float32[2,3], float32[2]): cause". The operands must outlive it.
class Call {
 public:
  template <class... Operands>
  explicit Call(std::string_view name, const Operands&... operands) : name_(name) {
    (add(operands), ...);
  }

  [[noreturn]] void fail(const std::string& cause) const;
  /// Fails unless the bool[] `ok` holds: in a static call, when the graph runs. In the literal
  /// `cause`, $0 stands for the first of the int64[] `details`.
  void check(const Tensor& ok, const Uses& details, const char* cause) const;

  /// `axis` of `rank` axes, counted from the front.
  int axis(detail::Integer axis, int rank) const;
  /// Fails if an extent is negative, or if the elements could not be addressed.
  void require_valid(const Extents& extents) const;
  Extents valid_extents(const Shape& shape) const;
  /// What both broadcast to.
  Extents common_extents(const Extents& a, const Extents& b) const;
  void require_broadcast(const Extents& from, const Extents& to) const;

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
  trace::Complaint complaint(std::string_view cause) const;

  std::string_view name_;
  absl::InlinedVector<Subject, 3> subjects_;
};

/// As in "[2,3]".
std::string text(const Extents& extents);
std::string text(DType dtype);

}  // namespace dy2st::ops
