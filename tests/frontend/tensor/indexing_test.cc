// Expected values are NumPy's.
#include <cstdint>
#include <string>

#include "tests/frontend/tensor/tensor_test_util.h"

namespace dy2st::tensor_test {
namespace {

TEST(Reading, Integers) {
  const Tensor x = counting({2, 3});
  EXPECT_TENSOR(x[-1], int64, {3}, {3, 4, 5});
  EXPECT_TENSOR(x[{1, -3}], int64, {}, {3});
  EXPECT_TENSOR(x[{Slice(), scalar(-1)}], int64, {2}, {2, 5});
}

TEST(Reading, SlicesClampAsPythonDoes) {
  const Tensor x = arange(5);
  EXPECT_TENSOR(x[Slice(3)], int64, {2}, {3, 4});
  EXPECT_TENSOR(x[Slice(-9, -1, 3)], int64, {2}, {0, 3});
  EXPECT_TENSOR(x[Slice({}, {}, -1)], int64, {5}, {4, 3, 2, 1, 0});
  EXPECT_TENSOR(x[Slice(9, 0, -2)], int64, {2}, {4, 2});
  EXPECT_TENSOR(x[Slice(3, 1)], int64, {0}, {});
  EXPECT_TENSOR(x[Slice(4, SIZE_MAX, INT64_MAX)], int64, {1}, {4});
  EXPECT_TENSOR(x[Slice(INT64_MAX, INT64_MIN, INT64_MIN)], int64, {1}, {4});
}

TEST(Reading, IndexTensorsBroadcastTogether) {
  const Tensor x = counting({3, 3});
  EXPECT_TENSOR(x[tensor({-1, 0})], int64, {2, 3}, {6, 7, 8, 0, 1, 2});
  EXPECT_TENSOR(x[{tensor({{0}, {2}}), tensor({1, -1})}], int64, {2, 2}, {1, 2, 7, 8});
  EXPECT_TENSOR(x[arange(0)], int64, {0, 3}, {});
  EXPECT_TENSOR(take(x, tensor({{-1}}), 1), int64, {3, 1, 1}, {2, 5, 8});
}

TEST(Reading, GatheredAxesComeFirstWhenASliceSeparatesThem) {
  const Tensor x = counting({2, 3, 4});
  const Tensor i = tensor({3, 0});
  EXPECT_TENSOR(x[{Slice(), 1, i}], int64, {2, 2}, {7, 4, 19, 16});
  EXPECT_TENSOR(x[{1, Slice(), i}], int64, {2, 3}, {15, 19, 23, 12, 16, 20});
}

TEST(Reading, Masks) {
  const Tensor x = counting({2, 3});
  EXPECT_TENSOR(x[x % 2 == 1], int64, {3}, {1, 3, 5});
  EXPECT_TENSOR(x[{Slice(), tensor({true, false, true})}], int64, {2, 2}, {0, 2, 3, 5});
  EXPECT_TENSOR(x[{tensor({true, true}), tensor({2, 0})}], int64, {2}, {2, 3});
  EXPECT_TENSOR(x[scalar(false)], int64, {0, 2, 3}, {});
}

TEST(Reading, RefusesBadIndices) {
  const Tensor x = zeros({2, 3});
  const std::string prefix = "operator[](float32[2,3]): ";
  EXPECT_ERROR(x[2], prefix + "index 2 is out of range for axis 0 with extent 2");
  EXPECT_ERROR((x[{0, scalar(-4)}]), prefix + "index -4 is out of range for axis 1 with extent 3");
  EXPECT_ERROR(x[tensor({0, 5, -2})], prefix + "index 5 is out of range for axis 0 with extent 2");
  EXPECT_ERROR(x[tensor({1, -3})], prefix + "index -3 is out of range for axis 0 with extent 2");
  EXPECT_ERROR(x[SIZE_MAX], prefix + "an unsigned number of 2^63 or more is too large");
  EXPECT_ERROR((x[{0, x > 0}]), prefix + "too many indices: 3 for rank 2");
  EXPECT_ERROR(x[Slice(0, 1, 0)], prefix + "the step of a slice cannot be 0");
  EXPECT_ERROR(x[ones({1})], prefix + "the index float32[1] does not hold integers");
  EXPECT_ERROR(x[x[0] > 0], prefix + "the mask bool[3] does not match the extents [2] from axis 0");
  EXPECT_ERROR((x[{arange(2), arange(3)}]), prefix + "the shapes [2] and [3] do not broadcast");
  EXPECT_ERROR(take(x, arange(4), 1),
               "take(float32[2,3], int64[4]): index 3 is out of range for axis 1 with extent 3");
}

TEST(Writing, BroadcastsAndCastsTheValue) {
  Tensor x = zeros({2, 3}, int32);
  x.at(0) = 1.9;
  x.at(Slice(), Slice({}, {}, -2)) = tensor({7.5, 8.5});
  x.at(-1, scalar(1)) = tensor({{4}});
  EXPECT_TENSOR(x, int32, {2, 3}, {8, 1, 7, 8, 4, 7});
}

TEST(Writing, ReadsTheValueBeforeItWrites) {
  Tensor x = arange(40);
  x.at(Slice({}, {}, -1)) = x;
  x.at(Slice(1)) = x[Slice(0, -1)];
  x.at(Slice({}, {}, -1)) += x;
  EXPECT_TENSOR(x[tensor({0, 1, 2, -1})], int64, {4}, {40, 41, 41, 40});
}

TEST(Writing, CompoundForms) {
  Tensor x = full({7}, 6, int32);
  x.at(0) += 3;
  x.at(1) -= 3;
  x.at(2) *= 3;
  x.at(3) %= 4;
  x.at(4) &= 3;
  x.at(5) |= 3;
  x.at(6) ^= 3;
  EXPECT_TENSOR(x, int32, {7}, {9, 3, 18, 2, 2, 7, 5});
  Tensor y = ones({1, 1, 1, 1, 1, 2});
  y.at(0, 0, 0, 0, 0, 1) /= 4;
  EXPECT_TENSOR(reshape(y, {2}), float32, {2}, {1, 0.25});
}

TEST(Writing, RepeatedIndexIsWrittenOnce) {
  Tensor x = zeros({3}, int64);
  x.at(tensor({0, 0, -1})) = tensor({1, 2, 3});
  x.at(tensor({1, 1})) += 5;
  EXPECT_TENSOR(x, int64, {3}, {2, 5, 3});
}

TEST(Writing, ThroughSeparatedIndices) {
  Tensor x = zeros({2, 3, 2}, int64);
  x.at(tensor({1, 0}), Slice(1), tensor({0, 1})) = tensor({{1, 2}, {3, 4}});
  EXPECT_TENSOR(x, int64, {2, 3, 2}, {0, 0, 0, 3, 0, 4, 0, 0, 1, 0, 2, 0});
}

TEST(Writing, ThroughMasks) {
  Tensor x = counting({2, 3});
  x.at(x > 3) = -1;
  EXPECT_TENSOR(x, int64, {2, 3}, {0, 1, 2, 3, -1, -1});
  x.at(1, tensor({true, false, true})) *= scalar(10);
  x.at(x < 0) = tensor({7, 8});
  EXPECT_TENSOR(x, int64, {2, 3}, {0, 1, 2, 30, 7, 8});
  x.at(tensor({false, true})) -= arange(3);
  EXPECT_TENSOR(x, int64, {2, 3}, {0, 1, 2, 30, 6, 6});
}

TEST(Writing, FailureLeavesTheTensorAsItWas) {
  Tensor x = arange(3);
  EXPECT_ERROR(x.at(tensor({0, 3})) = 9,
               "at(int64[3], int32 number): index 3 is out of range for axis 0 with extent 3");
  EXPECT_ERROR(x.at(Slice(1)) = x,
               "at(int64[3], int64[3]): the shape [3] does not broadcast to [2]");
  EXPECT_ERROR(x.at(0) += 0.5,
               "at(int64[3], float64 number): the float64 result cannot be stored as int64");
  EXPECT_TENSOR(x, int64, {3}, {0, 1, 2});
}

}  // namespace
}  // namespace dy2st::tensor_test
