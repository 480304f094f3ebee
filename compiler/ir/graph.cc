#include "compiler/ir/graph.h"

#include <memory>
#include <utility>
#include <vector>

#include "compiler/ir/walk.h"

namespace dy2st::ir {
namespace {

Value* append(std::vector<std::unique_ptr<Value>>& values, Type type, Operation* producer) {
  const int index = static_cast<int>(values.size());
  values.push_back(std::make_unique<Value>(Value{std::move(type), producer, index}));
  return values.back().get();
}

}  // namespace

Value* Region::add_argument(Type type) { return append(arguments, std::move(type), nullptr); }

Value* Operation::add_result(Type type) { return append(results, std::move(type), this); }

OpCounts count_ops(const Graph& graph) {
  OpCounts counts;
  walk(graph.body, [&](const Operation& operation) {
    ++counts.ops;
    if (operation.kind == Kind::kWhile) ++counts.while_ops;
    if (operation.kind == Kind::kCond) ++counts.cond_ops;
  });
  return counts;
}

}  // namespace dy2st::ir
