#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/substitute.h"
#include "compiler/codegen/imports.h"
#include "compiler/ir/text.h"
#include "compiler/jit/backend.h"
#include "compiler/jit/executable.h"
#include "compiler/passes/pipeline.h"
#include "llvm-c/Target.h"
#include "llvm/Config/Targets.h"
#include "tests/compiler/codegen/examples.h"
#include "tests/compiler/jit/random_graph.h"
#include "tests/compiler/jit/reference.h"

namespace dy2st::codegen::test {
namespace {

using jit::Format;

using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using testing::Not;

jit::Compiled compiled(std::string_view text, Format format = Format::kLlvm,
                       const Target& target = jit::host_target()) {
  ir::Graph graph = ir::parse(text);
  passes::optimize(graph);
  return jit::compile(graph, target, format);
}

/// The functions of the library that the code calls.
std::vector<std::string> imports_of(std::string_view text) {
  const std::string code = compiled(text).bytes;
  std::vector<std::string> names;
  for (const auto& [name, address] : importable_functions()) {
    if (code.find("@" + name + "(") != std::string::npos) names.push_back(name);
  }
  return names;
}

void expect_matches_eager(std::string_view text) {
  const ir::Graph graph = ir::parse(text);
  jit::test::Arrays arguments;
  for (const auto& argument : graph.body.arguments) {
    arguments.push_back(jit::test::random_array(argument->type, arguments.size()));
  }
  const jit::Executable executable(ir::parse(text));
  EXPECT_TRUE(identical(jit::test::execute(executable, arguments, graph.body.yields.size()),
                        jit::test::interpret(graph, arguments)))
      << text;
}

TEST(GeneratedCode, ExamplesMatchEager) {
  for (const std::string_view text :
       {kEscapeLoop, kStencilLoop, kProductAndSoftmax, kTableLoop, kViews}) {
    expect_matches_eager(text);
  }
}

TEST(GeneratedCode, UsesTheWidestVectors) {
  const auto assembly = [](const std::string& cpu) {
    const Target target = jit::target_for(jit::host_target().triple, cpu);
    return compiled(kProductAndSoftmax, Format::kAssembly, target).bytes;
  };
  if (!jit::host_target().triple.starts_with("x86_64")) GTEST_SKIP() << "this is not x86";
  EXPECT_THAT(assembly("x86-64-v4"), ContainsRegex("vfmadd[0-9]+ps[^\n]*zmm"));
  EXPECT_THAT(assembly("x86-64-v3"),
              AllOf(ContainsRegex("vfmadd[0-9]+ps[^\n]*ymm"), Not(HasSubstr("zmm"))));
}

TEST(GeneratedCode, ALoopOfFixedLengthHasNoMaskedStoreOnAvx2) {
  if (!jit::host_target().triple.starts_with("x86_64")) GTEST_SKIP() << "this is not x86";
  const Target avx2 = jit::target_for(jit::host_target().triple, "znver3");
  constexpr std::string_view kSelectInPlace = R"(
graph(%start : float32[519]) {
  %limit = constant 4.0 : float32[]
  %last = while (%x = %start) : float32[519] {
    %active = less %x, %limit : bool[519]
    %grown = exp %x : float32[519]
    %next = select %active, %grown, %x : float32[519]
    %again = max %active {0} : bool[]
    yield %again, %next
  }
  yield %last
})";
  EXPECT_THAT(compiled(kSelectInPlace, Format::kAssembly, avx2).bytes,
              Not(ContainsRegex("maskmov[a-z]+\\s+%[xy]mm")));
}

// Where this processor cannot run the code, it can still be seen to compile.
TEST(GeneratedCode, CompilesForNeon) {
#if LLVM_HAS_AARCH64_TARGET
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  const Target neon = jit::target_for("aarch64-linux-gnu", "generic");
  EXPECT_THAT(compiled(kProductAndSoftmax, Format::kAssembly, neon).bytes,
              ContainsRegex("fmla[^\n]*4s"));
  for (uint64_t seed = 0; seed < 20; ++seed) {
    EXPECT_THAT(jit::compile(jit::test::random_program(seed).graph, neon, Format::kAssembly).bytes,
                HasSubstr(kEntryName));
  }
#else
  GTEST_SKIP() << "this LLVM lacks AArch64";
#endif
}

TEST(GeneratedCode, FixedShapesCallNothingButTheThreadPool) {
  for (const std::string_view text : {kEscapeLoop, kStencilLoop, kProductAndSoftmax, kTableLoop}) {
    EXPECT_THAT(imports_of(text), Each("dy2st_parallel_for")) << text;
  }
}

TEST(GeneratedCode, OnlyLargeNestsAreThreaded) {
  EXPECT_THAT(imports_of(kStencilLoop), ElementsAre("dy2st_parallel_for"));
  EXPECT_THAT(imports_of(kViews), IsEmpty());
}

TEST(GeneratedCode, LoopStateIsUpdatedInTheResultsOwnArray) {
  EXPECT_EQ(compiled(kEscapeLoop).interface.workspace_bytes, 0);
  EXPECT_LT(compiled(kTableLoop).interface.workspace_bytes, 2 * 37 * sizeof(int64_t));
}

TEST(GeneratedCode, StencilSwapsTwoBuffers) {
  EXPECT_EQ(compiled(kStencilLoop).interface.workspace_bytes / (300 * 301 * sizeof(float)), 1);
}

TEST(GeneratedCode, BandKeepsItsIntermediatesInTiles) {
  EXPECT_EQ(compiled(kProductAndSoftmax).interface.workspace_bytes, 0);
}

TEST(GeneratedCode, LargeProductIsOneDnnsAndReadsATransposeInPlace) {
  const std::string text = R"(graph(%a : float32[512,512], %b : float32[512,512]) {
    %turned = permute %b {1, 0} : float32[512,512]
    %product = matmul %a, %turned : float32[512,512]
    yield %product
  })";
  EXPECT_THAT(imports_of(text), ElementsAre("dy2st_gemm"));
  EXPECT_EQ(compiled(text).interface.workspace_bytes, 0);
}

TEST(GeneratedCode, LargeTransposeIsSummedWhereItLiesAndMatchesEager) {
  for (const char* dtype : {"float32", "float64"}) {
    for (const auto& [terms, columns] : {std::pair(1001, 133), {9000, 17}, {40, 1000}}) {
      const std::string text = absl::Substitute(R"(graph(%a : $0[$1,$2], %v : $0[$1,1]) {
        %turned = permute %a {1, 0} : $0[$2,$1]
        %product = matmul %turned, %v : $0[$2,1]
        %total = sum %turned {1} : $0[$2]
        yield %product, %total
      })",
                                                dtype, terms, columns);
      EXPECT_LT(compiled(text).interface.workspace_bytes, terms * columns) << text;
      expect_matches_eager(text);
    }
  }
}

TEST(GeneratedCode, LongProductAndNarrowPiecesMatchEager) {
  expect_matches_eager(R"(graph(%a : float32[9001,33], %b : float32[9001,20]) {
    %turned = permute %a {1, 0} : float32[33,9001]
    %product = matmul %turned, %b : float32[33,20]
    %column = slice %a {0, 1, 9001, 2, 1, 1} : float32[9001,1]
    %three = concat %column, %column, %column {1} : float32[9001,3]
    yield %product, %three
  })");
}

TEST(GeneratedCode, WideProductIsPackedIntoPanelsAndMatchesEager) {
  const std::string text = R"(graph(%a : float64[131,1100], %b : float64[1100,256]) {
    %product = matmul %a, %b : float64[131,256]
    yield %product
  })";
  EXPECT_GE(compiled(text).interface.workspace_bytes, 1100 * 256 * sizeof(double));
  const jit::test::Arrays arguments = {jit::test::random_array({float64, {131, 1100}}, 1),
                                       jit::test::random_array({float64, {1100, 256}}, 2)};
  EXPECT_TRUE(identical(jit::test::execute(jit::Executable(ir::parse(text)), arguments, 1),
                        jit::test::interpret(ir::parse(text), arguments)));
}

TEST(GeneratedCode, ExitCodesBecomeJumps) {
  const std::string code = compiled(R"(graph(%start : int64[], %limit : int64[]) {
    %go_on = constant 0 : int32[]
    %leave = constant 1 : int32[]
    %last = while (%x = %start) : int64[] {
      %done = less %limit, %x : bool[]
      %exit, %next = cond %done : int32[], int64[] {
        yield %leave, %x
      } else {
        %square = multiply %x, %x : int64[]
        %wrapped = less %square, %x : bool[]
        %inner = cond %wrapped : int32[] { yield %leave } else { yield %go_on }
        yield %inner, %square
      }
      %again = equal %exit, %go_on : bool[]
      yield %again, %next
    }
    yield %last
  })")
                               .bytes;
  EXPECT_THAT(code,
              AllOf(HasSubstr("phi i64"), Not(HasSubstr("phi i32")), Not(HasSubstr("phi i1 "))));
}

TEST(GeneratedCode, LongSweepsInEitherDirectionMatchEager) {
  const std::string text = R"(graph(%start : float32[1031,257]) {
    %one = constant 1 : int32[]
    %three = constant 3 : int32[]
    %last, %n = while (%u = %start, %i = %one) : float32[1031,257], int32[] {
      %sums = sum %u {0} : float32[257]
      %spread = broadcast %sums {1031, 257} : float32[1031,257]
      %mixed = subtract %spread, %u : float32[1031,257]
      %bounded = sin %mixed : float32[1031,257]
      %corner = slice %bounded {0, 1, 1029, 0, 1, 255} : float32[1029,255]
      %moved = update %bounded, %corner {1, 1, 1029, 1, 1, 255} : float32[1031,257]
      %next = negate %moved : float32[1031,257]
      %again = less %i, %three : bool[]
      %j = add %i, %one : int32[]
      yield %again, %next, %j
    }
    yield %last
  })";
  const jit::test::Arrays arguments = {jit::test::random_array({float32, {1031, 257}}, 1)};
  EXPECT_TRUE(identical(jit::test::execute(jit::Executable(ir::parse(text)), arguments, 1),
                        jit::test::interpret(ir::parse(text), arguments)));
}

TEST(GeneratedCode, TinyLoopStateStaysInRegisters) {
  const jit::Compiled code = compiled(R"(graph(%start : float64[3], %limit : float64[]) {
    %last = while (%x = %start) : float64[3] {
      %first = slice %x {0, 1, 1} : float64[1]
      %squares = multiply %x, %x : float64[3]
      %next = update %squares, %first {2, 1, 1} : float64[3]
      %size = sum %next {0} : float64[]
      %again = less %size, %limit : bool[]
      yield %again, %next
    }
    yield %last
  })");
  EXPECT_THAT(code.bytes, AllOf(HasSubstr("phi double"), Not(HasSubstr("alloca"))));
  EXPECT_EQ(code.interface.workspace_bytes, 0);
}

}  // namespace
}  // namespace dy2st::codegen::test
