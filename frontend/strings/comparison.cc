// Comparing strings by their bytes.
#include <array>

#include "dy2st/ops.h"
#include "dy2st/strings.h"
#include "frontend/ragged/alignment.h"
#include "frontend/strings/parts.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace ops {
namespace {

struct Comparison {
  std::string_view name;
  Op test;  // As kCompareRuns takes it.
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
  const StringTensor x = rearranged(how.swaps ? b : a, stretched);
  const StringTensor y = rearranged(how.swaps ? a : b, stretched);
  const Tensor holds = primitive(
      Op::kCompareRuns,
      {begins_in(x), lengths_in(x), bytes_in(x), begins_in(y), lengths_in(y), bytes_in(y)},
      {static_cast<int64_t>(how.test)});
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
