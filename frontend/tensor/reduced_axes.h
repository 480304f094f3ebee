// What the reductions, and the ops made of them, share.
#pragma once

#include <string_view>

#include "absl/functional/function_ref.h"
#include "dy2st/shape.h"
#include "dy2st/tensor.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {

/// The axes that an op reduces. A primitive takes one axis, so each *run* of neighbours is first
/// merged into one, and the runs are then reduced from the last to the first. No axes at all count
/// as a new last one of extent 1.
class ReducedAxes {
 public:
  /// `axes` are distinct, and count from the front of `rank`.
  ReducedAxes(Extents axes, int rank);

  Tensor merged(const Tensor& x) const;
  /// Gives a result back the reduced axes, with extent 1.
  Tensor kept(const Tensor& result) const;

  // These take tensors that are merged, or tiles of them.
  Tensor reduce(Op op, const Tensor& x) const;
  /// `reduce(Op::kSum, a * b)`, for numbers of one type.
  Tensor dot(const Tensor& a, const Tensor& b) const;
  /// How many elements go into each result.
  Dim terms(const Tensor& x) const;
  /// A result, made to broadcast against its operand.
  Tensor spread(const Tensor& result) const;
  /// `compute(x)`. Eagerly it runs on groups of rows, if no reduction crosses them.
  Tensor in_tiles(const Tensor& x, absl::FunctionRef<Tensor(const Tensor&)> compute) const;

 private:
  Extents axes_;
  Extents runs_;  // From the end of the merged tensor, since a tile has other leading axes.
};

/// Reduces a tensor that `axes` has merged.
using Reducer = absl::FunctionRef<Tensor(const Call& call, const ReducedAxes& axes, const Tensor&)>;

/// The public op `name`, over all axes or over some.
Tensor reduction(std::string_view name, Reducer reducer, const Tensor& x);
Tensor reduction(std::string_view name, Reducer reducer, const Tensor& x, const Axes& axes,
                 bool keepdims);

/// For a reduction that has no result over an empty axis.
void require_terms(const Call& call, const ReducedAxes& axes, const Tensor& x);

}  // namespace dy2st::ops
