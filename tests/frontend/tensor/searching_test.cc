// Expected values are NumPy's.
#include <cstdint>
#include <deque>

#include "tests/frontend/tensor/tensor_test_util.h"

namespace dy2st::tensor_test {
namespace {

TEST(Nonzero, GivesTheIndicesAlongEachAxis) {
  EXPECT_TENSOR(nonzero(tensor<float>({{0, 2, 0}, {-1, 0, 3}})), int64, {2, 3}, {0, 1, 1, 1, 0, 2});
  EXPECT_TENSOR(nonzero(tensor({0.0, kNan, -0.0})), int64, {1, 1}, {1});
  EXPECT_TENSOR(nonzero(zeros({2, 0})), int64, {2, 0}, {});
  EXPECT_ERROR(nonzero(scalar(1)), "nonzero(int32[]): the operand has rank 0");
}

TEST(Unique, SortsAndKeepsOneNan) {
  EXPECT_TENSOR(unique(tensor<int>({{3, 1}, {3, -2}})), int32, {3}, {-2, 1, 3});
  EXPECT_TENSOR(unique(tensor({kNan, 1.0, kNan, -kInf, 1.0})), float64, {3}, {-kInf, 1, kNan});
  EXPECT_TENSOR(unique(tensor({true, false, true})), bool_, {2}, {0, 1});
  EXPECT_TENSOR(unique(zeros({0, 2})), float32, {0}, {});
}

TEST(Arange, TakesAStartAndAStep) {
  EXPECT_TENSOR(arange(2, 9, 3), int64, {3}, {2, 5, 8});
  EXPECT_TENSOR(arange(scalar(3), -1, -2), int64, {2}, {3, 1});
  EXPECT_TENSOR(arange(3, 3), int64, {0}, {});
  EXPECT_TENSOR(arange(tensor({2})), int64, {2}, {0, 1});
  EXPECT_TENSOR(arange(INT64_MIN, INT64_MAX, INT64_MAX), int64, {3}, {-0x1p63, -1, 0x1p63});
  EXPECT_TENSOR(arange(1, 2, 0.25F), float32, {4}, {1, 1.25, 1.5, 1.75});
  EXPECT_TENSOR(arange(1.0, 0), float64, {0}, {});
}

TEST(Arange, RefusesWhatHasNoLength) {
  EXPECT_ERROR(arange(0, 1, 0),
               "arange(int32 number, int32 number, int32 number): the step cannot be 0");
  EXPECT_ERROR(
      arange(0.0, kNan, 1.0),
      "arange(float64 number, float64 number, float64 number): the number of values is NaN");
  EXPECT_THROW(arange(0, kInf), Error);
  EXPECT_THROW(arange(INT64_MIN, INT64_MAX), Error);
  EXPECT_THROW(arange(tensor({1, 2})), Error);
}

TEST(Slices, TakeTensorsAsBounds) {
  EXPECT_TENSOR(arange(5)[Slice(scalar(1), tensor({-2}))], int64, {2}, {1, 2});
  EXPECT_ERROR(Slice(scalar(1.0)), "Slice(float64[]): a bound must be an integer");
}

TEST(Joining, TakesADeque) {
  const std::deque<Tensor> rows = {arange(2), arange(2) + 2};
  EXPECT_TENSOR(stack(rows, 1), int64, {2, 2}, {0, 2, 1, 3});
  EXPECT_TENSOR(concat(rows), int64, {4}, {0, 1, 2, 3});
}

}  // namespace
}  // namespace dy2st::tensor_test
