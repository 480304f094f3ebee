#include <gtest/gtest.h>

#include <string>

#include "compiler/passes/passes.h"
#include "tests/compiler/passes/pass_test_util.h"

namespace dy2st::passes {
namespace {

bool simplify_and_sweep(ir::Graph& graph) {
  const bool changed = simplify(graph);
  remove_dead_code(graph);
  return changed;
}

void expect_becomes(const std::string& before, const std::string& after) {
  test::expect_rewrite(simplify_and_sweep, before, after);
}

void expect_stays(const std::string& body) { test::expect_no_change(simplify_and_sweep, body); }

TEST(ConstantRules, FoldInTheDtypeOfTheOp) {
  expect_becomes(R"(%a = constant 16777216 : float32[]
                    %b = constant 1 : float32[]
                    %s = add %a, %b : float32[]
                    %r = cast %s {int32} : int32[]
                    yield %r)",
                 "%r = constant 16777216 : int32[] yield %r");
  expect_becomes("%a = constant 2147483647 : int32[] %r = add %a, %a : int32[] yield %r",
                 "%r = constant -2 : int32[] yield %r");
}

TEST(ConstantRules, FoldOnlyConstantExtents) {
  expect_becomes("%r = extent %m {1} : int64[] yield %r", "%r = constant 3 : int64[] yield %r");
  expect_stays("%r = extent %any {0} : int64[] yield %r");
}

TEST(ConstantRules, ConstantStartsBecomeAttributes) {
  expect_becomes(R"(%k = constant 2 : int64[]
                    %s = slice %m, %i, %k {?, 1, 1, ?, 1, 1} : float32[1,1]
                    %u = update %v, %f, %k {?, 1, 1} : float32[6]
                    yield %s, %u)",
                 R"(%s = slice %m, %i {?, 1, 1, 2, 1, 1} : float32[1,1]
                    %u = update %v, %f {2, 1, 1} : float32[6]
                    yield %s, %u)");
}

TEST(ConstantRules, LengthsAndStartsOutOfRangeStayOperands) {
  expect_stays("%k = constant 2 : int64[] %s = slice %v, %k {0, 1, ?} : float32[?] yield %s");
  expect_stays("%k = constant 6 : int64[] %s = slice %v, %k {?, 1, 1} : float32[1] yield %s");
}

TEST(ConstantRules, SelectNeedsAnOperandOfItsOwnType) {
  const std::string select = " : bool[] %r = select %k, %v, %f : float32[6] yield %r";
  expect_becomes("%k = constant true" + select, "yield %v");
  expect_stays("%k = constant false" + select);
  expect_becomes("%r = select %c, %v, %v : float32[6] yield %r", "yield %v");
}

TEST(ViewRules, IdentitiesGo) {
  expect_becomes(R"(%a = reshape %m {2, 3} : float32[2,3]
                    %b = broadcast %a {2, 3} : float32[2,3]
                    %p = permute %b {0, 1} : float32[2,3]
                    %s = slice %p {0, 1, 2, 0, 1, 3} : float32[2,3]
                    %j = concat %s {0} : float32[2,3]
                    %t = cast %j {float32} : float32[2,3]
                    yield %t)",
                 "yield %m");
  expect_becomes("%w = negate %v : float32[6] %u = update %w, %v {0, 1, 6} : float32[6] yield %u",
                 "yield %v");
}

TEST(ViewRules, SameTypeIsNotYetIdentity) {
  expect_stays("%r = slice %v {5, -1, 6} : float32[6] yield %r");
  expect_stays("%r = slice %any, %i {0, 1, ?} : float32[?] yield %r");
  expect_stays(R"(%s = slice %m {0, 1, 2, 0, 1, 2} : float32[2,2]
                  %r = permute %s {1, 0} : float32[2,2]
                  yield %r)");
}

TEST(ViewRules, ViewsOfOneKindMerge) {
  expect_becomes("%a = reshape %m {6} : float32[6] %r = reshape %a {3, 2} : float32[3,2] yield %r",
                 "%r = reshape %m {3, 2} : float32[3,2] yield %r");
  expect_becomes(R"(%x = broadcast %m {4, 2, 3} : float32[4,2,3]
                    %a = permute %x {1, 2, 0} : float32[2,3,4]
                    %r = permute %a {1, 0, 2} : float32[3,2,4]
                    yield %r)",
                 R"(%x = broadcast %m {4, 2, 3} : float32[4,2,3]
                    %r = permute %x {2, 1, 0} : float32[3,2,4]
                    yield %r)");
}

TEST(ViewRules, ElementwiseOpsReadRankZeroDirectly) {
  const std::string repeated = "%b = broadcast %f {6} : float32[6] ";
  expect_becomes(repeated + "%r = add %b, %v : float32[6] yield %r",
                 "%r = add %f, %v : float32[6] yield %r");
  expect_becomes(repeated + "%r = exp %b : float32[6] yield %r",
                 "%e = exp %f : float32[] %r = broadcast %e {6} : float32[6] yield %r");
  expect_becomes(
      repeated + "%s = slice %b {2, 1, 1} : float32[1] %r = reshape %s : float32[] yield %r",
      "yield %f");
  expect_stays(repeated + "%r = sum %b {0} : float32[] yield %r");
  expect_stays("%b = broadcast %f, %i {?} : float32[?] %r = exp %b : float32[?] yield %r");
}

TEST(IntegerRules, TrivialOperandsGo) {
  expect_becomes(R"(%zero = constant 0 : int32[]
                    %one = constant 1 : int32[]
                    %true = constant true : bool[]
                    %a = add %zero, %n : int32[6]
                    %b = multiply %a, %one : int32[6]
                    %x = and %c, %true : bool[]
                    %y = or %true, %c : bool[]
                    yield %b, %x, %y)",
                 "%true = constant true : bool[] yield %n, %c, %true");
  expect_stays("%k = constant 0 : int32[] %r = subtract %k, %n : int32[6] yield %r");
  expect_stays("%k = constant 1 : int32[] %r = and %n, %k : int32[6] yield %r");
}

TEST(IntegerRules, FloatsHaveNoIdentities) {
  expect_stays(R"(%zero = constant 0 : float32[]
                  %a = add %f, %zero : float32[]
                  %b = multiply %f, %zero : float32[]
                  %s = subtract %f, %f : float32[]
                  %e = equal %f, %f : bool[]
                  %one = slice %v {0, 1, 1} : float32[1]
                  %t = sum %one {0} : float32[]
                  yield %a, %b, %s, %e, %t)");
}

TEST(IntegerRules, RepeatedOperandsAndSingleTermsGo) {
  expect_becomes("%a = and %c, %c : bool[] %r = less %i, %i : bool[] yield %a, %r",
                 "%r = constant false : bool[] yield %c, %r");
  expect_becomes("%a = reshape %n {6, 1} : int32[6,1] %r = max %a {1} : int32[6] yield %r",
                 "%a = reshape %n {6, 1} : int32[6,1] %r = reshape %a {6} : int32[6] yield %r");
}

TEST(IntegerRules, PowersOfTwoDivideByShifting) {
  expect_becomes(R"(%k = constant 8 : int64[]
                    %q = floor_divide %i, %k : int64[]
                    %r = floor_mod %i, %k : int64[]
                    yield %q, %r)",
                 R"(%three = constant 3 : int64[]
                    %q = shift_right %i, %three : int64[]
                    %seven = constant 7 : int64[]
                    %r = and %i, %seven : int64[]
                    yield %q, %r)");
  expect_stays("%k = constant 6 : int64[] %r = floor_mod %i, %k : int64[] yield %r");
  expect_stays("%k = constant 8 : int64[] %r = trunc_divide %i, %k : int64[] yield %r");
}

TEST(IntegerRules, OnlyLosslessCastsCancel) {
  expect_becomes("%w = cast %n {int64} : int64[6] %r = cast %w {int32} : int32[6] yield %r",
                 "yield %n");
  expect_becomes("%a = not %c : bool[] %r = not %a : bool[] yield %r", "yield %c");
  expect_stays("%w = cast %i {int32} : int32[] %r = cast %w {int64} : int64[] yield %r");
  expect_stays("%w = cast %n {float32} : float32[6] %r = cast %w {int32} : int32[6] yield %r");
}

TEST(ControlRules, OnlyChecksThatHoldGo) {
  expect_becomes(R"(%k = constant true : bool[] check %k {0} "" yield)", "yield");
  expect_stays(R"(%k = constant false : bool[] check %k {0} "" yield)");
}

TEST(ControlRules, ConstantCondBecomesItsBranch) {
  expect_becomes(R"(%k = constant false : bool[]
                    %r = cond %k : float32[] {
                      check %c {0} "untaken"
                      yield %f
                    } else {
                      check %d {1} "taken"
                      %e = exp %f : float32[]
                      yield %e
                    }
                    yield %r)",
                 R"(check %d {1} "taken" %e = exp %f : float32[] yield %e)");
  expect_stays(R"(%k = constant true : bool[]
                  %r = cond %k : float32[?] { yield %v } else { yield %any }
                  yield %r)");
}

TEST(ControlRules, CondResultsThatNeedNoBranchAreForwarded) {
  expect_becomes(R"(%yes = constant true : bool[]
                    %no = constant false : bool[]
                    %same, %once, %flag, %inverse = cond %c : float32[], int32[6], bool[], bool[] {
                      %u = undefined : int32[6]
                      yield %f, %u, %yes, %no
                    } else {
                      yield %f, %n, %no, %yes
                    }
                    yield %same, %once, %flag, %inverse)",
                 "%inverse = not %c : bool[] yield %f, %n, %c, %inverse");
}

TEST(ControlRules, ValueOfOneBranchIsNotForwarded) {
  expect_stays(R"(%r = cond %c : float32[] {
                    %e = exp %f : float32[]
                    yield %e
                  } else {
                    %u = undefined : float32[]
                    yield %u
                  }
                  yield %r)");
}

TEST(ControlRules, InvariantStateLeavesTheLoop) {
  expect_becomes(
      R"(%x, %y, %z = while (%a = %v, %b = %f, %e = %f) : float32[6], float32[], float32[] {
                      %p = multiply %a, %b : float32[6]
                      %s = add %p, %e : float32[6]
                      yield %c, %s, %b, %f
                    }
                    yield %x, %y, %z)",
      R"(%x = while (%a = %v) : float32[6] {
                      %p = multiply %a, %f : float32[6]
                      %s = add %p, %f : float32[6]
                      yield %c, %s
                    }
                    yield %x, %f, %f)");
}

TEST(ControlRules, SwappedStateStays) {
  expect_stays("%x, %y = while (%a = %c, %b = %d) : bool[], bool[] { yield %a, %b, %a } yield %x");
}

TEST(ControlRules, SingleTripBecomesItsBody) {
  expect_becomes(R"(%no = constant false : bool[]
                    %r = while (%a = %f) : float32[] {
                      %e = exp %a : float32[]
                      %again = and %c, %no : bool[]
                      yield %again, %e
                    }
                    yield %r)",
                 "%e = exp %f : float32[] yield %e");
}

}  // namespace
}  // namespace dy2st::passes
