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

/// The strings have rank 1, and are as many.
using Test = Tensor (*)(const Call& call, const StringTensor& a, const StringTensor& b);

Tensor differ(const Call& call, const StringTensor& a, const StringTensor& b) {
  const Tensor lengths_differ = primitive(Op::kNotEqual, {lengths_in(a), lengths_in(b)});
  const Tensor splits = splits_of_lengths(call, where(lengths_differ, 0, lengths_in(a)));
  const Tensor bytes_differ = primitive(
      Op::kNotEqual,
      {runs_of(bytes_in(a), begins_in(a), splits), runs_of(bytes_in(b), begins_in(b), splits)});
  const Tensor some_differ = Sizes({static_cast<int64_t>(Op::kMax), dim_of(lengths_differ, 0)})
                                 .apply(Op::kReduceSegments, {bytes_differ, splits});
  return primitive(Op::kOr, {lengths_differ, some_differ});
}

Tensor precedes(const Call& call, const StringTensor& a, const StringTensor& b) {
  const Tensor splits =
      splits_of_lengths(call, primitive(Op::kMinimum, {lengths_in(a), lengths_in(b)}));
  // Two last bytes that differ end every search.
  const Tensor left = concat({runs_of(bytes_in(a), begins_in(a), splits), zeros({1}, uint8)});
  const Tensor right = concat({runs_of(bytes_in(b), begins_in(b), splits), ones({1}, uint8)});
  const Tensor differing = primitive(Op::kNonzero, {primitive(Op::kNotEqual, {left, right})});
  const Tensor first =
      gathered(differing, primitive(Op::kSearchSorted, {differing, starts_of(splits)}, {0}));
  return primitive(Op::kSelect,
                   {primitive(Op::kLess, {first, limits_of(splits)}),
                    primitive(Op::kLess, {gathered(left, first), gathered(right, first)}),
                    primitive(Op::kLess, {lengths_in(a), lengths_in(b)})});
}

struct Comparison {
  std::string_view name;
  Test test;
  bool swaps;
  bool negates;
};
constexpr Comparison kEqual = {"operator==", differ, false, true};
constexpr Comparison kNotEqual = {"operator!=", differ, false, false};
constexpr Comparison kLess = {"operator<", precedes, false, false};
constexpr Comparison kLessEqual = {"operator<=", precedes, true, true};
constexpr Comparison kGreater = {"operator>", precedes, true, false};
constexpr Comparison kGreaterEqual = {"operator>=", precedes, false, true};

Tensor compare(const Comparison& how, const StringTensor& a, const StringTensor& b) {
  const Call call(how.name);
  const Dims dims = call.common_dims(dims_of(begins_in(a)), dims_of(begins_in(b)));
  const auto stretched = [&](const Tensor& part) { return flattened(broadcast(part, dims)); };
  const Tensor holds = how.test(call, rearranged(how.swaps ? b : a, stretched),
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
