#include "compiler/codegen/op_traits.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

#include "compiler/ir/graph.h"
#include "compiler/ir/symbols.h"
#include "compiler/ir/walk.h"
#include "dy2st/dtype.h"
#include "runtime/math/formulas.h"
#include "runtime/op.h"
#include "runtime/sum_order.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

using ir::Op;
using runtime::kDynamic;

/// Reductions over this many terms are written out, whatever the size of their result.
constexpr int64_t kFewTerms = 4;

bool has_class(const ir::Operation& operation, runtime::OpClass op_class) {
  return operation.kind == ir::Kind::kPrimitive && runtime::info(operation.op).op_class == op_class;
}

runtime::Extents without_units(const ir::Type& type) {
  runtime::Extents extents;
  std::ranges::remove_copy(type.extents, std::back_inserter(extents), 1);
  return extents;
}

bool has_few_terms(const ir::Operation& operation) {
  const int64_t terms = term_count(operation);
  if (!runtime::is_constant(terms) || sums_in_lanes(operation) == Known::kAtRunTime) return false;
  if (is_tiny(operation.result()->type)) return terms <= kTinyElements;
  return operation.op != Op::kMatmul && terms <= kFewTerms;
}

/// Supposing that each extent has the value that `value_of` gives.
bool is_onednn_product(const ir::Operation& operation, int64_t (*value_of)(int64_t extent)) {
  if (!is_primitive(operation, Op::kMatmul)) return false;
  const ir::Type& result = operation.result()->type;
  return runtime::uses_onednn(result.dtype, value_of(result.extents.end()[-2]),
                              value_of(term_count(operation)), value_of(result.extents.back()));
}

}  // namespace

bool is_tiny(const ir::Type& type) { return type.is_static() && type.numel() <= kTinyElements; }

bool is_primitive(const ir::Operation& operation, Op op) {
  return operation.kind == ir::Kind::kPrimitive && operation.op == op;
}

bool is_elementwise(const ir::Operation& operation) {
  return has_class(operation, runtime::OpClass::kElementwise);
}

bool is_reduction(const ir::Operation& operation) {
  return has_class(operation, runtime::OpClass::kReduction);
}

bool is_view(const ir::Operation& operation) {
  return is_primitive(operation, Op::kBroadcast) || is_primitive(operation, Op::kReshape) ||
         is_primitive(operation, Op::kPermute) || is_primitive(operation, Op::kSlice);
}

bool is_reshaping(const ir::Operation& operation) {
  if (!is_primitive(operation, Op::kBroadcast)) return is_primitive(operation, Op::kReshape);
  const ir::Type& result = operation.result()->type;
  return result.is_fixed() && without_units(result) == without_units(operation.operands[0]->type);
}

bool keeps_axes(const ir::Operation& operation) {
  const runtime::Extents extents = without_units(operation.result()->type);
  return extents == without_units(operation.operands[0]->type) &&
         std::ranges::count(extents, kDynamic) <= 1;
}

bool is_transposition(const ir::Operation& operation) {
  return is_primitive(operation, Op::kPermute) &&
         without_units(operation.result()->type).size() > 1 &&
         operation.attributes.back() != operation.result()->type.rank() - 1;
}

bool is_consecutive_slice(const ir::Operation& operation) {
  if (!is_primitive(operation, Op::kSlice)) return false;
  const runtime::Extents& whole = operation.operands[0]->type.extents;
  const runtime::Extents& part = operation.result()->type.extents;
  bool inside_run = false;
  for (size_t axis = 0; axis < part.size(); ++axis) {
    if (inside_run && (part[axis] == kDynamic || part[axis] != whole[axis])) return false;
    if (part[axis] == 1) continue;
    if (operation.attributes[step_attribute(axis)] != 1) return false;
    inside_run = true;
  }
  return true;
}

bool is_bulk_update(const ir::Operation& operation) {
  const ir::Type& base = operation.result()->type;
  if (!is_primitive(operation, Op::kUpdate) || !base.is_fixed() || is_tiny(base)) return false;
  double share = 1;
  bool has_loop = false;
  for (size_t axis = 0; axis < base.extents.size(); ++axis) {
    const int64_t length = operation.attributes[length_attribute(axis)];
    if (length == kDynamic || operation.attributes[step_attribute(axis)] != 1) return false;
    // A window that moves is likely to be a small one.
    if (runtime::is_symbol(length) &&
        !runtime::is_constant(operation.attributes[start_attribute(axis)])) {
      return false;
    }
    has_loop |= length != 1;
    share *= static_cast<double>(ir::assumed(length)) /
             static_cast<double>(ir::assumed(base.extents[axis]));
  }
  // Margins are copied beside the window's loops, so it must have some.
  return share >= 0.5 && has_loop;
}

bool is_append(const ir::Operation& operation) {
  if (!is_primitive(operation, Op::kConcat)) return false;
  const std::span first(operation.operands[0]->type.extents);
  return first[axis_of(operation)] == kDynamic &&
         std::ranges::all_of(first.first(axis_of(operation)),
                             [](int64_t size) { return size == 1; });
}

bool is_routine(const ir::Operation& operation) {
  return is_primitive(operation, Op::kNonzero) ||
         (operation.kind == ir::Kind::kPrimitive && runtime::info(operation.op).fill != nullptr);
}

bool is_pointwise(const ir::Operation& operation) {
  if (operation.kind != ir::Kind::kPrimitive) {
    return operation.kind == ir::Kind::kConstant || operation.kind == ir::Kind::kUndefined;
  }
  if (is_elementwise(operation) || is_view(operation)) return true;
  if (is_reduction(operation) || operation.op == Op::kMatmul) return has_few_terms(operation);
  if (operation.op == Op::kConcat) return is_tiny(operation.result()->type);
  return operation.op == Op::kIota || operation.op == Op::kExtent || operation.op == Op::kTake;
}

bool is_total(const ir::Operation& operation) {
  return is_reduction(operation) && operation.result()->type.numel() == 1 &&
         operation.op != Op::kArgMax && operation.op != Op::kArgMin && !is_float_sum(operation) &&
         !has_few_terms(operation);
}

const ir::Value* total_source(const ir::Operation& operation) {
  const ir::Value* source = operation.operands[0];
  while (source->producer != nullptr && is_reshaping(*source->producer)) {
    source = source->producer->operands[0];
  }
  return source;
}

Known sums_in_lanes(const ir::Operation& operation) {
  if (!is_float_sum(operation)) return Known::kNo;
  Known known = Known::kYes;
  for (const int64_t later : ir::extents_after_sum(operation)) {
    if (later == kDynamic) {
      known = Known::kAtRunTime;
    } else if (later != 1) {
      return Known::kNo;
    }
  }
  return known;
}

Known calls_onednn(const ir::Operation& operation) {
  // The rule is monotonic: if the largest product is not oneDNN's, none is.
  const auto at_most = [](int64_t size) {
    return runtime::is_constant(size) ? size : int64_t{1} << 24;
  };
  const auto at_least = [](int64_t size) { return std::max<int64_t>(size, 0); };
  if (!is_onednn_product(operation, at_most)) return Known::kNo;
  return is_onednn_product(operation, at_least) ? Known::kYes : Known::kAtRunTime;
}

bool typically_calls_onednn(const ir::Operation& operation) {
  return is_onednn_product(operation,
                           [](int64_t size) { return size == kDynamic ? 0 : ir::assumed(size); });
}

const ir::Value* summed_down_columns(const ir::Operation& operation) {
  constexpr int64_t kFewestElements = int64_t{1} << 15;
  constexpr int64_t kFewestColumns = 16;
  if (sums_in_lanes(operation) != Known::kYes) return nullptr;
  const ir::Type& type = operation.operands[0]->type;
  const ir::Operation* turn = ir::produced_by(operation.operands[0], Op::kPermute);
  const bool fits = turn != nullptr && type.rank() == 2 && is_transposition(*turn) &&
                    type.is_fixed() && ir::assumed_numel(type) >= kFewestElements &&
                    ir::assumed(type.extents[0]) >= kFewestColumns &&
                    ir::assumed(type.extents[1]) > runtime::sum_lanes(type.dtype);
  return fits ? turn->operands[0] : nullptr;
}

int64_t term_count(const ir::Operation& operation) {
  const runtime::Extents& extents = operation.operands[0]->type.extents;
  return operation.op == Op::kMatmul ? extents.back() : extents[axis_of(operation)];
}

int64_t instruction_cost(const ir::Operation& operation) {
  if (operation.kind != ir::Kind::kPrimitive || is_view(operation)) return 0;
  switch (operation.op) {
    case Op::kMaximum:
    case Op::kMinimum:
    case Op::kMax:
    case Op::kMin:
      return 3;
    case Op::kDivide:
    case Op::kSqrt:
    case Op::kArgMax:
    case Op::kArgMin:
      return 6;
    case Op::kExp:
    case Op::kLog:
    case Op::kLog1p:
    case Op::kTanh:
    case Op::kErf:
    case Op::kTake:
      return 25;
    case Op::kFormula:
      return runtime::math::kFormulas[operation.attributes[0]].cost;
    case Op::kSin:
    case Op::kCos:
    case Op::kPow:
    case Op::kLibm:
    case Op::kSleef:
    case Op::kFloorDivide:
    case Op::kFloorMod:
      return 60;
    default:
      return 1;
  }
}

}  // namespace dy2st::codegen
