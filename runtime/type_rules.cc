#include "runtime/type_rules.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "dy2st/dtype.h"
#include "dy2st/error.h"
#include "runtime/libm.h"
#include "runtime/math/sleef.h"
#include "runtime/op.h"
#include "runtime/type.h"
#include "runtime/windows.h"

namespace dy2st::runtime::rules {
namespace {

/// The dtypes that an op takes.
struct Domain {
  DType first;
  DType last;
  std::string_view complaint;
};
constexpr Domain kAny = {bool_, float64, ""};
constexpr Domain kNumbers = {uint8, float64, "takes no bools"};
constexpr Domain kFloats = {float16, float64, "takes only floats"};
constexpr Domain kIntegers = {uint8, int64, "takes only integers"};
constexpr Domain kBits = {bool_, int64, "takes only bools and integers"};

bool may_equal(int64_t a, int64_t b) { return a == b || !is_constant(a) || !is_constant(b); }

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
  [[noreturn]] void fail(std::string_view complaint) const {
    const auto append_type = [](std::string* out, const Type* type) { *out += to_string(*type); };
    const auto append_attribute = [](std::string* out, int64_t value) {
      *out += extent_text(value);
    };
    std::string message = absl::StrCat(std::string(info(op_).name), "(",
                                       absl::StrJoin(operands_, ", ", append_type), ")");
    if (!attributes_->empty()) {
      absl::StrAppend(&message, " {", absl::StrJoin(*attributes_, ", ", append_attribute), "}");
    }
    throw Error(absl::StrCat(message, ": ", std::string(complaint)));
  }

  Op op_;
  Operands operands_;
  const Attributes* attributes_;
};

Type uniform(Op op, Operands operands, const Attributes& attributes, size_t arity,
             const Domain& domain) {
  const Use use(op, operands, attributes);
  use.require_counts(arity, 0);
  return use.elementwise(use.common_dtype(operands, domain));
}

Type reduced(Op op, Operands operands, const Attributes& attributes, const Domain& domain) {
  const Use use(op, operands, attributes);
  use.require_counts(1, 1);
  Type result{.dtype = use.common_dtype(operands, domain), .extents = operands[0]->extents};
  result.extents.erase(result.extents.begin() + use.axis());
  return result;
}

Type with_dtype(Type type, DType dtype) {
  type.dtype = dtype;
  return type;
}

}  // namespace

Type cast(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(1, 1);
  return use.elementwise(use.dtype_attribute());
}

Type unsigned_cast(Op op, Operands operands, const Attributes& attributes) {
  Type result = cast(op, operands, attributes);
  const DType from = operands[0]->dtype;
  const Use use(op, operands, attributes);
  use.require(from == int64 ? result.dtype >= float32 : from >= float32 && result.dtype == int64,
              "converts only between int64 and a float");
  return result;
}

Type libm(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require(attributes.size() == 1, "wrong number of attributes");
  const auto index = static_cast<size_t>(attributes[0]);
  use.require(index < libm_functions().size(), "there is no such function");
  use.require_counts(static_cast<size_t>(libm_functions()[index].arity), 1);
  return use.elementwise(use.common_dtype(operands, kFloats));
}

Type sleef(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require(attributes.size() == 1, "wrong number of attributes");
  const int arity = math::sleef_arity(attributes[0]);
  use.require(arity > 0, "there is no such function");
  use.require_counts(arity, 1);
  return use.elementwise(use.common_dtype(operands, kFloats));
}

Type select(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(3, 0);
  use.require(operands[0]->dtype == bool_, "the condition must be bool");
  return use.elementwise(use.common_dtype(operands.subspan(1), kAny));
}

Type unary_number(Op op, Operands operands, const Attributes& attributes) {
  return uniform(op, operands, attributes, 1, kNumbers);
}

Type unary_float(Op op, Operands operands, const Attributes& attributes) {
  return uniform(op, operands, attributes, 1, kFloats);
}

Type unary_bitwise(Op op, Operands operands, const Attributes& attributes) {
  return uniform(op, operands, attributes, 1, kBits);
}

Type binary_any(Op op, Operands operands, const Attributes& attributes) {
  return uniform(op, operands, attributes, 2, kAny);
}

Type binary_number(Op op, Operands operands, const Attributes& attributes) {
  return uniform(op, operands, attributes, 2, kNumbers);
}

Type binary_float(Op op, Operands operands, const Attributes& attributes) {
  return uniform(op, operands, attributes, 2, kFloats);
}

Type binary_integer(Op op, Operands operands, const Attributes& attributes) {
  return uniform(op, operands, attributes, 2, kIntegers);
}

Type binary_bitwise(Op op, Operands operands, const Attributes& attributes) {
  return uniform(op, operands, attributes, 2, kBits);
}

Type comparison(Op op, Operands operands, const Attributes& attributes) {
  return with_dtype(binary_any(op, operands, attributes), bool_);
}

Type integer_comparison(Op op, Operands operands, const Attributes& attributes) {
  return with_dtype(binary_integer(op, operands, attributes), bool_);
}

Type sum(Op op, Operands operands, const Attributes& attributes) {
  return reduced(op, operands, attributes, kNumbers);
}

Type extremum(Op op, Operands operands, const Attributes& attributes) {
  return reduced(op, operands, attributes, kAny);
}

Type arg_extremum(Op op, Operands operands, const Attributes& attributes) {
  return with_dtype(extremum(op, operands, attributes), int64);
}

Type iota(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require(attributes.size() == 1, "wrong number of attributes");
  use.require_dynamic_operands(0);
  return use.with_attribute_extents(int64);
}

Type extent(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(1, 1);
  use.axis();
  return {.dtype = int64, .extents = {}};
}

Type broadcast(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_dynamic_operands(1);
  const Extents& from = operands[0]->extents;
  use.require(from.size() <= attributes.size(), "the rank cannot shrink");
  const size_t added = attributes.size() - from.size();
  for (size_t axis = 0; axis < from.size(); ++axis) {
    use.require(from[axis] == 1 || may_equal(from[axis], attributes[added + axis]),
                "only an extent of 1 can stretch");
  }
  return use.with_attribute_extents(operands[0]->dtype);
}

Type reshape(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_dynamic_operands(1);
  Type result = use.with_attribute_extents(operands[0]->dtype);
  use.require(may_equal(result.numel(), operands[0]->numel()), "the numbers of elements differ");
  return result;
}

Type permute(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require(operands.size() == 1, "wrong number of operands");
  const Type& x = *operands[0];
  use.require_counts(1, x.extents.size());
  Type result{.dtype = x.dtype, .extents = {}};
  for (const int64_t axis : attributes) {
    use.require(axis >= 0 && axis < x.rank() && std::ranges::count(attributes, axis) == 1,
                "the axes are not a permutation");
    result.extents.push_back(x.extents[static_cast<size_t>(axis)]);
  }
  return result;
}

Type slice(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_dynamic_operands(1);
  return use.window();
}

Type update(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_dynamic_operands(2);
  use.require_fills(use.window(), *operands[1]);
  return *operands[0];
}

Type take(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(2, 1);
  return use.taken();
}

Type put(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(3, 1);
  use.require(operands[1]->rank() == 1, "the indices must have rank 1");
  use.require_fills(use.taken(), *operands[2]);
  return *operands[0];
}

Type concat(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(std::max<size_t>(operands.size(), 1), 1);
  const size_t axis = use.axis();
  Extents extents = operands[0]->extents;
  int64_t total = 0;
  for (const Type* type : operands) {
    extents[axis] = kDynamic;  // So that it fits each operand's.
    use.merge(extents, type->extents);
    if (total == kDynamic || !is_constant(extents[axis])) {
      total = kDynamic;
    } else {
      use.require(!__builtin_add_overflow(total, extents[axis], &total), "the result is too large");
    }
  }
  extents[axis] = total;
  return use.addressable(use.common_dtype(operands, kAny), std::move(extents));
}

Type argsort(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(1, 1);
  use.axis();
  use.common_dtype(operands, kAny);
  return with_dtype(*operands[0], int64);
}

Type nonzero(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(1, 0);
  use.require(operands[0]->dtype == bool_ && operands[0]->rank() == 1, "takes a bool of rank 1");
  return {.dtype = int64, .extents = {kDynamic}};
}

Type cumulative_sum(Op op, Operands operands, const Attributes& attributes) {
  reduced(op, operands, attributes, kNumbers);
  return *operands[0];
}

Type search_sorted(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(2, 0);
  use.common_dtype(operands, kAny);
  use.require(operands[0]->rank() == 1, "the sorted operand must have rank 1");
  return with_dtype(*operands[1], int64);
}

Type reduce_segments(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require(attributes.size() == 2, "wrong number of attributes");
  use.require_dynamic_operands(2);
  const auto is = [&](Op reduction) { return attributes[0] == static_cast<int64_t>(reduction); };
  const bool is_extreme = is(Op::kMax) || is(Op::kMin);
  use.require(is_extreme || is(Op::kSum) || is(Op::kMultiply), "there is no such reduction");
  use.require(operands[0]->rank() > 0, "the values have rank 0");
  use.require(operands[1]->dtype == int64 && operands[1]->rank() == 1,
              "the splits must be int64 of rank 1");
  Extents extents = operands[0]->extents;
  extents[0] = attributes[1];
  const DType dtype = use.common_dtype(operands.first(1), is_extreme ? kAny : kNumbers);
  return use.addressable(is(Op::kSum) ? std::max(dtype, int64) : dtype, std::move(extents));
}

Type matmul(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(2, 0);
  const DType dtype = use.common_dtype(operands, kNumbers);
  Extents extents = operands[0]->extents;
  const Extents& right = operands[1]->extents;
  const size_t rank = extents.size();
  use.require(rank >= 2 && right.size() == rank, "the ranks must be equal and at least 2");
  use.require(may_equal(extents[rank - 1], right[rank - 2]), "the inner extents differ");
  for (size_t axis = 0; axis < rank - 2; ++axis) use.merge(extents[axis], right[axis]);
  extents.back() = right.back();
  return use.addressable(dtype, std::move(extents));
}

Type convolve(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  const size_t tensors = operands.size() - std::ranges::count(attributes, kDynamic);
  use.require(tensors == 2 || tensors == 3, "wrong number of operands");
  use.require_dynamic_operands(tensors);
  const int rank = operands[0]->rank();
  use.require(rank > 2 && rank <= kMostSpaceAxes + 2 && operands[1]->rank() == rank &&
                  (tensors == 2 || operands[2]->rank() == 1),
              "the ranks do not fit");
  use.require(std::ssize(attributes) == kConvolvedExtents + rank, "wrong number of attributes");
  return use.with_attribute_extents(use.common_dtype(operands.first(tensors), kNumbers));
}

Type pool(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_dynamic_operands(1);
  use.require(std::ssize(attributes) == kPooledExtents + operands[0]->rank(),
              "wrong number of attributes");
  use.axis();
  return use.with_attribute_extents(use.common_dtype(operands.first(1), kNumbers));
}

}  // namespace dy2st::runtime::rules
