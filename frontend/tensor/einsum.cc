#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>

#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/contraction.h"
#include "frontend/tensor/diagonals.h"
#include "frontend/tensor/einsum_equation.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::Label;
using ops::Labels;
using ops::LabelSet;
using ops::set_of;
using ops::Term;
using Terms = absl::InlinedVector<Term, 3>;

void require_extents(const Call& call, const ops::Fact& ok, Label label, const Dim& a,
                     const Dim& b) {
  if (!ok.is(true)) call.require(ok, ops::describe(label), " has the extents ", a, " and ", b);
}

/// Takes the diagonal for each label that repeats.
Term distinct(const Call& call, Tensor x, Labels labels) {
  for (int first = 0; first < std::ssize(labels); ++first) {
    const Label label = labels[first];
    const auto twin = std::find(labels.begin() + first + 1, labels.end(), label);
    if (twin == labels.end()) continue;
    const auto second = static_cast<int>(twin - labels.begin());
    const Dim rows = ops::dim_of(x, first);
    const Dim columns = ops::dim_of(x, second);
    require_extents(call, rows == columns, label, rows, columns);
    const auto drop_both = [&](auto& list) {
      list.erase(list.begin() + second);
      list.erase(list.begin() + first);
    };
    ops::Extents order = ops::first_axes(x.ndim());
    drop_both(order);
    order.insert(order.end(), {first, second});
    drop_both(labels);
    labels.push_back(label);
    return distinct(call, ops::diagonal_of(ops::permuted(x, order), 0), std::move(labels));
  }
  return {std::move(x), std::move(labels)};
}

/// Stretches each extent of 1 to what its label has elsewhere.
void broadcast_together(const Call& call, Terms& terms) {
  Labels labels;
  Dims extents;
  const auto place_of = [&](Label label) {
    return std::ranges::find(labels, label) - labels.begin();
  };
  bool may_stretch = false;
  for (const Term& term : terms) {
    for (int axis = 0; axis < std::ssize(term.labels); ++axis) {
      const Label label = term.labels[axis];
      const Dim own = ops::dim_of(term.values, axis);
      if (place_of(label) == std::ssize(labels)) {
        labels.push_back(label);
        extents.push_back(own);
        continue;
      }
      Dim& extent = extents[place_of(label)];
      if (own.known() && extent.is(own.value())) continue;
      require_extents(call, ops::can_broadcast(extent, own), label, extent, own);
      extent = ops::common_dim(extent, own);
      may_stretch = true;
    }
  }
  if (!may_stretch) return;
  for (Term& term : terms) {
    Dims dims;
    for (const Label label : term.labels) dims.push_back(extents[place_of(label)]);
    call.require_valid(dims);
    term.values = ops::broadcast(term.values, dims);
  }
}

struct Step {
  size_t first;
  size_t second;
  LabelSet kept;
};

/// The pair whose product has the fewest labels to loop over, and then the fewest to keep; pairs
/// that share none come last. Extents play no part: the order decides the rounding, and a static
/// call may not know them.
Step next_step(const Terms& terms, const LabelSet& output) {
  absl::InlinedVector<LabelSet, 4> sets;
  LabelSet once;
  LabelSet twice;
  LabelSet thrice;
  for (const Term& term : terms) {
    const LabelSet& own = sets.emplace_back(set_of(term.labels));
    thrice |= twice & own;
    twice |= once & own;
    once |= own;
  }
  Step best{};
  std::tuple least(true, SIZE_MAX, SIZE_MAX);
  for (size_t second = 1; second < sets.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      const LabelSet either = sets[first] | sets[second];
      const LabelSet both = sets[first] & sets[second];
      const LabelSet kept = either & (output | thrice | (twice & ~both));
      const std::tuple cost(both.none(), either.count(), kept.count());
      if (cost >= least) continue;
      least = cost;
      best = {first, second, kept};
    }
  }
  return best;
}

}  // namespace

Tensor einsum(std::string_view equation, const std::vector<Tensor>& operands) {
  const Call call("einsum", operands);
  const ops::Equation labels(call, equation, operands);
  DType dtype = bool_;
  for (const Tensor& operand : operands) dtype = result_type(dtype, operand.dtype());
  const DType computed = runtime::widened(dtype);
  Terms terms;
  for (size_t i = 0; i < operands.size(); ++i) {
    Term& term = terms.emplace_back(distinct(call, operands[i], labels.inputs[i]));
    if (term.values.dtype() != computed) term.values = ops::cast(term.values, computed);
  }
  broadcast_together(call, terms);
  const LabelSet output = set_of(labels.output);
  while (terms.size() > 1) {
    const auto [first, second, kept] = next_step(terms, output);
    terms[first] = ops::contracted(call, std::move(terms[first]), std::move(terms[second]), kept);
    terms.erase(terms.begin() + second);
  }
  return ops::cast(ops::arranged(ops::summed(std::move(terms[0]), output), labels.output), dtype);
}

}  // namespace dy2st
