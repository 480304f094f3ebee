// DY2ST_FIRST_SEED and DY2ST_SEEDS choose other graphs, or more of them.
#include "tests/compiler/jit/random_graph.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <set>
#include <string>

#include "compiler/ir/text.h"
#include "compiler/ir/walk.h"
#include "compiler/jit/backend.h"
#include "compiler/jit/executable.h"
#include "runtime/cpu.h"
#include "runtime/threads.h"
#include "tests/compiler/jit/reference.h"

namespace dy2st::jit::test {
namespace {

uint64_t setting(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

void compare_with_eager(const codegen::Target& target, uint64_t first, uint64_t count) {
  first = setting("DY2ST_FIRST_SEED", first);
  const int threads = runtime::thread_count();
  for (uint64_t seed = first; seed < first + setting("DY2ST_SEEDS", count); ++seed) {
    const Program program = random_program(seed);
    const Outcome expected = interpret(program.graph, program.arguments);
    const Executable executable(ir::clone(program.graph), target);
    EXPECT_TRUE(identical(execute(executable, program.arguments, program.graph.body.yields.size()),
                          expected))
        << "seed " << seed << "\n"
        << ir::print(program.graph);
    runtime::set_thread_count(1 + static_cast<int>(seed % 3));
  }
  runtime::set_thread_count(threads);
}

TEST(RandomGraphs, HaveEachOpAtConstantSymbolicAndRunTimeExtents) {
  constexpr size_t kFirst = static_cast<size_t>(ir::Op::kSum);
  constexpr size_t kLast = static_cast<size_t>(ir::Op::kPool);
  enum Extents : uint8_t { kConstant, kSymbolic, kRunTime };
  std::array<std::set<Extents>, kLast + 1> seen;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    ir::walk(random_program(seed).graph.body, [&](const ir::Operation& operation) {
      if (operation.kind != ir::Kind::kPrimitive) return;
      const ir::Type& type =
          (operation.op == ir::Op::kIota ? operation.result() : operation.operands[0])->type;
      const Extents varying = type.is_fixed() ? kSymbolic : kRunTime;
      seen[static_cast<size_t>(operation.op)].insert(type.is_static() ? kConstant : varying);
    });
  }
  for (size_t op = kFirst; op <= kLast; ++op) {
    EXPECT_EQ(seen[op].size(), 3) << runtime::info(static_cast<ir::Op>(op)).name;
  }
}

TEST(RandomGraphs, MatchEagerOnThisProcessor) { compare_with_eager(host_target(), 0, 300); }

TEST(RandomGraphs, MatchEagerWithAvx2) {
  if (runtime::host_isa() < runtime::Isa::kAvx2) GTEST_SKIP() << "this processor lacks AVX2";
  compare_with_eager(target_for(host_target().triple, "x86-64-v3"), 1'000'000, 80);
}

// Vectors of 16 bytes and no masked loads, as with NEON.
TEST(RandomGraphs, MatchEagerWithNarrowVectors) {
  if (runtime::host_isa() < runtime::Isa::kAvx2) GTEST_SKIP() << "this is the host's own case";
  compare_with_eager(target_for(host_target().triple, "x86-64"), 2'000'000, 40);
}

}  // namespace
}  // namespace dy2st::jit::test
