#include "frontend/tensor/contraction.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "dy2st/ops.h"
#include "frontend/tensor/primitives.h"
#include "frontend/tensor/reduced_axes.h"

namespace dy2st::ops {
namespace {

int axis_of(const Term& term, Label label) {
  return static_cast<int>(std::ranges::find(term.labels, label) - term.labels.begin());
}

Labels among(const Labels& labels, const LabelSet& set) {
  Labels found;
  for (const Label label : labels) {
    if (set[label]) found.push_back(label);
  }
  return found;
}

Dims dims_of(const Term& term, const Labels& labels) {
  Dims dims;
  for (const Label label : labels) dims.push_back(dim_of(term.values, axis_of(term, label)));
  return dims;
}

ReducedAxes dropped_axes(const Term& term, const LabelSet& kept) {
  Extents axes;
  for (const Label label : among(term.labels, ~kept)) axes.push_back(axis_of(term, label));
  return {std::move(axes), term.values.ndim()};
}

/// The values with an axis for each of `labels`, of extent 1 where the term has none.
Tensor aligned(const Term& term, const Labels& labels) {
  const LabelSet own = set_of(term.labels);
  Dims dims;
  for (const Label label : labels) {
    if (own[label]) {
      dims.push_back(dim_of(term.values, axis_of(term, label)));
    } else if (!dims.empty()) {  // Broadcasting adds the leading ones.
      dims.emplace_back(1);
    }
  }
  return reshaped(arranged(term, among(labels, own)), dims);
}

/// Where nothing is summed.
Term outer_product(const Call& call, const Term& a, const Term& b) {
  const Labels added = among(b.labels, ~set_of(a.labels));
  const Dims dims = joined(ops::dims_of(a.values), dims_of(b, added));
  if (!added.empty()) call.require_valid(dims);
  Labels labels = joined(a.labels, added);
  return {broadcast(aligned(a, labels), dims) * broadcast(aligned(b, labels), dims), labels};
}

/// Where both have the same labels, so that no element is used twice and matmul has nothing to
/// gain.
Term inner_product(const Term& a, const Term& b, const LabelSet& kept) {
  const Tensor other = arranged(b, a.labels);
  if (a.values.dtype() == bool_) return summed({a.values * other, a.labels}, kept);
  const ReducedAxes axes = dropped_axes(a, kept);
  return {axes.dot(axes.merged(a.values), axes.merged(other)), among(a.labels, kept)};
}

Term matrix_product(const Call& call, const Term& a, const Term& b, const LabelSet& kept) {
  const LabelSet shared = set_of(a.labels) & set_of(b.labels);
  const Labels batch = among(a.labels, shared & kept);
  const Labels rows = among(a.labels, ~shared);
  const Labels terms = among(a.labels, ~kept);
  const Labels columns = among(b.labels, ~shared);
  const Dims batch_dims = dims_of(a, batch);
  const Dims row_dims = dims_of(a, rows);
  const Dims column_dims = dims_of(b, columns);
  const Dims result = joined(batch_dims, row_dims, column_dims);
  call.require_valid(result);
  const Dim k = count_of(dims_of(a, terms));
  const Tensor left = reshaped(arranged(a, joined(batch, rows, terms)),
                               joined(batch_dims, {count_of(row_dims), k}));
  const Tensor right = reshaped(arranged(b, joined(batch, terms, columns)),
                                joined(batch_dims, {k, count_of(column_dims)}));
  const Tensor product =
      left.dtype() == bool_ ? matmul(left, right) : primitive(Op::kMatmul, {left, right});
  return {reshaped(product, result), joined(batch, rows, columns)};
}

}  // namespace

LabelSet set_of(const Labels& labels) {
  LabelSet set;
  for (const Label label : labels) set[label] = true;
  return set;
}

Tensor arranged(const Term& term, const Labels& labels) {
  Extents axes;
  for (const Label label : labels) axes.push_back(axis_of(term, label));
  return permuted(term.values, axes);
}

Term summed(Term term, const LabelSet& kept) {
  if ((set_of(term.labels) & ~kept).none()) return term;
  const ReducedAxes axes = dropped_axes(term, kept);
  const Op op = term.values.dtype() == bool_ ? Op::kMax : Op::kSum;
  return {axes.reduce(op, axes.merged(term.values)), among(term.labels, kept)};
}

Term contracted(const Call& call, Term a, Term b, const LabelSet& kept) {
  const LabelSet shared = set_of(a.labels) & set_of(b.labels);
  a = summed(std::move(a), kept | shared);
  b = summed(std::move(b), kept | shared);
  if ((shared & ~kept).none()) return outer_product(call, a, b);
  if (set_of(a.labels) == set_of(b.labels)) return inner_product(a, b, kept);
  return matrix_product(call, a, b, kept);
}

}  // namespace dy2st::ops
