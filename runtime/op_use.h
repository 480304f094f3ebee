// What the type rules are written with.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "dy2st/dtype.h"
#include "runtime/op.h"
#include "runtime/type.h"
#include "runtime/type_rules.h"

namespace dy2st::runtime::rules {

/// The dtypes that an op takes.
struct Domain {
  DType first;
  DType last;
  std::string_view complaint;
};
inline constexpr Domain kAny = {bool_, float64, ""};
inline constexpr Domain kNumbers = {uint8, float64, "takes no bools"};
inline constexpr Domain kFloats = {float16, float64, "takes only floats"};
inline constexpr Domain kIntegers = {uint8, int64, "takes only integers"};
inline constexpr Domain kBits = {bool_, int64, "takes only bools and integers"};

inline bool may_equal(int64_t a, int64_t b) { return a == b || !is_constant(a) || !is_constant(b); }

/// One use of an op, with the checks that the rules share.
class Use {
 public:
  Use(Op op, Operands operands, const Attributes& attributes)
      : op_(op), operands_(operands), attributes_(&attributes) {}

  void require(bool holds, std::string_view complaint) const {
    if (!holds) [[unlikely]]
      fail(complaint);
  }

  /// For ops whose attributes are all constants.
  void require_counts(size_t operands, size_t attributes) const {
    require(operands_.size() == operands, "wrong number of operands");
    require(attributes_->size() == attributes, "wrong number of attributes");
  }

  /// `fixed` operands, and then one for each run-time attribute.
  void require_dynamic_operands(size_t fixed) const {
    const auto dynamic = static_cast<size_t>(std::ranges::count(*attributes_, kDynamic));
    require(operands_.size() == fixed + dynamic, "wrong number of operands");
    for (const Type* type : operands_.subspan(fixed)) {
      require(type->dtype == int64 && type->rank() == 0, "a run-time attribute must be int64[]");
    }
  }

  DType common_dtype(Operands types, const Domain& domain) const {
    const DType dtype = types[0]->dtype;
    for (const Type* type : types) require(type->dtype == dtype, "the dtypes differ");
    require(dtype >= domain.first && dtype <= domain.last, domain.complaint);
    if (is_narrow(dtype)) {
      require(info(op_).op_class == OpClass::kElementwise || op_ == Op::kConcat,
              "takes no narrow dtype");
    }
    return dtype;
  }

  /// Checks that two extents can be equal, and keeps the one that is known.
  void merge(int64_t& extent, int64_t other) const {
    require(may_equal(extent, other), "the shapes do not match");
    if (extent == kDynamic || is_constant(other)) extent = other;
  }

  void merge(Extents& extents, const Extents& others) const {
    require(extents.size() == others.size(), "the shapes do not match");
    for (size_t i = 0; i < extents.size(); ++i) merge(extents[i], others[i]);
  }

  Type elementwise(DType dtype) const {
    Type result{.dtype = dtype, .extents = operands_[0]->extents};
    for (const Type* type : operands_.subspan(1)) {
      if (type->extents.empty()) continue;
      if (result.extents.empty()) {
        result.extents = type->extents;
      } else {
        merge(result.extents, type->extents);
      }
    }
    return result;
  }

  /// The first attribute, as an axis of the first operand.
  size_t axis() const {
    const int64_t axis = attributes_->front();
    require(axis >= 0 && axis < operands_[0]->rank(), "the axis is out of range");
    return static_cast<size_t>(axis);
  }

  DType dtype_attribute() const {
    const int64_t value = attributes_->front();
    require(value >= 0 && value <= static_cast<int64_t>(float64), "the attribute is not a dtype");
    return static_cast<DType>(value);
  }

  Type addressable(DType dtype, Extents extents) const {
    Type type{.dtype = dtype, .extents = std::move(extents)};
    require(is_addressable(type), "an extent is negative or too large");
    return type;
  }

  Type with_attribute_extents(DType dtype) const {
    const int first = std::max(info(op_).first_extent, 0);
    return addressable(dtype, Extents(attributes_->begin() + first, attributes_->end()));
  }

  /// The part of the first operand that the attributes select.
  Type window() const {
    Type result = *operands_[0];
    require(attributes_->size() == 3 * result.extents.size(), "wrong number of attributes");
    for (size_t axis = 0; axis < result.extents.size(); ++axis) {
      const int64_t start = (*attributes_)[3 * axis];
      const int64_t step = (*attributes_)[(3 * axis) + 1];
      const int64_t length = (*attributes_)[(3 * axis) + 2];
      require(step != 0 && is_constant(step), "a step must be a constant other than 0");
      require(length >= 0 || !is_constant(length), "a length is negative");
      const int64_t extent = std::exchange(result.extents[axis], length);
      if (length <= 0 || !is_constant(start) || !is_constant(extent)) continue;
      require(start >= 0 && start < extent, "the slice is out of range");
      const int64_t steps_that_fit = step > 0 ? (extent - 1 - start) / step : start / -step;
      require(length - 1 <= steps_that_fit, "the slice is out of range");
    }
    return result;
  }

  /// The entries of the first operand that the second one indexes.
  Type taken() const {
    const Extents& indices = operands_[1]->extents;
    require(operands_[1]->dtype == int64, "the indices must be int64");
    Extents extents = operands_[0]->extents;
    extents.insert(extents.erase(extents.begin() + axis()), indices.begin(), indices.end());
    return addressable(operands_[0]->dtype, std::move(extents));
  }

  void require_fills(Type part, const Type& value) const {
    require(value.dtype == part.dtype, "the dtypes differ");
    if (value.rank() != 0) merge(part.extents, value.extents);
  }

 private:
  [[noreturn]] void fail(std::string_view complaint) const;

  Op op_;
  Operands operands_;
  const Attributes* attributes_;
};

inline Type with_dtype(Type type, DType dtype) {
  type.dtype = dtype;
  return type;
}

}  // namespace dy2st::runtime::rules
