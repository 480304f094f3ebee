// Runs primitives eagerly.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/container/fixed_array.h"
#include "runtime/array.h"
#include "runtime/kernels/kernels.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::runtime {
namespace {

using kernels::Operands;

Type result_type(Op op, Operands operands, const Attributes& attributes) {
  absl::FixedArray<const Type*, 8> types(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) types[i] = &(*operands[i])->type();
  return infer(op, types, attributes);
}

bool has_run_time_value(const Attributes& attributes) {
  return std::ranges::find(attributes, kDynamic) != attributes.end();
}

/// Moves the trailing operands' values into the attributes that stand for them.
std::pair<Operands, Attributes> resolve(Op op, Operands operands, Attributes attributes) {
  result_type(op, operands, attributes);  // Throws unless those operands are there.
  for (size_t i = attributes.size(); i-- > 0;) {
    if (attributes[i] != kDynamic) continue;
    // The lowest int64 is wrong for any attribute, but it must not pass for kDynamic again.
    attributes[i] = std::max(*kernels::elements<int64_t>(**operands.back()), INT64_MIN / 2);
    operands = operands.first(operands.size() - 1);
  }
  return {operands, std::move(attributes)};
}

}  // namespace

ArrayPtr evaluate(Op op, Operands operands, const Attributes& attributes) {
  if (has_run_time_value(attributes)) {
    const auto [fixed, constants] = resolve(op, operands, attributes);
    return evaluate(op, fixed, constants);
  }
  return info(op).kernel(op, operands, attributes, result_type(op, operands, attributes));
}

void evaluate_into(ArrayPtr& target, Op op, Operands operands, const Attributes& attributes) {
  if (has_run_time_value(attributes)) {
    const auto [fixed, constants] = resolve(op, operands, attributes);
    evaluate_into(target, op, fixed, constants);
    return;
  }
  Type result = result_type(op, operands, attributes);
  // A view of the target would make it unwritable, so only the target itself can overlap it. That
  // is harmless where each element is read just before it is written.
  if (Array::is_writable(target) && result == target->type()) {
    if (info(op).op_class == OpClass::kElementwise) {
      kernels::elementwise_into(*target, op, operands, attributes);
      return;
    }
    const bool overlaps =
        std::ranges::any_of(operands.subspan(1), [&](const ArrayPtr* x) { return *x == target; });
    if (!overlaps && (op == Op::kUpdate || op == Op::kPut)) {
      (op == Op::kUpdate ? kernels::update_into : kernels::put_into)(*target, operands, attributes);
      return;
    }
  }
  target = info(op).kernel(op, operands, attributes, std::move(result));
}

}  // namespace dy2st::runtime
