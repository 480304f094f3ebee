// Ops that rearrange or make elements. The expected values are NumPy's.
#include "tests/frontend/tensor/op_test_util.h"

namespace dy2st::tensor_test {
namespace {

TEST(Manipulation, MovesAxes) {
  const Tensor cube = counting({2, 3, 2});
  const Tensor v = tensor<int32_t>({1, 2, 3});
  const Tensor one = tensor<int32_t>({5});
  const Tensor m = counting({2, 3}) + 1;
  const Tensor tall = counting({3, 2}) - 2;
  EXPECT_OP((matrix_transpose(in[0])), ({cube}), int64, {2, 2, 3},
            {0, 2, 4, 1, 3, 5, 6, 8, 10, 7, 9, 11});
  EXPECT_OP((moveaxis(in[0], {0, 1}, {-1, 0})), ({cube}), int64, {3, 2, 2},
            {0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11});
  EXPECT_OP((squeeze(reshape(in[0], {1, 3, 1}), {-1, 0})), ({v}), int32, {3}, {1, 2, 3});
  EXPECT_OP((stack(broadcast_arrays({in[0], in[1]}))), ({one, m}), int64, {2, 2, 3},
            {5, 5, 5, 5, 5, 5, 1, 2, 3, 4, 5, 6});
  EXPECT_OP_ERROR((matrix_transpose(in[0])), ({v}),
                  "matrix_transpose(int32[3]): the operand must have at least two axes");
  EXPECT_OP_ERROR((moveaxis(in[0], {0, 1}, 0)), ({m}),
                  "moveaxis(int64[2,3]): the source has 2 axes and the destination has 1");
  EXPECT_OP_ERROR(
      (broadcast_arrays({in[0], in[1]})[0]), ({m, tall}),
      "broadcast_arrays(int64[2,3], int64[3,2]): the shapes [2,3] and [3,2] do not broadcast");
}

TEST(Manipulation, Splits) {
  const Tensor cube = counting({2, 3, 2});
  const Tensor m = counting({2, 3}) + 1;
  const Tensor v = tensor<int32_t>({1, 2, 3});
  EXPECT_OP((split(in[0], 3, 1)[2]), ({cube}), int64, {2, 1, 2}, {4, 5, 10, 11});
  EXPECT_OP((split_sizes(in[0], {1, 0, 2}, -1)[2]), ({m}), int64, {2, 2}, {2, 3, 5, 6});
  EXPECT_OP_ERROR((split(in[0], 2, 1)[0]), ({m}),
                  "split(int64[2,3]): the extent 3 does not make 2 equal parts");
  EXPECT_OP_ERROR((split(in[0], 0)[0]), ({m}),
                  "split(int64[2,3]): the number of parts, 0, is not positive");
  EXPECT_OP_ERROR((split_sizes(in[0], {4, -1})[0]), ({v}),
                  "split_sizes(int32[3]): the lengths [4,-1] are not parts of the extent 3");
  EXPECT_TENSOR(stack(unstack(m, -1)), int64, {3, 2}, {1, 4, 2, 5, 3, 6});
  EXPECT_ERROR(
      unstack(zeros({1 << 30})),
      "unstack(float32[1073741824]): 1073741824 parts are more than the limit of 16777216");
}

TEST(Manipulation, FlipsAndRolls) {
  const Tensor m = counting({2, 3}) + 1;
  const Tensor cube = counting({2, 3, 2});
  const Tensor empty = zeros({0, 2});
  const Tensor v = tensor<int32_t>({1, 2, 3});
  const Tensor point = scalar(2.5);
  EXPECT_OP((flip(in[0])), ({m}), int64, {2, 3}, {6, 5, 4, 3, 2, 1});
  EXPECT_OP((flip(in[0], {0, -1})), ({cube}), int64, {2, 3, 2},
            {7, 6, 9, 8, 11, 10, 1, 0, 3, 2, 5, 4});
  EXPECT_OP((flip(in[0])), ({empty}), float32, {0, 2}, {});
  EXPECT_OP((roll(in[0], 2)), ({m}), int64, {2, 3}, {5, 6, 1, 2, 3, 4});
  EXPECT_OP((roll(in[0], -7, 1)), ({m}), int64, {2, 3}, {2, 3, 1, 5, 6, 4});
  EXPECT_OP((roll(in[0], 4, 0)), ({m}), int64, {2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_OP((roll(in[0], INT64_MIN)), ({v}), int32, {3}, {3, 1, 2});
  EXPECT_OP((roll(in[0], 1, 0)), ({empty}), float32, {0, 2}, {});
  EXPECT_OP((roll(in[0], 1)), ({point}), float64, {}, {2.5});
}

TEST(Manipulation, Repeats) {
  const Tensor m = counting({2, 3}) + 1;
  const Tensor flags = tensor<bool>({{true, false, true}, {false, false, true}});
  const Tensor two = scalar(2);
  const Tensor counts = tensor<int32_t>({2, 0, 1});
  const Tensor bytes = tensor<uint8_t>({200, 100, 250});
  const Tensor one = tensor<int32_t>({5});
  const Tensor v = tensor<int32_t>({1, 2, 3});
  const Tensor empty = zeros({0, 2});
  const Tensor huge = tensor<int64_t>({INT64_MAX, INT64_MAX});
  EXPECT_OP((repeat(in[0], 2, 0)), ({m}), int64, {4, 3}, {1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6});
  EXPECT_OP((repeat(in[0], in[1])), ({flags, two}), bool_, {12},
            {1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1});
  EXPECT_OP((repeat(in[0], in[1], -1)), ({m, counts}), int64, {2, 3}, {1, 1, 3, 4, 4, 6});
  EXPECT_OP((repeat(in[0], in[1] - 3)), ({bytes, one}), uint8, {6}, {200, 200, 100, 100, 250, 250});
  EXPECT_OP((repeat(in[0], 0)), ({v}), int32, {0}, {});
  EXPECT_OP((repeat(in[0], INT64_MAX, 0)), ({empty}), float32, {0, 2}, {});
  EXPECT_OP((tile(in[0], {2, 2})), ({v}), int32, {2, 6}, {1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3});
  EXPECT_OP((tile(in[0], {2})), ({m}), int64, {2, 6}, {1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6});
  EXPECT_OP((tile(in[0], {0, 1})), ({m}), int64, {0, 3}, {});
  EXPECT_OP_ERROR((repeat(in[0], in[1] - 1)), ({v, counts}),
                  "repeat(int32[3], int32[3]): the number of repeats, -1, is negative");
  EXPECT_OP_ERROR((repeat(in[0], in[1], 0)), ({m, counts}),
                  "repeat(int64[2,3], int32[3]): there are 3 counts for 2 entries");
  EXPECT_OP_ERROR(
      (repeat(in[0], in[1], 0)), ({m, huge}),
      "repeat(int64[2,3], int64[2]): 2 times 9223372036854775807 elements are too many");
  EXPECT_OP_ERROR((repeat(in[0], 1.5)), ({v}),
                  "repeat(int32[3], float64 number): the repeats must be integers");
  EXPECT_OP_ERROR((tile(in[0], {INT64_MAX})), ({v}),
                  "tile(int32[3]): 3 times 9223372036854775807 elements are too many");
}

TEST(Pad, AddsAValue) {
  const Tensor m = counting({2, 3}) + 1;
  const Tensor x = tensor<float>({{1, -2, 4}, {0.5, 3, 0}});
  const Tensor point = scalar(2.5);
  const Tensor empty = zeros({0, 2});
  const Tensor v = tensor<int32_t>({1, 2, 3});
  const Tensor bytes = tensor<uint8_t>({200, 100, 250});
  EXPECT_OP((pad(in[0], {1, 0}, {0, 2})), ({m}), int64, {3, 5},
            {0, 0, 0, 0, 0, 1, 2, 3, 0, 0, 4, 5, 6, 0, 0});
  EXPECT_OP((pad(in[0], {0, 1}, {0, 0}, in[1])), ({x, point}), float32, {2, 4},
            {2.5, 1, -2, 4, 2.5, 0.5, 3, 0});
  EXPECT_OP((pad(in[0], {1, 0}, {0, 1}, -kInf)), ({empty}), float32, {1, 3}, {-kInf, -kInf, -kInf});
  EXPECT_OP_ERROR((pad(in[0], {1}, {1})), ({m}),
                  "pad(int64[2,3]): the widths [1] and [1] must each have one entry for each axis");
  EXPECT_OP_ERROR((pad(in[0], {-1}, {1})), ({v}),
                  "pad(int32[3]): the widths [-1] and [1] cannot be negative");
  EXPECT_OP_ERROR(
      (pad(in[0], {INT64_MAX}, {INT64_MAX})), ({v}),
      "pad(int32[3]): the widths [9223372036854775807] and [9223372036854775807] are too large");
  EXPECT_OP_ERROR((pad(in[0], {1}, {1}, 256)), ({bytes}),
                  "pad(uint8[3]): the number 256 does not fit uint8");
}

TEST(Pad, ContinuesTheTensorByAnyWidth) {
  const Tensor m = counting({2, 3}) + 1;
  const Tensor v = tensor<int32_t>({1, 2, 3});
  const Tensor one = tensor<int32_t>({5});
  const Tensor empty = zeros({0, 2});
  EXPECT_OP((pad(in[0], {1, 2}, {0, 1}, PadMode::kEdge)), ({m}), int64, {3, 6},
            {1, 1, 1, 2, 3, 3, 1, 1, 1, 2, 3, 3, 4, 4, 4, 5, 6, 6});
  EXPECT_OP((pad(in[0], {7}, {4}, PadMode::kEdge)), ({v}), int32, {14},
            {1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3});
  EXPECT_OP((pad(in[0], {1, 2}, {0, 1}, PadMode::kReflect)), ({m}), int64, {3, 6},
            {6, 5, 4, 5, 6, 5, 3, 2, 1, 2, 3, 2, 6, 5, 4, 5, 6, 5});
  EXPECT_OP((pad(in[0], {7}, {4}, PadMode::kReflect)), ({v}), int32, {14},
            {2, 3, 2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3});
  EXPECT_OP((pad(in[0], {1, 2}, {0, 1}, PadMode::kSymmetric)), ({m}), int64, {3, 6},
            {2, 1, 1, 2, 3, 3, 2, 1, 1, 2, 3, 3, 5, 4, 4, 5, 6, 6});
  EXPECT_OP((pad(in[0], {7}, {4}, PadMode::kSymmetric)), ({v}), int32, {14},
            {1, 1, 2, 3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1});
  EXPECT_OP((pad(in[0], {1, 2}, {0, 1}, PadMode::kWrap)), ({m}), int64, {3, 6},
            {5, 6, 4, 5, 6, 4, 2, 3, 1, 2, 3, 1, 5, 6, 4, 5, 6, 4});
  EXPECT_OP((pad(in[0], {7}, {4}, PadMode::kWrap)), ({v}), int32, {14},
            {3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1});
  EXPECT_OP((pad(in[0], {2}, {1}, PadMode::kReflect)), ({one}), int32, {4}, {5, 5, 5, 5});
  EXPECT_OP((pad(in[0], {0, 1}, {0, 3}, PadMode::kWrap)), ({empty}), float32, {0, 6}, {});
  EXPECT_OP_ERROR((pad(in[0], {1, 0}, {0, 0}, PadMode::kEdge)), ({empty}),
                  "pad(float32[0,2]): axis 0 is empty, so only a value can pad it");
}

TEST(Diagonals, BoundTriangles) {
  const Tensor cube = counting({2, 3, 2});
  const Tensor odd = tensor<double>({{1, kNan}, {kInf, 2}, {-kInf, -kInf}});
  const Tensor flags = tensor<bool>({{true, false, true}, {false, false, true}});
  const Tensor m = counting({2, 3}) + 1;
  const Tensor v = tensor<int32_t>({1, 2, 3});
  EXPECT_OP((tril(in[0])), ({cube}), int64, {2, 3, 2}, {0, 0, 2, 3, 4, 5, 6, 0, 8, 9, 10, 11});
  EXPECT_OP((triu(in[0], -1)), ({odd}), float64, {3, 2}, {1, kNan, kInf, 2, 0, -kInf});
  EXPECT_OP((tril(in[0], 1)), ({flags}), bool_, {2, 3}, {1, 0, 0, 0, 0, 1});
  EXPECT_OP((tril(in[0], INT64_MAX)), ({m}), int64, {2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_OP((triu(in[0], INT64_MAX)), ({m}), int64, {2, 3}, {0, 0, 0, 0, 0, 0});
  EXPECT_OP_ERROR((tril(in[0])), ({v}), "tril(int32[3]): the operand must have at least two axes");
}

TEST(Diagonals, AreReadAndWritten) {
  const Tensor cube = counting({2, 3, 2});
  const Tensor m = counting({2, 3}) + 1;
  const Tensor v = tensor<int32_t>({1, 2, 3});
  EXPECT_OP((diagonal(in[0], -1)), ({cube}), int64, {2, 2}, {2, 5, 8, 11});
  EXPECT_OP((diagonal(flip(transpose(in[0]), 0))), ({m}), int64, {2}, {3, 5});
  EXPECT_OP((diagonal(in[0], INT64_MIN)), ({m}), int64, {0}, {});
  EXPECT_OP((diag(in[0], 1)), ({m}), int64, {2}, {2, 6});
  EXPECT_OP((diag(in[0], -1)), ({v}), int32, {4, 4},
            {0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 3, 0});
  EXPECT_OP((eye(2, 3, 1, int8)), ({}), int8, {2, 3}, {0, 1, 0, 0, 0, 1});
  EXPECT_OP((eye(3, 2, -5)), ({}), float32, {3, 2}, {0, 0, 0, 0, 0, 0});
  EXPECT_OP_ERROR((diag(in[0])), ({cube}), "diag(int64[2,3,2]): the operand must have rank 1 or 2");
  EXPECT_OP_ERROR((diag(in[0], INT64_MIN)), ({v}),
                  "diag(int32[3]): k is -9223372036854775808, which makes the matrix too large");
}

TEST(Creation, SpacesValuesEvenly) {
  const Tensor point = scalar(2.5);
  const Tensor one = tensor<int32_t>({5});
  const Tensor v = tensor<int32_t>({1, 2, 3});
  EXPECT_OP((linspace(0.1, 0.7, 4, float64)), ({}), float64, {4}, {0.1, 0.3, 0.5, 0.7});
  EXPECT_OP((linspace(in[0], in[1], 4, float32, false)), ({point, one}), float32, {4},
            {2.5, 3.125, 3.75, 4.375});
  EXPECT_OP((linspace(-2.5, 2.5, 4, int32)), ({}), int32, {4}, {-3, -1, 0, 2});
  EXPECT_OP((linspace(3, 9, 1)), ({}), float32, {1}, {3});
  EXPECT_OP((linspace(3, 9, 0)), ({}), float32, {0}, {});
  EXPECT_OP((linspace(0, 1, detail::Integer(in[0].staged_size(0)))), ({v}), float32, {3},
            {0, 0.5, 1});
  EXPECT_OP_ERROR((linspace(0, 1, -1)), ({}),
                  "linspace(int32 number, int32 number): the count, -1, is negative");
}

TEST(Creation, MakesGrids) {
  const Tensor v = tensor<int32_t>({1, 2, 3});
  const Tensor m = counting({2, 3}) + 1;
  const Tensor one = tensor<int32_t>({5});
  const Tensor counts = tensor<int32_t>({2, 0, 1});
  EXPECT_OP((stack(meshgrid({in[0], in[1][{Slice(), 0}]}))), ({v, m}), int64, {2, 2, 3},
            {1, 2, 3, 1, 2, 3, 1, 1, 1, 4, 4, 4});
  EXPECT_OP((meshgrid({in[0], in[1], in[2]}, GridIndexing::kMatrix)[2]), ({v, one, counts}), int32,
            {3, 1, 3}, {2, 0, 1, 2, 0, 1, 2, 0, 1});
}

TEST(Manipulation, ReshapesAnyView) {
  const Tensor four = counting({2, 2, 3, 2});
  const Tensor cube = counting({2, 3, 2});
  EXPECT_OP((reshape(in[0][{Slice(), Slice(), Slice(), 0}], {4, 3})), ({four}), int64, {4, 3},
            {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22});
  EXPECT_OP((reshape(transpose(reshape(in[0], {6, 4})), {2, 2, 1, 6})), ({four}), int64,
            {2, 2, 1, 6},
            {0, 4, 8, 12, 16, 20, 1, 5, 9, 13, 17, 21, 2, 6, 10, 14, 18, 22, 3, 7, 11, 15, 19, 23});
  EXPECT_OP((reshape(permute_dims(in[0], {2, 0, 1}), {2, 6})), ({cube}), int64, {2, 6},
            {0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11});
  EXPECT_OP((reshape(permute_dims(in[0], {2, 0, 1}), {4, 3})), ({cube}), int64, {4, 3},
            {0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11});
  EXPECT_OP((reshape(flip(in[0]), {3, 8})), ({four}), int64, {3, 8},
            {23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0});
}

}  // namespace
}  // namespace dy2st::tensor_test
