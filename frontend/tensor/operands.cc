#include "frontend/tensor/operands.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

#include "dy2st/staged/number.h"

namespace dy2st::ops {
namespace {

void require_int64(const Call& call, const Scalar& value) {
  const staged::Number& number = value.number();
  if (number.kind() != staged::Kind::kU64) return;
  call.require(Dim(staged::convert(number, staged::Kind::kI64)) >= 0,
               "an unsigned number of 2^63 or more is too large");
}

Fact fits(const Dim& value, DType dtype) {
  const DTypeInfo info = dtype_info(dtype);
  return (value >= static_cast<int64_t>(info.min)) & (value <= static_cast<int64_t>(info.max));
}

}  // namespace

Category category(DType dtype) {
  if (dtype == bool_) return Category::kBool;
  return runtime::is_float(dtype) ? Category::kFloat : Category::kInteger;
}

DType promote(std::initializer_list<const Operand*> operands) {
  DType tensors = bool_;
  DType numbers = bool_;
  for (const Operand* operand : operands) {
    if (const Tensor* tensor = operand->tensor()) {
      tensors = result_type(tensors, type_of(*tensor).dtype);
    } else {
      numbers = result_type(numbers, operand->scalar().dtype());
    }
  }
  return category(numbers) > category(tensors) ? numbers : tensors;
}

Dims dims_of(const Operand& operand) {
  return operand.tensor() == nullptr ? Dims() : dims_of(*operand.tensor());
}

std::optional<Dims> stretch_for(const Call& call, std::initializer_list<const Operand*> operands) {
  const Tensor* first = nullptr;
  bool are_alike = true;
  for (const Operand* operand : operands) {
    if (operand->tensor() == nullptr) continue;
    if (type_of(*operand->tensor()).rank() == 0) continue;
    if (first != nullptr) {
      const Type& type = type_of(*first);
      are_alike &= type.is_fixed() && type.extents == type_of(*operand->tensor()).extents;
    }
    first = operand->tensor();
  }
  if (are_alike) return std::nullopt;
  Dims common = dims_of(**std::rbegin(operands));
  for (const Operand* operand : operands | std::views::reverse | std::views::drop(1)) {
    common = call.common_dims(dims_of(*operand), common);
  }
  return common;
}

Number number_of(const Call& call, const Operand& operand) {
  const Tensor* tensor = operand.tensor();
  if (tensor == nullptr) return operand.scalar().number();
  call.require(count_of(*tensor) == 1, *tensor, " does not have exactly one element");
  return trace::number_in(reshaped(*tensor, {}).handle());
}

bool may_exceed(const Scalar& value, DType dtype) {
  if (!runtime::is_integer(dtype) || !runtime::is_integer(value.dtype()) ||
      can_cast(value.dtype(), dtype)) {
    return false;
  }
  const staged::Number& number = value.number();
  return !number.known() || !fits(number.as<int64_t>(), dtype).is(true);
}

void require_fit(const Call& call, const Scalar& value, DType dtype) {
  if (!runtime::is_integer(dtype)) return;
  require_int64(call, value);
  if (!may_exceed(value, dtype)) return;
  const Dim wide(staged::convert(value.number(), staged::Kind::kI64));
  call.require(fits(wide, dtype), "the number ", wide, " does not fit ", to_string(dtype));
}

Tensor from_number(const Call& call, const Scalar& value, DType dtype) {
  require_fit(call, value, dtype);
  return constant(value, dtype);
}

Input::Input(const Call& call, const Operand& operand, DType dtype) : current_(operand.tensor()) {
  if (current_ != nullptr && type_of(*current_).dtype == dtype) return;
  if (current_ == nullptr) {
    require_fit(call, operand.scalar(), dtype);
    trace::make_scalar(converted_.emplace().handle(), operand.scalar(), dtype);
  } else {
    trace::apply(converted_.emplace().handle(), Op::kCast, Uses(*current_).handles(),
                 as_attributes(dtype));
  }
  current_ = &*converted_;
}

const Tensor& Input::stretched(const std::optional<Dims>& dims) {
  if (!dims || type_of(*current_).rank() == 0 || has_dims(*current_, *dims)) return *current_;
  return stretched_.emplace(Sizes(*dims).apply(Op::kBroadcast, {*current_}));
}

}  // namespace dy2st::ops
