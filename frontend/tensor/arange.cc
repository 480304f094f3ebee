// Evenly spaced values.
#include <algorithm>

#include "dy2st/creation.h"
#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"
#include "frontend/tensor/tiles.h"

namespace dy2st {
namespace {

using ops::Call;
using ops::Dim;
using ops::Op;
using staged::Number;
using Real = staged::Num<double>;

Real real(const Number& number) { return Real(staged::convert(number, staged::Kind::kF64)); }

/// `places * step + start`, as float64.
Tensor along_line(const Tensor& places, const Real& start, const Real& step) {
  Tensor values = ops::cast(places, float64);
  values *= Operand(step);
  values += Operand(start);
  return values;
}

Tensor count_up(const Call& call, const Dim& count) {
  const ops::Dims dims = {ops::larger(count, 0)};
  call.require_valid(dims);
  return ops::iota(dims[0]);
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
  call.require(ops::Fact(real(step).compare(Operator::kNE, Number::of(0.0))),
               "the step cannot be 0");
  const Number count = staged::math(
      "ceil", real(stop).apply(Operator::kSub, real(start)).apply(Operator::kDiv, real(step)));
  call.require(!ops::Fact(staged::math("isnan", count)), "the number of values is NaN");
  const Number bounded = staged::math("clamp", count, Number::of(0.0), Number::of(0x1p62));
  const Tensor steps = count_up(call, Dim(staged::convert(bounded, staged::Kind::kI64)));
  return ops::in_tiles(steps, 0, [&](const Tensor& places) {
    return ops::cast(along_line(places, real(start), real(step)), dtype);
  });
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

Tensor linspace(const Operand& start, const Operand& stop, detail::Integer count, DType dtype,
                bool endpoint) {
  using staged::Operator;
  const Call call("linspace", start, stop);
  const Dim length(count.number());
  call.require(length >= 0, "the count, ", length, ", is negative");
  const Real first = real(ops::number_of(call, start));
  const Real last = real(ops::number_of(call, stop));
  const Dim steps = ops::larger(endpoint ? length - 1 : length, 1);
  const Real step = last.apply(Operator::kSub, first).apply(Operator::kDiv, real(steps.number()));
  const auto rounded = [&](const Tensor& x) {
    return ops::cast(runtime::is_integer(dtype) ? floor(x) : x, dtype);
  };
  Tensor values = ops::in_tiles(count_up(call, length), 0, [&](const Tensor& places) {
    return rounded(along_line(places, first, step));
  });
  if (!endpoint) return values;
  // The last value is exact.
  const ops::Sizes window({ops::larger(length - 1, 0), 1, ops::pick(length > 1, 1, 0)});
  window.apply_in_place(values, Op::kUpdate,
                        {values, rounded(ops::constant(Scalar(last), float64))});
  return values;
}

}  // namespace dy2st
