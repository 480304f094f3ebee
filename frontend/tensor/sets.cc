// The distinct elements of a tensor.
#include <tuple>
#include <utility>

#include "dy2st/ops.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using ops::Dim;
using ops::gathered;
using ops::Op;
using ops::primitive;

/// The runs of equal elements in a sorted vector.
class Runs {
 public:
  explicit Runs(Tensor sorted, bool joins_nans = false)
      : sorted_(std::move(sorted)), length_(ops::dim_of(sorted_, 0)) {
    const Dim head = ops::smaller(length_, 1);
    const Tensor before = ops::sliced(sorted_, 0, 0, length_ - head);
    Tensor differs = before != ops::sliced(sorted_, 0, head, length_ - head);
    if (joins_nans && runtime::is_float(sorted_.dtype()))
      differs &= primitive(Op::kEqual, {before, before});
    is_start_ =
        primitive(Op::kConcat, {ops::broadcast(ops::constant(true, bool_), {head}), differs}, {0});
    starts_ = primitive(Op::kNonzero, {is_start_});
  }

  /// Of a vector that is in the same order as the sorted one.
  Tensor firsts_of(const Tensor& x) const { return gathered(x, starts_); }
  Tensor values() const { return firsts_of(sorted_); }

  Tensor lengths() const {
    const Tensor end = ops::broadcast(ops::constant(length_), {1});
    const Tensor bounds = primitive(Op::kConcat, {starts_, end}, {0});
    return primitive(Op::kSubtract, {ops::sliced(bounds, 0, 1, ops::dim_of(starts_, 0)), starts_});
  }

  /// The run of each element of `x`, which `order` sorted.
  Tensor inverse(const Tensor& x, const Tensor& order) const {
    const Tensor runs = primitive(Op::kCumulativeSum, {ops::cast(is_start_, int64)}, {0}) - 1;
    const Tensor blank = ops::broadcast(ops::constant(0), {length_});
    return ops::reshaped(primitive(Op::kPut, {blank, order, runs}, {0}), ops::dims_of(x));
  }

 private:
  Tensor sorted_;
  Dim length_;
  Tensor is_start_;
  Tensor starts_;
};

}  // namespace

Tensor unique(const Tensor& x) {
  return Runs(sort(ops::flattened(x)), /*joins_nans=*/true).values();
}

Tensor unique_values(const Tensor& x) { return Runs(sort(ops::flattened(x))).values(); }

std::pair<Tensor, Tensor> unique_counts(const Tensor& x) {
  const Runs runs(sort(ops::flattened(x)));
  return {runs.values(), runs.lengths()};
}

std::pair<Tensor, Tensor> unique_inverse(const Tensor& x) {
  const Tensor flat = ops::flattened(x);
  const Tensor order = argsort(flat);
  const Runs runs(gathered(flat, order));
  return {runs.values(), runs.inverse(x, order)};
}

std::tuple<Tensor, Tensor, Tensor, Tensor> unique_all(const Tensor& x) {
  const Tensor flat = ops::flattened(x);
  const Tensor order = argsort(flat);
  const Runs runs(gathered(flat, order));
  return {runs.values(), runs.firsts_of(order), runs.inverse(x, order), runs.lengths()};
}

}  // namespace dy2st
