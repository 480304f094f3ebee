// Comparing strings by their bytes.
#include <array>

#include "dy2st/ops.h"
#include "dy2st/strings.h"
#include "frontend/ragged/alignment.h"
#include "frontend/ragged/partition.h"
#include "frontend/strings/parts.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace ops {
namespace {

/// Pairs of runs of bytes. The tensors have rank 1.
struct Pairs {
  Pairs at(const Tensor& positions) const {
    return {a, b, gathered(a_begins, positions), gathered(b_begins, positions),
            gathered(lengths, positions)};
  }

  const Tensor* a;
  const Tensor* b;
  Tensor a_begins;
  Tensor b_begins;
  Tensor lengths;
};

/// For each pair, `test` of the first two bytes that differ, or its entry of `ties` if none do.
Tensor by_all_bytes(const Call& call, Op test, const Pairs& pairs, const Tensor& ties) {
  const Tensor splits = splits_of_lengths(call, pairs.lengths);
  // Two last bytes that differ end every search.
  const Tensor a = concat({runs_of(*pairs.a, pairs.a_begins, splits), zeros({1}, uint8)});
  const Tensor b = concat({runs_of(*pairs.b, pairs.b_begins, splits), ones({1}, uint8)});
  const Tensor differing = primitive(Op::kNonzero, {primitive(Op::kNotEqual, {a, b})});
  const Tensor first = gathered(differing, count_below(differing, starts_of(splits)));
  return primitive(Op::kSelect, {primitive(Op::kLess, {first, limits_of(splits)}),
                                 primitive(test, {gathered(a, first), gathered(b, first)}), ties});
}

/// The same. Among many pairs, it pays to settle those first that one byte settles.
Tensor by_bytes(const Call& call, Op test, const Pairs& pairs, Tensor ties) {
  constexpr int64_t kMany = 256;
  if ((dim_of(ties, 0) < kMany).is(true)) return by_all_bytes(call, test, pairs, ties);
  const Tensor filled = primitive(Op::kNonzero, {pairs.lengths > 0});
  // Any byte tells unequal strings apart, and names more often share their start than their end.
  const auto probe = [&](const Tensor& bytes, const Tensor& begins) {
    return gathered(bytes,
                    gathered(test == Op::kLess ? begins : begins + pairs.lengths - 1, filled));
  };
  const Tensor a = probe(*pairs.a, pairs.a_begins);
  const Tensor b = probe(*pairs.b, pairs.b_begins);
  const Tensor open = gathered(filled, primitive(Op::kNonzero, {primitive(Op::kEqual, {a, b})}));
  const Tensor rest = by_all_bytes(call, test, pairs.at(open), gathered(ties, open));
  primitive_in_place(ties, Op::kPut, {ties, filled, primitive(test, {a, b})}, {0});
  primitive_in_place(ties, Op::kPut, {ties, open, rest}, {0});
  return ties;
}

/// `test` is kNotEqual or kLess. The strings have rank 1, and are as many.
Tensor compare_flat(const Call& call, Op test, const StringTensor& a, const StringTensor& b) {
  const Tensor by_length = primitive(test, {lengths_in(a), lengths_in(b)});
  const Tensor lengths = test == Op::kLess ? primitive(Op::kMinimum, {lengths_in(a), lengths_in(b)})
                                           : where(by_length, 0, lengths_in(a));
  return by_bytes(call, test, {&bytes_in(a), &bytes_in(b), begins_in(a), begins_in(b), lengths},
                  by_length);
}

struct Comparison {
  std::string_view name;
  Op test;
  bool swaps;
  bool negates;
};
constexpr Comparison kEqual = {"operator==", Op::kNotEqual, false, true};
constexpr Comparison kNotEqual = {"operator!=", Op::kNotEqual, false, false};
constexpr Comparison kLess = {"operator<", Op::kLess, false, false};
constexpr Comparison kLessEqual = {"operator<=", Op::kLess, true, true};
constexpr Comparison kGreater = {"operator>", Op::kLess, true, false};
constexpr Comparison kGreaterEqual = {"operator>=", Op::kLess, false, true};

Tensor compare(const Comparison& how, const StringTensor& a, const StringTensor& b) {
  const Call call(how.name);
  const Dims dims = call.common_dims(dims_of(begins_in(a)), dims_of(begins_in(b)));
  const auto stretched = [&](const Tensor& part) { return flattened(broadcast(part, dims)); };
  const Tensor holds = compare_flat(call, how.test, rearranged(how.swaps ? b : a, stretched),
                                    rearranged(how.swaps ? a : b, stretched));
  return reshaped(how.negates ? ~holds : holds, dims);
}

using AnyRows = RaggedStringTensor::Operand;

RaggedTensor compare_rows(const Comparison& how, const AnyRows& a, const AnyRows& b) {
  const StringTensor x = a.flat().strings();
  const StringTensor y = b.flat().strings();
  const auto lined_up = [&](const Tensor& (*part_in)(const StringTensor&)) {
    const std::array rows = {partitioned(a.splits(), part_in(x)),
                             partitioned(b.splits(), part_in(y))};
    const std::array<detail::RaggedOperand, 2> operands = {rows[0], rows[1]};
    const Alignment aligned(how.name, {&operands.front(), &operands.back()});
    return std::array{*aligned[0].tensor(), *aligned[1].tensor()};
  };
  const auto begins = lined_up(begins_in);
  const auto lengths = lined_up(lengths_in);
  return partitioned(a.splits().size() >= b.splits().size() ? a.splits() : b.splits(),
                     compare(how, StringParts::make(begins[0], lengths[0], bytes_in(x)),
                             StringParts::make(begins[1], lengths[1], bytes_in(y))));
}

}  // namespace
}  // namespace ops

using Any = detail::StringOperand;
using ops::AnyRows;

Tensor operator==(const Any& a, const Any& b) {
  return compare(ops::kEqual, a.strings(), b.strings());
}
Tensor operator!=(const Any& a, const Any& b) {
  return compare(ops::kNotEqual, a.strings(), b.strings());
}
Tensor operator<(const Any& a, const Any& b) {
  return compare(ops::kLess, a.strings(), b.strings());
}
Tensor operator<=(const Any& a, const Any& b) {
  return compare(ops::kLessEqual, a.strings(), b.strings());
}
Tensor operator>(const Any& a, const Any& b) {
  return compare(ops::kGreater, a.strings(), b.strings());
}
Tensor operator>=(const Any& a, const Any& b) {
  return compare(ops::kGreaterEqual, a.strings(), b.strings());
}

RaggedTensor operator==(const AnyRows& a, const AnyRows& b) {
  return compare_rows(ops::kEqual, a, b);
}
RaggedTensor operator!=(const AnyRows& a, const AnyRows& b) {
  return compare_rows(ops::kNotEqual, a, b);
}
RaggedTensor operator<(const AnyRows& a, const AnyRows& b) {
  return compare_rows(ops::kLess, a, b);
}
RaggedTensor operator<=(const AnyRows& a, const AnyRows& b) {
  return compare_rows(ops::kLessEqual, a, b);
}
RaggedTensor operator>(const AnyRows& a, const AnyRows& b) {
  return compare_rows(ops::kGreater, a, b);
}
RaggedTensor operator>=(const AnyRows& a, const AnyRows& b) {
  return compare_rows(ops::kGreaterEqual, a, b);
}

}  // namespace dy2st
