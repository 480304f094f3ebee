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
#include "runtime/math/formulas.h"
#include "runtime/math/sleef.h"
#include "runtime/op.h"
#include "runtime/op_use.h"
#include "runtime/type.h"

namespace dy2st::runtime::rules {
namespace {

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

}  // namespace

void Use::fail(std::string_view complaint) const {
  const auto append_type = [](std::string* out, const Type* type) { *out += to_string(*type); };
  const auto append_attribute = [](std::string* out, int64_t value) { *out += extent_text(value); };
  std::string message = absl::StrCat(std::string(info(op_).name), "(",
                                     absl::StrJoin(operands_, ", ", append_type), ")");
  if (!attributes_->empty()) {
    absl::StrAppend(&message, " {", absl::StrJoin(*attributes_, ", ", append_attribute), "}");
  }
  throw Error(absl::StrCat(message, ": ", std::string(complaint)));
}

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

Type formula(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require(attributes.size() == 1, "wrong number of attributes");
  const auto index = static_cast<size_t>(attributes[0]);
  use.require(index < math::kFormulas.size(), "there is no such formula");
  use.require_counts(math::kFormulas[index].arity, 1);
  const DType dtype = use.common_dtype(operands, kFloats);
  return use.elementwise(math::kFormulas[index].is_test ? bool_ : dtype);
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

Type nonzero(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(1, 0);
  use.require(operands[0]->dtype == bool_ && operands[0]->rank() == 1, "takes a bool of rank 1");
  return {.dtype = int64, .extents = {kDynamic}};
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

}  // namespace dy2st::runtime::rules
