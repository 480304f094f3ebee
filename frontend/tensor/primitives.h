// Primitives on tensors. Nothing here validates: the public ops do that first.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "dy2st/scalar.h"
#include "dy2st/tensor.h"
#include "frontend/tensor/dim.h"
#include "frontend/trace/dispatch.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::ops {

using runtime::Attributes;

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

/// Attributes of which some may be known only when the graph runs.
class Sizes {
 public:
  Sizes() = default;
  Sizes(const Dims& dims) {
    for (const Dim& dim : dims) add(dim);
  }

  void add(const Dim& dim) {
    if (dim.known()) return attributes_.push_back(dim.value());
    add_unknown(dim);
  }
  /// From an int64[].
  void add(Tensor value);

  Tensor apply(Op op, Uses operands) const;
  /// `target` is the first operand.
  void apply_in_place(Tensor& target, Op op, Uses operands) const;

 private:
  void add_unknown(const Dim& dim);

  Attributes attributes_;
  std::vector<Tensor> operands_;
};

inline const Type& type_of(const Tensor& x) { return trace::type_of(x.handle()); }

/// It takes narrow dtypes for any op, and rounds the result to them.
Tensor primitive(Op op, const Uses& operands, const Attributes& attributes = {});
/// `target` is the first operand.
void primitive_in_place(Tensor& target, Op op, const Uses& operands,
                        const Attributes& attributes = {});
/// Rank 0.
Tensor constant(const Scalar& value, DType dtype);
inline Tensor constant(const Dim& value) { return constant(Scalar(value.number()), int64); }
Tensor iota(const Dim& count);

Attributes as_attributes(const Extents& values);
inline Attributes as_attributes(DType dtype) { return {static_cast<int64_t>(dtype)}; }

// Each of these gives `x` itself where it would change nothing.
Tensor cast(const Tensor& x, DType dtype);
Tensor reshaped(const Tensor& x, const Dims& dims);
Tensor flattened(const Tensor& x);
Tensor broadcast(const Tensor& x, const Dims& dims);
Tensor permuted(const Tensor& x, const Extents& axes);

/// `length` entries along an axis, `step` apart from `start`.
Tensor sliced(const Tensor& x, int axis, const Dim& start, const Dim& length, int64_t step = 1);
/// The entries along an axis at int64 `positions`, which are in range and not negative.
Tensor gathered(const Tensor& x, const Tensor& positions, int axis = 0);

/// The reduction `op` over all elements; `x` itself if it has rank 0.
Tensor reduce_all(Op op, const Tensor& x);

}  // namespace dy2st::ops
