// A call of the host runs as often as the graph says, and in its place.
#include <gtest/gtest.h>

#include "compiler/passes/passes.h"
#include "tests/compiler/passes/pass_test_util.h"

namespace dy2st::passes {
namespace {

using test::expect_no_change;
using test::expect_rewrite;

TEST(Calls, OneWhoseResultIsUnusedStaysWithItsOperands) {
  expect_no_change(remove_dead_code, R"(
    %e = exp %f : float32[]
    cond %c { %r = call %e {0} "log" : float32[]  yield } else { yield }
    yield %v)");
}

TEST(Calls, EqualOnesAreNotMerged) {
  expect_no_change(merge_common_subexpressions, R"(
    %a = call %f {0} "draw" : float32[]
    %b = call %f {0} "draw" : float32[]
    yield %a, %b)");
}

TEST(Calls, OneStaysInItsLoopAndKeepsLaterChecksThere) {
  expect_rewrite(hoist_loop_invariants,
                 R"(while () { call %f {0} "log"  check %d {0} "d"
                               %e = exp %f : float32[]  call %e {1} "log"  yield %c }
                    yield)",
                 R"(%e = exp %f : float32[]
                    while () { call %f {0} "log"  check %d {0} "d"  call %e {1} "log"  yield %c }
                    yield)");
}

}  // namespace
}  // namespace dy2st::passes
