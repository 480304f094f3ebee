// Reductions, running totals, sorting and products.
#include <stdexcept>

#include "tests/conformance/operators/table.h"

namespace conformance {
namespace {

using Reduction = Tensor (*)(const Tensor&, const Axes&, bool);

template <Reduction kReduce>
Tensor reduce(const Call& c) {
  const Integers axes = c.has(1) ? c.read(1) : c.integers("axes");
  if (axes.empty() && c.flag("noop_with_empty_axes")) return c[0];
  return kReduce(c[0], axes.empty() ? axes_from(0, c[0]) : axes, c.flag("keepdims", true));
}

Tensor sum_of_magnitudes(const Tensor& x, const Axes& axes, bool keepdims) {
  return linalg::vector_norm(x, 1, axes, keepdims);
}

Tensor sum_of_squares(const Tensor& x, const Axes& axes, bool keepdims) {
  return sum(square(x), axes, keepdims);
}

template <Tensor (*kFind)(const Tensor&, detail::Integer, bool)>
Tensor position(const Call& c) {
  const int64_t axis = c.integer("axis", 0);
  const bool keepdims = c.flag("keepdims", true);
  if (!c.flag("select_last_index")) return kFind(c[0], axis, keepdims);
  return c[0].size(axis) - 1 - kFind(flip(c[0], axis), axis, keepdims);
}

Tensor hardmax(const Call& c) {
  const int64_t axis = c.integer("axis", -1);
  return moveaxis(one_hot(argmax(c[0], axis), c[0].size(axis), c[0].dtype()), -1, axis);
}

Tensor running_total(const Call& c) {
  const int64_t axis = c.read(1).at(0);
  const auto oriented = [&](const Tensor& x) { return c.flag("reverse") ? flip(x, axis) : x; };
  const Tensor totals = cumulative_sum(oriented(c[0]), axis, c.flag("exclusive"));
  return oriented(c.flag("exclusive") ? split_sizes(totals, {c[0].size(axis), 1}, axis)[0]
                                      : totals);
}

Tensors top(const Call& c) {
  const SortOrder order = c.flag("largest", true) ? SortOrder::kDescending : SortOrder::kAscending;
  const auto [values, indices] = top_k(c[0], c.read(1).at(0), c.integer("axis", -1), order);
  return {values, indices};
}

Tensors distinct(const Call& c) {
  if (c.node.integers.contains("axis")) throw std::runtime_error("Unique's axis is not mapped");
  const auto [values, firsts, inverse, counts] = unique_all(reshape(c[0], {-1}));
  if (c.flag("sorted", true)) return {values, firsts, inverse, counts};
  const Tensor order = argsort(firsts);
  return {values[order], firsts[order], argsort(order)[inverse], counts[order]};
}

Tensor gemm(const Call& c) {
  const Tensor product = c.real("alpha", 1) * matmul(c.flag("transA") ? transpose(c[0]) : c[0],
                                                     c.flag("transB") ? transpose(c[1]) : c[1]);
  return c.has(2) ? product + c.real("beta", 1) * c[2] : product;
}

}  // namespace

Operators reduction_operators() {
  return {
      {"ReduceL1", reduce<sum_of_magnitudes>},
      {"ReduceL2", reduce<linalg::norm>},
      {"ReduceLogSum", [](const Call& c) { return log(reduce<sum>(c)); }},
      {"ReduceLogSumExp", reduce<logsumexp>},
      {"ReduceMax", reduce<max>},
      {"ReduceMean", reduce<mean>},
      {"ReduceMin", reduce<min>},
      {"ReduceProd", reduce<prod>},
      {"ReduceSum", reduce<sum>},
      {"ReduceSumSquare", reduce<sum_of_squares>},
      {"ArgMax", position<argmax>},
      {"ArgMin", position<argmin>},
      {"Hardmax", hardmax},
      {"Softmax", [](const Call& c) { return softmax(c[0], c.integer("axis", -1)); }},
      {"LogSoftmax", [](const Call& c) { return nn::log_softmax(c[0], c.integer("axis", -1)); }},
      {"CumSum", running_total},
      {"TopK", top},
      {"Unique", distinct},
      {"Det", linalg::det},
      {"Einsum", [](const Call& c) { return einsum(c.text("equation"), c.inputs); }},
      {"Gemm", gemm},
      {"MatMul", [](const Call& c) { return matmul(c[0], c[1]); }},
  };
}

}  // namespace conformance
