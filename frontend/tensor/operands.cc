#include "frontend/tensor/operands.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/substitute.h"
#include "dy2st/staged/number.h"

namespace dy2st::ops {
namespace {

void require_int64(const Call& call, const Scalar& value) {
  const staged::Number& number = value.number();
  if (number.kind() != staged::Kind::kU64) return;
  const char* const cause = "an unsigned number of 2^63 or more is too large";
  if (!number.known()) {
    call.check(primitive(Op::kLessEqual, {constant(0, int64), constant(value, int64)}), {}, cause);
  } else if (!std::in_range<int64_t>(number.as<uint64_t>())) {
    call.fail(cause);
  }
}

void require_int32(const Call& call, const Scalar& value) {
  if (!may_exceed_int32(value)) return;
  static constexpr const char* kCause = "the number $0 does not fit int32";
  if (value.number().known()) call.fail(absl::Substitute(kCause, value.number().as<int64_t>()));
  const Tensor wide = constant(value, int64);
  call.check(primitive(Op::kEqual, {wide, cast(cast(wide, int32), int64)}), {wide}, kCause);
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
      tensors = std::max(tensors, type_of(*tensor).dtype);
    } else {
      numbers = std::max(numbers, operand->scalar().dtype());
    }
  }
  return category(numbers) > category(tensors) ? numbers : tensors;
}

const Extents& extents_of(const Operand& operand) {
  static const Extents rank_zero;
  return operand.tensor() == nullptr ? rank_zero : type_of(*operand.tensor()).extents;
}

bool may_exceed_int32(const Scalar& value) {
  const staged::Number& number = value.number();
  return value.dtype() == int64 &&
         !(number.known() && std::in_range<int32_t>(number.as<int64_t>()));
}

void require_fit(const Call& call, const Scalar& value, DType dtype) {
  if (runtime::is_integer(dtype)) require_int64(call, value);
  if (dtype == int32) require_int32(call, value);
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

const Tensor& Input::stretched(const Extents& extents) {
  const Extents& own = type_of(*current_).extents;
  if (own.empty() || own == extents) return *current_;
  Tensor& result = stretched_.emplace();
  trace::apply(result.handle(), Op::kBroadcast, Uses(*current_).handles(), as_attributes(extents));
  return result;
}

}  // namespace dy2st::ops
