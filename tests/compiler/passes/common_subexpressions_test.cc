#include <gtest/gtest.h>

#include "compiler/passes/passes.h"
#include "tests/compiler/passes/pass_test_util.h"

namespace dy2st::passes {
namespace {

using test::expect_no_change;
using test::expect_rewrite;

TEST(CommonSubexpressions, RegionsReuseWhatRanBeforeThem) {
  expect_rewrite(merge_common_subexpressions,
                 R"(%a = exp %f : float32[]
                    %r = while (%x = %f) : float32[] {
                      %b = exp %f : float32[]
                      %s = add %x, %a : float32[]
                      %t = add %x, %b : float32[]
                      yield %c, %t
                    }
                    yield %r)",
                 R"(%a = exp %f : float32[]
                    %r = while (%x = %f) : float32[] {
                      %s = add %x, %a : float32[]
                      yield %c, %s
                    }
                    yield %r)");
}

TEST(CommonSubexpressions, NothingIsReusedAfterItsRegion) {
  expect_no_change(merge_common_subexpressions,
                   R"(%r = cond %c : float32[] {
                        check %d {0} ""
                        %a = exp %f : float32[]
                        yield %a
                      } else {
                        %b = exp %f : float32[]
                        yield %b
                      }
                      check %d {0} ""
                      %e = exp %f : float32[]
                      yield %r, %e)");
}

TEST(CommonSubexpressions, AttributesDtypesAndSignsOfZeroCount) {
  expect_no_change(merge_common_subexpressions,
                   R"(%a = constant 0 : float32[]
                      %b = constant -0 : float32[]
                      %e = constant 0 : float64[]
                      %s = slice %v {0, 1, 2} : float32[2]
                      %t = slice %v {1, 1, 2} : float32[2]
                      yield)");
}

TEST(CommonSubexpressions, BranchesShareConstants) {
  expect_rewrite(merge_common_subexpressions,
                 R"(%r = cond %c : int32[] { %a = constant 7 : int32[] yield %a }
                    else { %b = constant 7 : int32[] yield %b }
                    yield %r)",
                 R"(%a = constant 7 : int32[]
                    %r = cond %c : int32[] { yield %a } else { yield %a }
                    yield %r)");
}

TEST(CommonSubexpressions, FirstCheckOfAConditionStays) {
  expect_rewrite(merge_common_subexpressions,
                 R"(check %c {0} "first" check %d {1} "other" check %c, %i {2} "second" yield)",
                 R"(check %c {0} "first" check %d {1} "other" yield)");
}

}  // namespace
}  // namespace dy2st::passes
