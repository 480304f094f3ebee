// Sums of products over named axes, of which einsum and tensordot are made.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "dy2st/tensor.h"
#include "frontend/tensor/call.h"

namespace dy2st::ops {

/// The name of an axis.
using Label = uint8_t;
using Labels = absl::InlinedVector<Label, 16>;
using LabelSet = std::bitset<128>;

LabelSet set_of(const Labels& labels);

/// A tensor whose axes have distinct labels. Among terms that meet, the extents of each label are
/// equal, and so are the dtypes, which are not narrow.
struct Term {
  Tensor values;
  Labels labels;
};

/// The values, with their axes in the order of `labels`.
Tensor arranged(const Term& term, const Labels& labels);
/// Sums over the labels that are not kept. For bools a sum is `any`.
Term summed(Term term, const LabelSet& kept);
/// The same for the product of two terms.
Term contracted(const Call& call, Term a, Term b, const LabelSet& kept);

}  // namespace dy2st::ops
