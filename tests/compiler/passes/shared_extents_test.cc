#include <gtest/gtest.h>

#include "compiler/passes/passes.h"
#include "tests/compiler/passes/pass_test_util.h"

namespace dy2st::passes {
namespace {

using test::expect_no_change;
using test::expect_rewrite;

TEST(SharedExtents, AnExtentIsAskedOfItsOrigin) {
  expect_rewrite(share_extents,
                 "%e = exp %any : float32[?]  %size = extent %e {0} : int64[]  yield %size",
                 "%e = exp %any : float32[?]  %size = extent %any {0} : int64[]  yield %size");
}

TEST(SharedExtents, AnExtentThatANumberGaveIsThatNumber) {
  expect_rewrite(share_extents,
                 "%a = iota %i {?} : int64[?]  %size = extent %a {0} : int64[]  yield %size",
                 "%a = iota %i {?} : int64[?]  yield %i");
  expect_rewrite(share_extents,
                 "%a = iota {$2} : int64[$2]  %size = extent %a {0} : int64[]  yield %size",
                 "%a = iota {$2} : int64[$2]  yield %i");
}

TEST(SharedExtents, AViewWithItsOperandsOwnExtentsGoes) {
  expect_rewrite(share_extents,
                 R"(%e = exp %any : float32[?]
                    %size = extent %any {0} : int64[]
                    %same = broadcast %e, %size {?} : float32[?]
                    yield %same)",
                 "%e = exp %any : float32[?]  %size = extent %any {0} : int64[]  yield %e");
}

TEST(SharedExtents, ABroadcastThatMayStretchStays) {
  expect_no_change(share_extents, "%b = broadcast %any, %i {?} : float32[?]  yield %b");
}

TEST(SharedExtents, ConcatsBranchesAndLoopsHaveExtentsOfTheirOwn) {
  expect_no_change(share_extents, R"(
    %either = cond %c : float32[?] { yield %any } else { yield %v }
    %before = extent %either {0} : int64[]
    %grown = while (%x = %any) : float32[?] {
      %size = extent %x {0} : int64[]
      %longer = concat %x, %v {0} : float32[?]
      %next = extent %longer {0} : int64[]
      yield %c, %longer
    }
    %after = extent %grown {0} : int64[]
    yield %before, %after)");
}

}  // namespace
}  // namespace dy2st::passes
