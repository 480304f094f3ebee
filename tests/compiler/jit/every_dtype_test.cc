// Each elementwise primitive and formula in each dtype, on numbers of every size.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"
#include "compiler/jit/backend.h"
#include "dy2st/error.h"
#include "runtime/math/formulas.h"
#include "tests/compiler/jit/reference.h"
#include "tests/runtime/arrays.h"

namespace dy2st::jit::test {
namespace {

using ir::Op;

constexpr int64_t kLength = 1203;

runtime::ArrayPtr numbers(DType dtype, unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<double> uniform(-2, 2);
  std::vector<double> values;
  for (int i = 0; i < 30; ++i)
    values.insert(values.end(), {0, -0.0, 1, -1, 0.5, 2.5, 65520, 1e-7, INFINITY, -INFINITY, NAN});
  while (std::ssize(values) < kLength) {
    values.push_back(std::ldexp(
        uniform(engine), static_cast<int>(uniform(engine) * (values.size() % 4 == 0 ? 70 : 4))));
  }
  std::ranges::shuffle(values, engine);
  return runtime::test::run(Op::kCast, {runtime::test::make(values)},
                            {static_cast<int64_t>(dtype)});
}

ir::Graph every_op(DType dtype) {
  ir::Graph graph;
  const std::array x = {graph.body.add_argument({dtype, {kLength}}),
                        graph.body.add_argument({dtype, {kLength}}),
                        graph.body.add_argument({dtype, {kLength}})};
  ir::Builder builder(graph.body, {});
  const auto add = [&](Op op, int arity, const ir::Attributes& attributes) {
    ir::Value* result = builder.primitive(op, {x.begin(), x.begin() + arity}, attributes);
    const DType wide = runtime::widened(result->type.dtype);
    graph.body.yields.push_back(
        builder.primitive(Op::kCast, {result}, {static_cast<int64_t>(wide)}));
  };
  for (const DType to : kAllDTypes) add(Op::kCast, 1, {static_cast<int64_t>(to)});
  for (auto op = static_cast<int>(Op::kNegate); op < static_cast<int>(Op::kUnsignedCast); ++op) {
    try {
      add(static_cast<Op>(op), op < static_cast<int>(Op::kAdd) ? 1 : 2, {});
    } catch (const Error&) {
      continue;  // It does not take this dtype.
    }
  }
  for (int64_t i = 0; runtime::is_float(dtype) && i < std::ssize(runtime::math::kFormulas); ++i) {
    add(Op::kFormula, runtime::math::kFormulas[i].arity, {i});
  }
  return graph;
}

TEST(EveryDType, GivesTheSameBitsOnEachInstructionSet) {
  for (const DType dtype : {uint8, int8, float16, bfloat16, float32, float64}) {
    const ir::Graph graph = every_op(dtype);
    ASSERT_GT(graph.body.yields.size(), 30);
    const std::vector arguments = {numbers(dtype, 1), numbers(dtype, 2), numbers(dtype, 3)};
    const Outcome expected = interpret(graph, arguments);
    runtime::simd::limit_isa(runtime::Isa::kBaseline);
    EXPECT_TRUE(identical(interpret(graph, arguments), expected)) << dtype;
    runtime::simd::limit_isa(runtime::host_isa());
    std::vector targets = {host_target()};
    // Only float16 has code of its own for a processor that cannot convert it.
    if (dtype == float16 && runtime::host_isa() >= runtime::Isa::kAvx2)
      targets.push_back(target_for(host_target().triple, "x86-64"));
    for (const codegen::Target& target : targets) {
      const Executable executable(ir::clone(graph), target);
      EXPECT_TRUE(identical(execute(executable, arguments, graph.body.yields.size()), expected))
          << dtype << ' ' << target.cpu;
    }
  }
}

TEST(EveryDType, TheQuickRemainderIsExact) {
  std::mt19937 engine(4);  // NOLINT(bugprone-random-generator-seed): the test is repeatable.
  std::uniform_real_distribution<float> uniform(-2, 2);
  std::vector<float> a;
  std::vector<float> b;
  std::vector<float> expected;
  for (int i = 0; i < 20000; ++i) {
    b.push_back(std::ldexp(uniform(engine), static_cast<int>(70 * uniform(engine))));
    // Just beside a multiple, where the quotient rounds the wrong way.
    a.push_back(b.back() * std::floor(std::ldexp(uniform(engine), i / 750)));
    expected.push_back(std::fmod(a.back(), b.back()));
  }
  using runtime::test::make;
  const int64_t fmod = runtime::math::kFormulaIndex<runtime::math::formulas::Fmod>;
  EXPECT_TRUE(
      runtime::test::holds(runtime::test::run(Op::kFormula, {make(a), make(b)}, {fmod}), expected));
}

}  // namespace
}  // namespace dy2st::jit::test
