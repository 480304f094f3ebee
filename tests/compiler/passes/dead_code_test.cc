#include <gtest/gtest.h>

#include "compiler/passes/passes.h"
#include "tests/compiler/passes/pass_test_util.h"

namespace dy2st::passes {
namespace {

using test::expect_no_change;
using test::expect_rewrite;

TEST(DeadCode, UnusedChainsAndLoopsGo) {
  expect_rewrite(remove_dead_code,
                 R"(%a = exp %f : float32[]
                    %r = while (%x = %a) : float32[] { yield %c, %x }
                    yield %v)",
                 "yield %v");
}

TEST(DeadCode, UnusedCondResultsGo) {
  expect_rewrite(remove_dead_code,
                 R"(%dead, %live = cond %c : float32[], bool[] {
                      %e = exp %f : float32[]
                      yield %e, %d
                    } else {
                      yield %f, %c
                    }
                    yield %live)",
                 "%live = cond %c : bool[] { yield %d } else { yield %c } yield %live");
}

TEST(DeadCode, StateThatFeedsOnlyItselfGoes) {
  expect_rewrite(remove_dead_code,
                 R"(%dead, %live = while (%a = %i, %b = %f) : int64[], float32[] {
                      %twice = add %a, %a : int64[]
                      %e = exp %b : float32[]
                      yield %c, %twice, %e
                    }
                    yield %live)",
                 R"(%live = while (%b = %f) : float32[] { %e = exp %b : float32[] yield %c, %e }
                    yield %live)");
}

TEST(DeadCode, StateThatReachesTheConditionStays) {
  expect_no_change(remove_dead_code,
                   R"(%x, %y, %z = while (%a = %c, %b = %d, %s = %f) : bool[], bool[], float32[] {
                        %e = exp %s : float32[]
                        yield %a, %b, %c, %e
                      }
                      yield %z)");
}

TEST(DeadCode, CheckKeepsTheControlFlowAroundIt) {
  expect_no_change(remove_dead_code,
                   R"(%again = not %c : bool[]
                      %r = while (%a = %i) : int64[] {
                        %taken = not %d : bool[]
                        cond %taken { check %c, %a {0} "$0" yield } else { yield }
                        %next = add %a, %a : int64[]
                        yield %again, %next
                      }
                      yield)");
}

}  // namespace
}  // namespace dy2st::passes
