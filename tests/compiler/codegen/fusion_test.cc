#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "compiler/codegen/placement.h"
#include "compiler/codegen/schedule.h"
#include "compiler/ir/text.h"
#include "compiler/passes/pipeline.h"
#include "runtime/op.h"
#include "tests/compiler/codegen/examples.h"

namespace dy2st::codegen::test {
namespace {

/// Each band in brackets, with the outputs of its nests between bars. Tiny ops are left out.
std::string describe(const Schedule& schedule) {
  std::string text;
  for (const Step& step : schedule.steps) {
    for (const Schedule& nested : step.regions) text += "{" + describe(nested) + "}";
    std::string separator = "[";
    for (const Nest& nest : step.band) {
      for (const Output& output : nest.outputs) {
        text += separator + std::string(runtime::info(output.operation->op).name);
        separator = " ";
      }
      separator = " | ";
    }
    if (!step.band.empty()) text += "]";
  }
  return text;
}

std::string passes_of(std::string_view text) {
  ir::Graph graph = ir::parse(text);
  passes::optimize(graph);
  return describe(schedule(graph.body, Placements(graph)));
}

TEST(Fusion, ExitTestRidesInTheUpdate) {
  EXPECT_EQ(passes_of(kEscapeLoop), "[max]{{[multiply select max]}{}}");
}

TEST(Fusion, StencilItsMaximumAndItsUpdateAreOnePass) {
  EXPECT_EQ(passes_of(kStencilLoop), "{[multiply max update]}");
}

TEST(Fusion, ProductAndSoftmaxShareTilesOfRows) {
  EXPECT_EQ(passes_of(kProductAndSoftmax), "[matmul | max | exp sum | divide]");
}

TEST(Fusion, ViewsAndConcatsAreNotCopied) { EXPECT_EQ(passes_of(kViews), "[concat concat]"); }

TEST(Fusion, UpdatesJoinTheirDotProduct) {
  EXPECT_EQ(passes_of(R"(graph(%x : float32[99], %r : float32[99], %p : float32[99]) {
    %x2 = add %x, %p : float32[99]
    %r2 = subtract %r, %p : float32[99]
    %row = reshape %r2 {1, 99} : float32[1,99]
    %column = reshape %r2 {99, 1} : float32[99,1]
    %dot = matmul %row, %column : float32[1,1]
    yield %x2, %r2, %dot
  })"),
            "[add subtract matmul]");
}

TEST(Fusion, ReachesAcrossABranchOnScalars) {
  EXPECT_EQ(passes_of(R"(graph(%x : float32[99], %a : float32[], %c : bool[]) {
    %e = exp %x : float32[99]
    %b = cond %c : float32[] {
      %root = sqrt %a : float32[]
      yield %root
    } else {
      yield %a
    }
    %scaled = multiply %e, %b : float32[99]
    yield %e, %scaled
  })"),
            "{}{}[exp multiply]");
}

TEST(Fusion, ShiftedReadWaitsForItsProducer) {
  EXPECT_EQ(passes_of(R"(graph(%x : float32[99]) {
    %e = exp %x : float32[99]
    %reversed = slice %e {98, -1, 99} : float32[99]
    %sum = add %e, %reversed : float32[99]
    yield %sum
  })"),
            "[exp][add]");
}

TEST(Fusion, RunTimeIndexWaitsForItsCheck) {
  EXPECT_EQ(passes_of(R"(graph(%x : int64[20], %table : float32[50], %limit : int64[]) {
    %top = max %x {0} : int64[]
    %ok = less %top, %limit : bool[]
    check %ok {0} "out of range"
    %found = take %table, %x {0} : float32[20]
    yield %found
  })"),
            "[max][take]");
}

TEST(Fusion, InvariantMatrixIsTransposedOnce) {
  EXPECT_EQ(passes_of(R"(graph(%w : float32[40,40], %start : float32[40,1], %again : bool[]) {
    %last = while (%x = %start) : float32[40,1] {
      %turned = permute %w {1, 0} : float32[40,40]
      %next = matmul %turned, %x : float32[40,1]
      yield %again, %next
    }
    yield %last
  })"),
            "[permute]{[matmul]}");
}

TEST(Fusion, CostlyOpOnNarrowRowsGetsAFlatLoop) {
  EXPECT_EQ(passes_of(R"(graph(%x : float32[500,3], %row : float32[3]) {
    %rows = broadcast %row {500, 3} : float32[500,3]
    %sum = add %x, %rows : float32[500,3]
    %result = exp %sum : float32[500,3]
    yield %result
  })"),
            "[add | exp]");
}

TEST(Fusion, TinyTensorsNeedNoLoops) {
  EXPECT_EQ(passes_of(R"(graph(%m : float32[3,3], %v : float32[3,1]) {
    %product = matmul %m, %v : float32[3,1]
    %both = concat %product, %v {1} : float32[3,2]
    %sums = sum %both {1} : float32[3]
    yield %sums
  })"),
            "");
}

}  // namespace
}  // namespace dy2st::codegen::test
