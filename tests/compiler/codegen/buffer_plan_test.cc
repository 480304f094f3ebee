#include "compiler/codegen/buffer_plan.h"

#include <gtest/gtest.h>

namespace dy2st::codegen {
namespace {

TEST(BufferPlan, ReusesAFreeSlotOfTheSameSize) {
  BufferPlan plan;
  const Slot first = plan.acquire(640);
  EXPECT_NE(plan.acquire(640), first);
  plan.release(first);
  EXPECT_EQ(plan.acquire(640), first);
}

TEST(BufferPlan, OverlapsBuffersThatAreNeverLiveTogether) {
  BufferPlan plan;
  plan.release(plan.acquire(640));
  plan.acquire(1280);
  EXPECT_EQ(plan.lay_out({}).bytes, 1280);
}

TEST(BufferPlan, KeepsASwappedBufferForAsLongAsItsPartner) {
  BufferPlan plan;
  const Slot early = plan.acquire(640);
  const Slot late = plan.acquire(640);
  plan.link(early, late);
  plan.release(early);
  plan.acquire(320);
  EXPECT_EQ(plan.lay_out({}).bytes, 640 + 640 + 320);
}

TEST(BufferPlan, LeavesOutTheCallersArrays) {
  BufferPlan plan;
  const Slot result = plan.acquire(640);
  plan.acquire(64);
  EXPECT_EQ(plan.lay_out({result}).bytes, 64);
}

}  // namespace
}  // namespace dy2st::codegen
