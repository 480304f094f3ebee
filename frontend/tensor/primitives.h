// Primitives on tensors. Nothing here validates: the public ops do that first.
#pragma once

#include <cstdint>
#include <span>

#include "absl/container/inlined_vector.h"
#include "dy2st/scalar.h"
#include "dy2st/tensor.h"
#include "frontend/trace/dispatch.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::ops {

using runtime::Attributes;
using runtime::Extents;
using runtime::Op;
using runtime::Type;

/// Refers to a primitive's operands. It copies no handle, since a static call records each copy.
class Uses {
 public:
  template <class... Tensors>
  Uses(const Tensors&... tensors) : handles_{&tensors.handle()...} {}

  void append(std::span<const Tensor> tensors) {
    for (const Tensor& tensor : tensors) handles_.push_back(&tensor.handle());
  }
  trace::Handles handles() const { return handles_; }

 private:
  absl::InlinedVector<const trace::Handle*, 4> handles_;
};

inline const Type& type_of(const Tensor& x) { return trace::type_of(x.handle()); }

Tensor primitive(Op op, const Uses& operands, const Attributes& attributes = {});
/// `target` is the first operand.
void primitive_in_place(Tensor& target, Op op, const Uses& operands,
                        const Attributes& attributes = {});
/// Rank 0.
Tensor constant(const Scalar& value, DType dtype);

Attributes as_attributes(const Extents& values);
inline Attributes as_attributes(DType dtype) { return {static_cast<int64_t>(dtype)}; }

// Each of these gives `x` itself where it would change nothing.
Tensor cast(const Tensor& x, DType dtype);
Tensor reshaped(const Tensor& x, const Extents& extents);
Tensor flattened(const Tensor& x);
Tensor broadcast(const Tensor& x, const Extents& extents);
Tensor permuted(const Tensor& x, const Extents& axes);

/// The reduction `op` over all elements; `x` itself if it has rank 0.
Tensor reduce_all(Op op, const Tensor& x);

}  // namespace dy2st::ops
