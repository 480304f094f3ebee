// Evenly spaced values.
#include <algorithm>

#include "dy2st/creation.h"
#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::Dim;
using ops::Op;
using staged::Number;

Tensor count_up(const Call& call, const Dim& count) {
  const ops::Dims dims = {ops::larger(count, 0)};
  call.require_valid(dims);
  return ops::Sizes(dims).apply(Op::kIota, {});
}

Tensor integer_range(const Call& call, const Dim& start, const Dim& stop, const Dim& step) {
  using staged::Kind;
  call.require(step != 0, "the step cannot be 0");
  const ops::Fact rises = step > 0;
  const Dim low = ops::pick(rises, start, stop);
  const Dim high = ops::pick(rises, stop, start);
  // The distance and the stride may each need all 64 bits.
  const auto as_unsigned = [](const Dim& dim) { return staged::convert(dim.number(), Kind::kU64); };
  const Dim steps(
      staged::convert(staged::binary(staged::Operator::kDiv, as_unsigned(high - low - 1),
                                     as_unsigned(ops::pick(rises, step, 0 - step))),
                      Kind::kI64));
  const Dim count = ops::pick((steps < 0) | (steps == INT64_MAX), INT64_MAX, steps + 1);
  return (count_up(call, ops::pick(low < high, count, 0)) * step.operand()) + start.operand();
}

Tensor float_range(const Call& call, const Number& start, const Number& stop, const Number& step,
                   DType dtype) {
  using staged::Operator;
  using Real = staged::Num<double>;
  const auto real = [](const Number& number) {
    return Real(staged::convert(number, staged::Kind::kF64));
  };
  call.require(ops::Fact(real(step).compare(Operator::kNE, Number::of(0.0))),
               "the step cannot be 0");
  const Number count = staged::math(
      "ceil", real(stop).apply(Operator::kSub, real(start)).apply(Operator::kDiv, real(step)));
  call.require(!ops::Fact(staged::math("isnan", count)), "the number of values is NaN");
  const Number bounded = staged::math("clamp", count, Number::of(0.0), Number::of(0x1p62));
  const Tensor steps = count_up(call, Dim(staged::convert(bounded, staged::Kind::kI64)));
  return ((steps.astype(float64) * Operand(real(step))) + Operand(real(start))).astype(dtype);
}

}  // namespace

Tensor arange(detail::Integer n) { return count_up(Call("arange"), Dim(n.number())); }

Tensor arange(const Tensor& n) { return arange(0, n); }

Tensor arange(const Operand& start, const Operand& stop, const Operand& step) {
  const Call call("arange", start, stop, step);
  const DType dtype = ops::promote({&start, &stop, &step});
  const Number first = ops::number_of(call, start);
  const Number last = ops::number_of(call, stop);
  const Number stride = ops::number_of(call, step);
  if (runtime::is_float(dtype)) return float_range(call, first, last, stride, dtype);
  const auto dim = [](const Number& number) { return Dim(detail::Integer(number).number()); };
  return integer_range(call, dim(first), dim(last), dim(stride));
}

}  // namespace dy2st
