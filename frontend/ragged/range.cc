// `arange` for each row.
#include <cstdint>

#include "dy2st/ops.h"
#include "dy2st/ragged.h"
#include "frontend/ragged/levels.h"
#include "frontend/ragged/partition.h"
#include "frontend/tensor/operands.h"

namespace dy2st {
namespace ops {
namespace {

/// Longer than any axis.
constexpr int64_t kTooLong = int64_t{1} << 61;

void require_no_row(const Call& call, const Tensor& is_bad, const char* fault) {
  const auto [is_absent, row] = find_first(is_bad);
  call.require(is_absent, "row ", row, fault);
}

Tensor integer_lengths(const Tensor& starts, const Tensor& stops, const Tensor& steps) {
  const Tensor rises = steps > 0;
  const Tensor low = where(rises, starts, stops);
  const Tensor high = where(rises, stops, starts);
  // The distance and the stride may each need all 64 bits.
  const Tensor strides = primitive(Op::kUnsignedDivide, {high - low - 1, abs(steps)});
  return where(low < high, where(strides < 0, kTooLong, minimum(strides, kTooLong) + 1), 0);
}

Tensor float_lengths(const Call& call, const Tensor& starts, const Tensor& stops,
                     const Tensor& steps) {
  const Tensor lengths = ceil((stops - starts) / steps);
  require_no_row(call, isnan(lengths), " has a length of NaN");
  return cast(clip(lengths, 0, kTooLong), int64);
}

}  // namespace
}  // namespace ops

RaggedTensor ragged_range(const Operand& starts, const Operand& stops, const Operand& steps) {
  const ops::Call call("ragged_range", starts, stops, steps);
  const DType dtype = ops::promote({&starts, &stops, &steps});
  const bool is_float = runtime::is_float(dtype);
  ops::Dims rows = {1};
  for (const Operand* operand : {&starts, &stops, &steps})
    rows = call.common_dims(rows, ops::dims_of(*operand));
  call.require(rows.size() == 1, "the operands must have rank 0 or 1");
  const auto for_each_row = [&](const Operand& operand) {
    return ops::broadcast(ops::Input(call, operand, is_float ? float64 : int64).tensor(), rows);
  };
  const Tensor first = for_each_row(starts);
  const Tensor last = for_each_row(stops);
  const Tensor step = for_each_row(steps);
  ops::require_no_row(call, step == 0, " has a step of 0");

  const Tensor splits =
      ops::splits_of_lengths(call, is_float ? ops::float_lengths(call, first, last, step)
                                            : ops::integer_lengths(first, last, step));
  const ops::Dim count = ops::item_count(splits);
  const Tensor row = ops::row_ids(splits, count);
  const Tensor column = ops::cast(ops::iota(count) - ops::gathered(splits, row), first.dtype());
  const Tensor values = (column * ops::gathered(step, row)) + ops::gathered(first, row);
  return ops::wrapped(splits, is_float ? ops::cast(values, dtype) : values);
}

RaggedTensor ragged_range(const Operand& stops) { return ragged_range(0, stops); }

}  // namespace dy2st
