#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "compiler/ir/walk.h"
#include "compiler/passes/rules.h"
#include "dy2st/error.h"
#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/op.h"

namespace dy2st::passes::rules {
namespace {

using ir::Op;
using ir::Value;
using runtime::ArrayPtr;

ArrayPtr to_array(const Value& constant) {
  const int64_t bits = *ir::constant_bits(&constant);
  ArrayPtr array = runtime::Array::allocate(constant.type);
  runtime::visit_dtype(constant.type.dtype, [&]<class T>(T) {
    using Wide = std::conditional_t<std::is_floating_point_v<T>, double, int64_t>;
    *reinterpret_cast<T*>(array->data()) = static_cast<T>(std::bit_cast<Wide>(bits));
  });
  return array;
}

int64_t to_bits(const runtime::Array& array) {
  return runtime::visit_dtype(array.type().dtype, [&]<class T>(T) {
    using Wide = std::conditional_t<std::is_floating_point_v<T>, double, int64_t>;
    return std::bit_cast<int64_t>(static_cast<Wide>(*reinterpret_cast<const T*>(array.data())));
  });
}

bool is_constant(const Value* value) { return ir::constant_bits(value).has_value(); }

}  // namespace

Value* fold_constants(const ir::Operation& operation, ir::Builder& builder) {
  const ir::Type& type = operation.result()->type;
  if (type.rank() != 0 || runtime::is_narrow(type.dtype) ||
      !std::ranges::all_of(operation.operands, is_constant)) {
    return nullptr;
  }
  std::vector<ArrayPtr> arrays(operation.operands.size());
  std::vector<const ArrayPtr*> operands(arrays.size());
  for (size_t i = 0; i < arrays.size(); ++i) {
    arrays[i] = to_array(*operation.operands[i]);
    operands[i] = &arrays[i];
  }
  const ArrayPtr result = runtime::evaluate(operation.op, operands, operation.attributes);
  return builder.constant(type.dtype, to_bits(*result));
}

Value* fold_extent(const ir::Operation& operation, ir::Builder& builder) {
  if (operation.op != Op::kExtent) return nullptr;
  const int64_t extent = operation.operands[0]->type.extents[operation.attributes[0]];
  return runtime::is_constant(extent) ? builder.constant(int64, extent) : nullptr;
}

Value* fold_window_starts(const ir::Operation& operation, ir::Builder& builder) {
  if (operation.op != Op::kSlice && operation.op != Op::kUpdate) return nullptr;
  constexpr size_t kAttributesPerAxis = 3;
  auto next = operation.operands.begin() + (operation.op == Op::kSlice ? 1 : 2);
  std::vector<Value*> operands(operation.operands.begin(), next);
  ir::Attributes attributes = operation.attributes;
  for (size_t i = 0; i < attributes.size(); ++i) {
    if (attributes[i] != runtime::kDynamic) continue;
    Value* operand = *next++;
    const std::optional<int64_t> constant = ir::constant_bits(operand);
    // A constant length would change the result's type.
    if (i % kAttributesPerAxis == 0 && constant && *constant >= 0) {
      attributes[i] = *constant;
    } else {
      operands.push_back(operand);
    }
  }
  if (operands.size() == operation.operands.size()) return nullptr;
  try {
    return builder.primitive(operation.op, std::move(operands), std::move(attributes));
  } catch (const Error&) {
    return nullptr;  // Out of range: the check in front of this op always fails.
  }
}

Value* fold_select(const ir::Operation& operation, ir::Builder& /*builder*/) {
  if (operation.op != Op::kSelect) return nullptr;
  const std::vector<Value*>& operands = operation.operands;
  if (operands[1] == operands[2]) return operands[1];
  if (ir::constant_bits(operands[1]) == 1 && ir::constant_bits(operands[2]) == 0 &&
      operands[1]->type.dtype == bool_) {
    return operands[0];
  }
  const std::optional<int64_t> condition = ir::constant_bits(operands[0]);
  if (!condition) return nullptr;
  return operands[*condition != 0 ? 1 : 2];
}

}  // namespace dy2st::passes::rules
