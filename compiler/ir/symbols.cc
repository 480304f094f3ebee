#include "compiler/ir/symbols.h"

#include "compiler/ir/shapes.h"
#include "compiler/ir/walk.h"

namespace dy2st::ir {

bool is_float_sum(const Operation& operation) {
  return operation.kind == Kind::kPrimitive &&
         (operation.op == Op::kSum || operation.op == Op::kMatmul) &&
         runtime::is_float(operation.result()->type.dtype);
}

std::span<const int64_t> extents_after_sum(const Operation& sum) {
  const std::span result(sum.result()->type.extents);
  return sum.op == Op::kMatmul ? result.last(1) : result.subspan(axis_of(sum));
}

SymbolLimits::SymbolLimits(const Graph& graph) : follows_sum_(graph.body.arguments.size()) {
  walk(graph.body, [&](const Operation& operation) {
    if (!is_float_sum(operation)) return;
    for (const int64_t extent : extents_after_sum(operation)) {
      if (runtime::is_symbol(extent)) follows_sum_[runtime::argument_of(extent)] = true;
    }
  });
}

}  // namespace dy2st::ir
