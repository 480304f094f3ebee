// Random graphs must give the same bits, or fail the same check, before and after `optimize`.
#include "compiler/passes/pipeline.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/text.h"
#include "compiler/ir/verifier.h"
#include "compiler/ir/walk.h"
#include "runtime/array.h"
#include "runtime/element.h"

namespace dy2st::passes {
namespace {

using ir::Builder;
using ir::Kind;
using ir::Op;
using ir::Region;
using ir::Type;
using ir::Value;
using runtime::ArrayPtr;

constexpr int64_t kLength = 3;

std::array<Type, 6> value_types() {
  return {Type{bool_, {}},   Type{int64, {}},        Type{int32, {}},
          Type{float32, {}}, Type{int64, {kLength}}, Type{float32, {kLength}}};
}

class Generator {
 public:
  explicit Generator(int seed) : random_(seed) {}

  ir::Graph graph() {
    ir::Graph graph;
    for (const Type& type : value_types()) scope_.push_back(graph.body.add_argument(type));
    fill(graph.body, 30, 0);
    for (const Type& type : value_types()) graph.body.yields.push_back(pick(type));
    return graph;
  }

 private:
  size_t below(size_t n) { return random_() % n; }
  Op one_of(const std::vector<Op>& ops) { return ops[below(ops.size())]; }
  Type any_type() { return value_types()[below(value_types().size())]; }

  /// Recent values are likelier, so that chains form.
  Value* pick(const Type& type) {
    for (size_t i = scope_.size() - 1;; i = (i == 0 ? scope_.size() : i) - 1) {
      if (scope_[i]->type == type && below(2) == 0) return scope_[i];
    }
  }

  Value* constant(Builder& builder, DType dtype) {
    const int64_t value = std::array{0, 0, 1, 1, -1, 2, 4, 3}[below(8)];
    return builder.constant(dtype, dtype == float32 ? std::bit_cast<int64_t>(value * 1.0) : value);
  }

  Value* operand(Builder& builder, const Type& type) {
    if (below(3) != 0) return pick(type);
    Value* scalar = below(3) != 0 ? constant(builder, type.dtype) : pick({type.dtype, {}});
    return builder.primitive(Op::kBroadcast, {scalar}, {type.extents.begin(), type.extents.end()});
  }

  Value* arithmetic(Builder& builder, const Type& type) {
    if (type.dtype == bool_) {
      if (below(4) == 0) return builder.primitive(Op::kNot, {pick(type)});
      const Type compared{below(2) == 0 ? bool_ : int64, {}};
      const Op op = compared.dtype == bool_ ? one_of({Op::kAnd, Op::kOr, Op::kXor})
                                            : one_of({Op::kLess, Op::kEqual, Op::kLessEqual});
      return builder.primitive(op, {operand(builder, compared), operand(builder, compared)});
    }
    std::vector<Op> ops = {Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kMaximum};
    if (type.dtype != float32) {
      ops.insert(ops.end(), {Op::kFloorDivide, Op::kFloorMod, Op::kAnd, Op::kOr, Op::kXor});
    }
    const Op op = one_of(ops);
    return builder.primitive(op, {operand(builder, type), operand(builder, type)});
  }

  Value* checked_index(Builder& builder) {
    Value* index = below(2) == 0 ? constant(builder, int64) : pick({int64, {}});
    Value* length = builder.constant(int64, kLength);
    if (below(8) != 0) index = builder.primitive(Op::kFloorMod, {index, length});
    builder.check(builder.primitive(Op::kUnsignedLess, {index, length}), {index}, checks_++, "$0");
    return index;
  }

  Value* indexing(Builder& builder) {
    const DType dtype = below(2) == 0 ? int64 : float32;
    Value* vector = operand(builder, {dtype, {kLength}});
    Value* index = checked_index(builder);
    const ir::Attributes window = {runtime::kDynamic, 1, 1};
    if (below(2) == 0) {
      return builder.primitive(Op::kUpdate, {vector, pick({dtype, {}}), index}, window);
    }
    return builder.primitive(Op::kSum, {builder.primitive(Op::kSlice, {vector, index}, window)},
                             {0});
  }

  Value* primitive(Builder& builder) {
    const Type type = any_type();
    switch (below(6)) {
      case 0:
        return indexing(builder);
      case 1:
        return builder.primitive(Op::kSelect, {operand(builder, {bool_, {}}),
                                               operand(builder, type), operand(builder, type)});
      case 2: {
        Value* source = pick({any_type().dtype, {}});
        return builder.primitive(Op::kCast, {source}, {static_cast<int64_t>(type.dtype)});
      }
      default:
        return arithmetic(builder, type);
    }
  }

  void finish(Region& region, const std::vector<Type>& yields, size_t outer_scope, int depth) {
    fill(region, below(7), depth + 1);
    Builder builder(region);
    for (const Type& type : yields) region.yields.push_back(operand(builder, type));
    scope_.resize(outer_scope);
  }

  ir::Operation* cond(Builder& builder, int depth) {
    const std::vector<Type> types = {any_type(), any_type(), {bool_, {}}};
    std::array<Region, 2> branches;
    for (Region& branch : branches) finish(branch, types, scope_.size(), depth);
    return builder.cond(operand(builder, {bool_, {}}), std::move(branches[0]),
                        std::move(branches[1]));
  }

  /// A counter of its own ends it within three trips.
  ir::Operation* loop(Builder& builder, int depth) {
    const std::vector<Type> yields = {{bool_, {}}, any_type(), any_type(), any_type()};
    std::vector<Value*> initial;
    for (size_t i = 1; i < yields.size(); ++i) initial.push_back(operand(builder, yields[i]));
    const size_t outer_scope = scope_.size();
    Region body;
    for (const Value* value : initial) scope_.push_back(body.add_argument(value->type));
    finish(body, yields, outer_scope, depth);

    initial.push_back(builder.constant(int64, 0));
    Builder inner(body);
    Value* trips =
        inner.primitive(Op::kAdd, {body.add_argument({int64, {}}), inner.constant(int64, 1)});
    Value* more = inner.primitive(Op::kLess, {trips, inner.constant(int64, 3)});
    body.yields[0] = inner.primitive(Op::kAnd, {body.yields[0], more});
    body.yields.push_back(trips);
    return builder.loop(std::move(initial), std::move(body));
  }

  void fill(Region& region, size_t steps, int depth) {
    Builder builder(region);
    for (size_t step = 0; step < steps; ++step) {
      if (depth == 3 || below(5) != 0) {
        scope_.push_back(primitive(builder));
        continue;
      }
      const ir::Operation* control = below(2) == 0 ? cond(builder, depth) : loop(builder, depth);
      for (const auto& result : control->results) scope_.push_back(result.get());
    }
  }

  std::mt19937 random_;
  std::vector<Value*> scope_;
  int64_t checks_ = 0;
};

/// Runs a graph on the eager kernels.
class Interpreter {
 public:
  /// The bytes of the results, or the check that failed.
  std::string outcome(const ir::Graph& graph, int64_t input) {
    Arrays arguments;
    for (const auto& argument : graph.body.arguments) {
      arguments.push_back(ramp(argument->type, input + argument->index));
    }
    try {
      std::string bytes;
      for (const ArrayPtr& array : run(graph.body, arguments)) {
        bytes.append(reinterpret_cast<const char*>(array->contiguous_data()),
                     array->type().numel() * runtime::size_of(array->type().dtype));
      }
      return bytes;
    } catch (const Failure& failure) {
      return "check " + std::to_string(failure.id);
    }
  }

 private:
  using Arrays = std::vector<ArrayPtr>;
  struct Failure {
    int64_t id;
  };

  static ArrayPtr ramp(const Type& type, int64_t first) {
    ArrayPtr array = runtime::Array::allocate(type);
    runtime::visit_dtype(type.dtype, [&]<class T>(T) {
      for (int64_t i = 0; i < type.numel(); ++i) {
        reinterpret_cast<T*>(array->data())[i] = type.dtype == bool_ ? first & 1 : first + i;
      }
    });
    return array;
  }

  static bool holds(const ArrayPtr& array) { return *array->contiguous_data() != std::byte{0}; }

  Arrays look_up(const std::vector<Value*>& values) const {
    Arrays arrays(values.size());
    std::ranges::transform(values, arrays.begin(), [&](Value* value) { return arrays_.at(value); });
    return arrays;
  }

  Arrays run(const Region& region, const Arrays& arguments) {
    for (const auto& argument : region.arguments)
      arrays_[argument.get()] = arguments[argument->index];
    for (const auto& operation : region.operations) {
      const Arrays results = run(*operation, look_up(operation->operands));
      for (const auto& result : operation->results) arrays_[result.get()] = results[result->index];
    }
    return look_up(region.yields);
  }

  Arrays run(const ir::Operation& operation, Arrays operands) {
    if (operation.kind == Kind::kConstant) {
      const Type& type = operation.result()->type;
      const int64_t bits = operation.attributes[0];
      ArrayPtr array = ramp(type, bits);
      if (type.dtype == float32)
        *reinterpret_cast<float*>(array->data()) = std::bit_cast<double>(bits);
      return {array};
    }
    if (operation.kind == Kind::kCheck) {
      if (!holds(operands[0])) throw Failure{operation.attributes[0]};
      return {};
    }
    if (operation.kind == Kind::kCond)
      return run(operation.regions[holds(operands[0]) ? 0 : 1], {});
    if (operation.kind == Kind::kWhile) {
      for (bool again = true; again; operands.erase(operands.begin())) {
        operands = run(operation.regions[0], operands);
        again = holds(operands[0]);
      }
      return operands;
    }
    std::vector<const ArrayPtr*> pointers(operands.size());
    std::ranges::transform(operands, pointers.begin(),
                           [](const ArrayPtr& array) { return &array; });
    return {runtime::evaluate(operation.op, pointers, operation.attributes)};
  }

  std::map<const Value*, ArrayPtr> arrays_;
};

TEST(Optimize, KeepsTheMeaningOfRandomGraphs) {
  constexpr int kGraphs = 300;
  int ops_before = 0;
  int ops_after = 0;
  int failed_checks = 0;
  for (int seed = 0; seed < kGraphs; ++seed) {
    const ir::Graph original = Generator(seed).graph();
    ir::verify(original);
    ir::Graph optimized = ir::clone(original);
    optimize(optimized);
    for (const int64_t input : {-7, -2, 0, 1}) {
      const std::string expected = Interpreter().outcome(original, input);
      ASSERT_EQ(Interpreter().outcome(optimized, input), expected)
          << "seed " << seed << ", input " << input << '\n'
          << ir::print(original) << ir::print(optimized);
      failed_checks += expected.starts_with("check") ? 1 : 0;
    }
    ops_before += ir::count_ops(original).ops;
    ops_after += ir::count_ops(optimized).ops;
  }
  // The test means something only if the passes did much, and runs ended in both ways.
  EXPECT_LT(ops_after, ops_before / 2);
  EXPECT_GT(failed_checks, kGraphs / 4);
  EXPECT_LT(failed_checks, 3 * kGraphs);
}

TEST(Optimize, FoldsALongChainOfCondsInOneGo) {
  ir::Graph graph;
  Builder builder(graph.body);
  Value* flag = builder.constant(bool_, 1);
  for (int i = 0; i < 10001; ++i) {
    std::array<Region, 2> branches;
    for (Region& branch : branches) branch.yields = {Builder(branch).primitive(Op::kNot, {flag})};
    flag = builder.cond(flag, std::move(branches[0]), std::move(branches[1]))->result();
  }
  graph.body.yields = {flag};
  optimize(graph);
  EXPECT_EQ(ir::print(graph), "graph() {\n  %0 = constant false : bool[]\n  yield %0\n}\n");
}

}  // namespace
}  // namespace dy2st::passes
