// The type rules of the primitives whose eager kernels generated code calls.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "dy2st/dtype.h"
#include "runtime/op.h"
#include "runtime/op_use.h"
#include "runtime/type.h"
#include "runtime/type_rules.h"
#include "runtime/windows.h"

namespace dy2st::runtime::rules {
namespace {

/// What the second operand selects from the first.
Type taken_along(const Use& use, Operands operands) {
  const Extents& indices = operands[1]->extents;
  Extents extents = operands[0]->extents;
  use.require(operands[1]->dtype == int64, "the indices must be int64");
  use.require(indices.size() == extents.size(), "the ranks differ");
  extents[use.axis()] = indices[use.axis()];
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    use.require(indices[axis] == 1 || may_equal(indices[axis], extents[axis]),
                "the shapes do not match");
  }
  return use.addressable(use.common_dtype(operands.first(1), kAny), std::move(extents));
}

/// The first operand's type, after checking that it holds matrices of at least as many columns as
/// rows.
Type wide_matrices(const Use& use, Operands operands) {
  use.common_dtype(operands, kFloats);
  use.require(operands[0]->rank() >= 2, "the rank must be at least 2");
  const int64_t rows = operands[0]->extents.end()[-2];
  const int64_t columns = operands[0]->extents.back();
  use.require(may_equal(rows, columns) || rows < columns, "there are too few columns");
  return *operands[0];
}

bool is_vector(const Type* type, DType dtype) { return type->dtype == dtype && type->rank() == 1; }

/// The extents of the begins and the lengths, after checking that three operands are runs of bytes.
Extents extents_of_runs(const Use& use, Operands runs) {
  use.require(is_vector(runs[0], int64) && is_vector(runs[1], int64) && is_vector(runs[2], uint8),
              "runs must be vectors of int64, int64 and uint8");
  Extents extents = runs[0]->extents;
  use.merge(extents, runs[1]->extents);
  return extents;
}

}  // namespace

Type sort(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(1, 2);
  use.axis();
  use.common_dtype(operands, kAny);
  return *operands[0];
}

Type argsort(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require(attributes.size() == 3, "wrong number of attributes");
  use.require_dynamic_operands(1);
  use.common_dtype(operands.first(1), kAny);
  Extents extents = operands[0]->extents;
  const int64_t count = attributes[2];
  const int64_t length = std::exchange(extents[use.axis()], count);
  use.require(may_equal(count, length) || count < length, "the count exceeds the extent");
  return use.addressable(int64, std::move(extents));
}

Type take_along(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(2, 1);
  return taken_along(use, operands);
}

Type scatter(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(3, 2);
  const auto is = [&](Op combiner) { return attributes[1] == static_cast<int64_t>(combiner); };
  if (!is(Op::kMaximum) && !is(Op::kMinimum) && !is(Op::kPut)) {
    use.require(is(Op::kAdd) || is(Op::kMultiply), "there is no such way to combine");
    use.common_dtype(operands.first(1), kNumbers);
  }
  use.require_fills(taken_along(use, operands), *operands[2]);
  return *operands[0];
}

Type eliminate(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(1, 0);
  return wide_matrices(use, operands);
}

Type solve_triangular(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(2, 2);
  Extents extents = wide_matrices(use, operands).extents;
  extents.back() = kDynamic;  // So that it fits any number of columns.
  use.merge(extents, operands[1]->extents);
  return *operands[1];
}

Type cholesky(Op op, Operands operands, const Attributes& attributes) {
  Type result = eliminate(op, operands, attributes);
  Use(op, operands, attributes)
      .require(may_equal(result.extents.end()[-2], result.extents.back()),
               "the matrices are not square");
  return result;
}

Type determinant(Op op, Operands operands, const Attributes& attributes) {
  const Type matrices = cholesky(op, operands, attributes);
  return {matrices.dtype, Extents(matrices.extents.begin(), matrices.extents.end() - 2)};
}

Type cumulative_sum(Op op, Operands operands, const Attributes& attributes) {
  sum(op, operands, attributes);
  return *operands[0];
}

Type search_sorted(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(2, 1);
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

Type normalize(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(4, 1);
  const DType dtype = use.common_dtype(operands, kFloats);
  use.require(operands[0]->rank() > 0 && operands[1]->rank() == 0, "the ranks do not fit");
  for (const Type* vector : operands.subspan(2))
    use.require_fills({dtype, {operands[0]->extents.back()}}, *vector);
  return *operands[0];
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
  use.require(operands[0]->rank() > 2 && operands[0]->rank() <= kMostSpaceAxes + 2,
              "the rank does not fit");
  return use.with_attribute_extents(use.common_dtype(operands.first(1), kNumbers));
}

Type join_runs(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require(attributes.size() == 1, "wrong number of attributes");
  const bool has_rows = operands.size() > 4;
  use.require_dynamic_operands(has_rows ? 5 : 3);
  extents_of_runs(use, operands);
  use.require(!has_rows || (is_vector(operands[3], int64) && is_vector(operands[4], uint8)),
              "the splits and the separator must be vectors of int64 and uint8");
  return use.with_attribute_extents(uint8);
}

Type compare_runs(Op op, Operands operands, const Attributes& attributes) {
  const Use use(op, operands, attributes);
  use.require_counts(6, 1);
  const auto is = [&](Op test) { return attributes[0] == static_cast<int64_t>(test); };
  use.require(is(Op::kNotEqual) || is(Op::kLess), "there is no such comparison");
  Extents extents = extents_of_runs(use, operands);
  use.merge(extents, extents_of_runs(use, operands.subspan(3)));
  return {bool_, std::move(extents)};
}

}  // namespace dy2st::runtime::rules
