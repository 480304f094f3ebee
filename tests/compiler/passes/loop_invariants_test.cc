#include <gtest/gtest.h>

#include <string>

#include "compiler/passes/passes.h"
#include "tests/compiler/passes/pass_test_util.h"

namespace dy2st::passes {
namespace {

using test::expect_no_change;
using test::expect_rewrite;

TEST(LoopInvariants, WorkLeavesAWholeNestWithTheViewsItReads) {
  expect_rewrite(hoist_loop_invariants,
                 R"(%r = while (%a = %v) : float32[6] {
                      %s = while (%b = %a) : float32[6] {
                        %flat = reshape %m {6} : float32[6]
                        %e = exp %flat : float32[6]
                        %p = multiply %e, %a : float32[6]
                        %t = add %b, %p : float32[6]
                        yield %c, %t
                      }
                      yield %d, %s
                    }
                    yield %r)",
                 R"(%flat = reshape %m {6} : float32[6]
                    %e = exp %flat : float32[6]
                    %r = while (%a = %v) : float32[6] {
                      %p = multiply %e, %a : float32[6]
                      %s = while (%b = %a) : float32[6] {
                        %t = add %b, %p : float32[6]
                        yield %c, %t
                      }
                      yield %d, %s
                    }
                    yield %r)");
}

TEST(LoopInvariants, ViewsAndBranchesStay) {
  expect_no_change(hoist_loop_invariants,
                   R"(%r = while (%a = %v) : float32[6] {
                        %flat = reshape %m {6} : float32[6]
                        %e = cond %d : float32[] { %x = exp %f : float32[] yield %x } else { yield %f }
                        %p = multiply %flat, %e : float32[6]
                        yield %c, %p
                      }
                      yield %r)");
}

TEST(LoopInvariants, LeadingCheckLeavesWithWhatItGuards) {
  expect_rewrite(hoist_loop_invariants,
                 R"(while () { check %d {0} "" %x = take %v, %i {0} : float32[] yield %c } yield)",
                 R"(check %d {0} "" %x = take %v, %i {0} : float32[] while () { yield %c } yield)");
}

TEST(LoopInvariants, OnlySafeWorkPassesACheckThatStays) {
  const std::string loop = R"(%r = while (%a = %c) : bool[] {
                                cond %a { check %d {0} "" yield } else { yield }
                                check %c {1} ""
                                %x = take %v, %i {0} : float32[]
                                %j = broadcast %i {1} : int64[1]
                                %t = take_along %v, %j {0} : float32[1]
                                %s = slice %v, %i {?, 1, 1} : float32[1]
                                %y = exp %s : float32[1]
                                %z = add %any, %v : float32[6] )";
  const std::string safe = " %e = exp %v : float32[6] ";
  expect_rewrite(hoist_loop_invariants, loop + safe + "yield %a, %d } yield",
                 safe + loop + "yield %a, %d } yield");
}

}  // namespace
}  // namespace dy2st::passes
