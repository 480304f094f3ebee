// The passes that exist to help the code generator fuse.
#include <gtest/gtest.h>

#include <string>

#include "compiler/passes/passes.h"
#include "tests/compiler/passes/pass_test_util.h"

namespace dy2st::passes::test {
namespace {

bool carry_and_clean(ir::Graph& graph) {
  return carry_loop_tests(graph) && remove_dead_code(graph);
}

std::string loop_with(const std::string& test_op, const std::string& update) {
  return R"(
    %start = broadcast %f {64} : float32[64]
    %last = while (%x = %start) : float32[64] {
      %size = )" +
         test_op + R"( %x : float32[64]
      %top = max %size {0} : float32[]
      %large = less %f, %top : bool[]
      %next = cond %large : float32[64] { )" +
         update + R"( } else { yield %x }
      yield %large, %next
    }
    yield %last)";
}

const std::string kUpdate = "%new = subtract %x, %size : float32[64] yield %new";

TEST(CarryLoopTests, MovesTheTestBesideTheUpdate) {
  expect_rewrite(carry_and_clean, loop_with("abs", kUpdate), R"(
    %start = broadcast %f {64} : float32[64]
    %first_size = abs %start : float32[64]
    %first_top = max %first_size {0} : float32[]
    %last, %last_top = while (%x = %start, %top = %first_top) : float32[64], float32[] {
      %large = less %f, %top : bool[]
      %next, %next_top = cond %large : float32[64], float32[] {
        %size = abs %x : float32[64]
        %new = subtract %x, %size : float32[64]
        %new_size = abs %new : float32[64]
        %new_top = max %new_size {0} : float32[]
        yield %new, %new_top
      } else {
        yield %x, %top
      }
      yield %large, %next, %next_top
    }
    yield %last)");
}

TEST(CarryLoopTests, LeavesACostlyTest) {
  expect_no_change(carry_loop_tests, loop_with("exp", kUpdate));
}

TEST(CarryLoopTests, LeavesALoopThatIsAlreadyOnePass) {
  expect_no_change(carry_loop_tests, loop_with("abs", "yield %size"));
}

bool simplify_fully(ir::Graph& graph) {
  bool changed = false;
  while (simplify(graph)) changed = true;
  return changed && remove_dead_code(graph);
}

TEST(ConcatRules, SliceReadsThePieceThatHoldsIt) {
  const std::string both = "%w = abs %v : float32[6] %both = concat %v, %w {0} : float32[12] ";
  expect_rewrite(simplify_fully, both + "%s = slice %both {10, -2, 3} : float32[3] yield %s",
                 "%w = abs %v : float32[6] %s = slice %w {4, -2, 3} : float32[3] yield %s");
  expect_no_change(simplify, both + "%s = slice %both {4, 1, 3} : float32[3] yield %s");
}

TEST(ConcatRules, ElementwiseOpWorksOnEachLongPiece) {
  const std::string pieces = "%a = iota {16} : int64[16] %b = iota {20} : int64[20] ";
  expect_rewrite(simplify_fully, pieces + R"(
    %both = concat %a, %b {0} : int64[36]
    %sum = add %both, %i : int64[36]
    yield %sum)",
                 pieces + R"(
    %first = add %a, %i : int64[16]
    %second = add %b, %i : int64[20]
    %sum = concat %first, %second {0} : int64[36]
    yield %sum)");
  expect_no_change(simplify, pieces + R"(
    %both = concat %a, %b {0} : int64[36]
    %unknown = cast %any {int64} : int64[?]
    %sum = add %both, %unknown : int64[36]
    yield %sum)");
  expect_no_change(simplify, R"(
    %both = concat %v, %v {0} : float32[12]
    %sum = add %both, %f : float32[12]
    yield %sum)");
}

TEST(ExitCodes, TestOfAChosenConstantIsTheCondition) {
  const std::string code = R"(
    %zero = constant 0 : int32[]
    %one = constant 1 : int32[]
    %code = cond %c : int32[] { yield %one } else { yield %zero }
  )";
  expect_rewrite(simplify_fully, code + "%t = equal %code, %one : bool[] yield %t", "yield %c");
  expect_rewrite(simplify_fully, code + "%t = equal %code, %zero : bool[] yield %t",
                 "%t = not %c : bool[] yield %t");
}

bool split_and_clean(ir::Graph& graph) {
  return split_sliced_values(graph) && remove_dead_code(graph);
}

const std::string kWhole = R"(
    %x = broadcast %f {2, 32} : float32[2,32]
    %scaled = multiply %x, %f : float32[2,32]
    %whole = add %x, %scaled : float32[2,32]
    %top = slice %whole {0, 1, 1, 0, 1, 32} : float32[1,32])";

TEST(SplitSlicedValues, ComputesEachSliceOnItsOwn) {
  expect_rewrite(split_and_clean, kWhole + R"(
    %bottom = slice %whole {1, 1, 1, 0, 1, 32} : float32[1,32]
    yield %top, %bottom)",
                 R"(
    %x = broadcast %f {2, 32} : float32[2,32]
    %a = slice %x {0, 1, 1, 0, 1, 32} : float32[1,32]
    %b = slice %x {0, 1, 1, 0, 1, 32} : float32[1,32]
    %b_scaled = multiply %b, %f : float32[1,32]
    %top = add %a, %b_scaled : float32[1,32]
    %p = slice %x {1, 1, 1, 0, 1, 32} : float32[1,32]
    %q = slice %x {1, 1, 1, 0, 1, 32} : float32[1,32]
    %q_scaled = multiply %q, %f : float32[1,32]
    %bottom = add %p, %q_scaled : float32[1,32]
    yield %top, %bottom)");
}

TEST(SplitSlicedValues, NeverAddsWork) {
  const std::string bottom = " %bottom = slice %whole {1, 1, 1, 0, 1, 32} : float32[1,32] ";
  expect_no_change(split_sliced_values, kWhole + " yield %top");
  expect_no_change(split_sliced_values, kWhole + bottom + "yield %top, %bottom, %whole");
  expect_no_change(split_sliced_values, kWhole + R"(
    %overlap = slice %whole {0, 1, 2, 1, 1, 31} : float32[2,31]
    yield %top, %overlap)");
  expect_no_change(split_sliced_values, kWhole + "%last = while (%r = %top) : float32[1,32] {" +
                                            bottom + "yield %c, %bottom } yield %last");
}

}  // namespace
}  // namespace dy2st::passes::test
