// Reductions, running totals and sums of products. The expected values are NumPy's.
#include "tests/frontend/tensor/op_test_util.h"

namespace dy2st::tensor_test {
namespace {

/// Generated code shares none of the eager kernels' ways to be fast on large operands.
void expect_same_in_every_mode(const std::vector<OpFunction>& ops, const Tensors& inputs) {
  for (size_t i = 0; i < ops.size(); ++i) {
    const Tensor eager = ops[i](inputs);
    EXPECT_TRUE(gives(ops[i], inputs, eager.dtype(), eager.shape(), eager.to_vector<double>()))
        << "op " << i;
  }
}

TEST(Reductions, TakeSeveralAxes) {
  const Tensor cube = counting({2, 3, 2});
  const Tensor four = counting({2, 2, 3, 2});
  const Tensor flags = tensor<bool>({{true, false, true}, {false, false, true}});
  const Tensor empty = zeros({0, 2});
  EXPECT_OP((sum(in[0], {0, 1})), ({cube}), int64, {2}, {30, 36});
  EXPECT_OP((sum(in[0], {-1, 0, 2}, true)), ({four}), int64, {1, 2, 1, 1}, {102, 174});
  EXPECT_OP((max(transpose(in[0]), {1, 3})), ({four}), int64, {2, 2}, {16, 22, 17, 23});
  EXPECT_OP((mean(in[0], {0, 2})), ({cube}), float64, {3}, {3.5, 5.5, 7.5});
  EXPECT_OP((any(in[0], {1, 0}, true)), ({flags}), bool_, {1, 1}, {1});
  EXPECT_OP((sum(in[0], {})), ({flags}), int64, {2, 3}, {1, 0, 1, 0, 0, 1});
  EXPECT_OP((logsumexp(in[0], {0, 2})), ({cube}), float64, {3},
            {7.31573737265595, 9.31573737265595, 11.315737372656}, 1e-13);
  EXPECT_OP_ERROR((sum(in[0], {1, -2})), ({cube}), "sum(int64[2,3,2]): axis 1 is named twice");
  EXPECT_OP_ERROR((min(in[0], {0, 1})), ({empty}),
                  "min(float32[0,2]): there are no elements to choose from");
}

TEST(Reductions, MultiplyAndCount) {
  const Tensor x = tensor<float>({{1, -2, 4}, {0.5, 3, 0}});
  const Tensor cube = counting({2, 3, 2});
  const Tensor bytes = tensor<uint8_t>({200, 100, 250});
  const Tensor empty = zeros({0, 2});
  const Tensor odd = tensor<double>({{1, kNan}, {kInf, 2}, {-kInf, -kInf}});
  const Tensor point = scalar(2.5);
  EXPECT_OP((prod(in[0], 1)), ({x}), float32, {2}, {-8, 0});
  EXPECT_OP((prod(in[0] + 1, {0, 2})), ({cube}), int64, {3}, {112, 1080, 3960});
  EXPECT_OP((prod(in[0])), ({bytes}), int64, {}, {5000000});
  EXPECT_OP((prod(in[0], 0)), ({empty}), float32, {2}, {1, 1});
  EXPECT_OP((count_nonzero(in[0] - 1, 0)), ({odd}), int64, {2}, {2, 3});
  EXPECT_OP((count_nonzero(in[0])), ({point}), int64, {}, {1});
}

TEST(Reductions, WidenWhatWouldOverflow) {
  const Tensor bytes = tensor<uint8_t>({200, 100, 250});
  const Tensor huge = tensor<int64_t>({INT64_MAX, INT64_MAX});
  const Tensor halves = tensor<float>({60000, 60000, 300}).astype(float16);
  EXPECT_OP((sum(in[0])), ({bytes}), int64, {}, {550});
  EXPECT_OP((mean(in[0])), ({bytes}), float64, {}, {183.33333333333334});
  EXPECT_OP((mean(in[0])), ({huge}), float64, {}, {9.223372036854776e+18});
  EXPECT_OP((mean(in[0])), ({halves}), float16, {}, {40096});
  EXPECT_OP((linalg::norm(in[0] / 2)), ({halves}), float16, {}, {42432});
}

TEST(Reductions, GiveTheVariance) {
  const Tensor x = tensor<float>({{1, -2, 4}, {0.5, 3, 0}});
  const Tensor cube = counting({2, 3, 2});
  const Tensor empty = zeros({0, 2});
  const Tensor odd = tensor<double>({{1, kNan}, {kInf, 2}, {-kInf, -kInf}});
  EXPECT_OP((var(in[0])), ({x}), float32, {}, {3.8680556}, 1e-6);
  EXPECT_OP((var(in[0], {0, 2}, true, 1)), ({cube}), float64, {1, 3, 1},
            {12.3333333333333, 12.3333333333333, 12.3333333333333}, 1e-13);
  EXPECT_OP((stddev(in[0], 0)), ({x}), float32, {3}, {0.25, 2.5, 2}, 1e-6);
  EXPECT_OP((stddev(in[0] + 1e4, 1, false, 0.5)), ({x}), float32, {2}, {2.6832814, 1.4375906},
            1e-6);
  EXPECT_OP((var(in[0], 0, false, 3)), ({x}), float32, {3}, {kInf, kInf, kInf});
  EXPECT_OP((var(in[0], 0)), ({empty}), float32, {2}, {kNan, kNan});
  EXPECT_OP((var(in[0], 1)), ({odd}), float64, {3}, {kNan, kNan, kNan});
  EXPECT_OP_ERROR((var(in[0], 0, false, kNan)), ({x}), "var(float32[2,3]): the correction is NaN");
}

TEST(Reductions, GiveNorms) {
  const Tensor v = tensor<int32_t>({1, 2, 3});
  const Tensor x = tensor<float>({{1, -2, 4}, {0.5, 3, 0}});
  const Tensor odd = tensor<double>({{1, kNan}, {kInf, 2}, {-kInf, -kInf}});
  const Tensor empty = zeros({0, 2});
  EXPECT_OP((linalg::norm(in[0])), ({v}), float64, {}, {3.74165738677394}, 1e-13);
  EXPECT_OP((linalg::norm(in[0], -1, true)), ({x}), float32, {2, 1}, {4.5825758, 3.0413814}, 1e-6);
  EXPECT_OP((linalg::norm(in[0], 1)), ({odd}), float64, {3}, {kNan, kInf, kInf});
  EXPECT_OP((linalg::vector_norm(in[0], 0)), ({x}), float32, {}, {5});
  EXPECT_OP((linalg::vector_norm(in[0], 1, 0)), ({x}), float32, {3}, {1.5, 5, 4});
  EXPECT_OP((linalg::vector_norm(in[0], 3, 1)), ({x}), float32, {2}, {4.1793394, 3.0046227}, 1e-6);
  EXPECT_OP((linalg::vector_norm(in[0], -1, 1)), ({x}), float32, {2}, {0.5714286, 0}, 1e-6);
  EXPECT_OP((linalg::vector_norm(in[0], -kInf, 0)), ({x}), float32, {3}, {0.5, 2, 0});
  EXPECT_OP((linalg::vector_norm(-in[0], kInf)), ({x}), float32, {}, {4});
  EXPECT_OP((linalg::vector_norm(in[0], kInf, 0)), ({empty}), float32, {2}, {0, 0});
  EXPECT_OP_ERROR((linalg::vector_norm(in[0], -kInf)), ({empty}),
                  "vector_norm(float32[0,2]): there are no elements to choose from");
  EXPECT_OP_ERROR((linalg::vector_norm(in[0], kNan)), ({x}),
                  "vector_norm(float32[2,3]): the order is NaN");
}

TEST(RunningTotals, AddAndMultiplyInOrder) {
  const Tensor bytes = tensor<uint8_t>({200, 100, 250});
  const Tensor x = tensor<float>({{1, -2, 4}, {0.5, 3, 0}});
  const Tensor flags = tensor<bool>({{true, false, true}, {false, false, true}});
  const Tensor empty = zeros({0, 2});
  EXPECT_OP((cumulative_sum(in[0])), ({bytes}), int64, {3}, {200, 300, 550});
  EXPECT_OP((cumulative_sum(in[0], -1, true)), ({x}), float32, {2, 4},
            {0, 1, -1, 3, 0, 0.5, 3.5, 3.5});
  EXPECT_OP((cumulative_sum(in[0], 0)), ({flags}), int64, {2, 3}, {1, 0, 1, 1, 0, 2});
  EXPECT_OP((cumulative_prod(transpose(in[0]), 0)), ({x}), float32, {3, 2},
            {1, 0.5, -2, 1.5, -8, 0});
  EXPECT_OP((cumulative_prod(in[0], 0, true)), ({empty}), float32, {1, 2}, {1, 1});
  EXPECT_OP_ERROR(
      (cumulative_prod(in[0])), ({x}),
      "cumulative_prod(float32[2,3]): the operand must have rank 1, unless an axis is given");
}

TEST(RunningTotals, AreUndoneByDiff) {
  const Tensor x = tensor<float>({{1, -2, 4}, {0.5, 3, 0}});
  const Tensor flags = tensor<bool>({{true, false, true}, {false, false, true}});
  const Tensor bytes = tensor<uint8_t>({200, 100, 250});
  EXPECT_OP((diff(in[0])), ({x}), float32, {2, 2}, {-3, 6, 2.5, -3});
  EXPECT_OP((diff(in[0], 1, 2)), ({x}), float32, {2, 1}, {9, -5.5});
  EXPECT_OP((diff(in[0], 0, 3)), ({x}), float32, {0, 3}, {});
  EXPECT_OP((diff(in[0])), ({flags}), bool_, {2, 2}, {1, 1, 0, 1});
  EXPECT_OP((diff(in[0])), ({bytes}), uint8, {2}, {156, 150});
  EXPECT_OP_ERROR((diff(in[0], 0, -1)), ({x}),
                  "diff(float32[2,3]): n is -1, but must be from 0 to 1024");
}

TEST(Products, VecdotBroadcastsTheOtherAxes) {
  const Tensor x = tensor<float>({{1, -2, 4}, {0.5, 3, 0}});
  const Tensor v = tensor<int32_t>({1, 2, 3});
  const Tensor m = counting({2, 3}) + 1;
  const Tensor tall = counting({3, 2}) - 2;
  const Tensor bytes = tensor<uint8_t>({200, 100, 250});
  const Tensor flags = tensor<bool>({{true, false, true}, {false, false, true}});
  const Tensor one = tensor<int32_t>({5});
  EXPECT_OP((vecdot(in[0], in[1])), ({x, v}), float32, {2}, {9, 6.5});
  EXPECT_OP((vecdot(in[0], in[0], 0)), ({m}), int64, {3}, {17, 29, 45});
  EXPECT_OP((vecdot(in[0], in[1], 0)), ({v, tall}), int64, {2}, {4, 10});
  EXPECT_OP((vecdot(in[0], in[0])), ({bytes}), uint8, {}, {116});
  EXPECT_OP((vecdot(in[0], ~in[0][1])), ({flags}), bool_, {2}, {1, 0});
  EXPECT_OP_ERROR((vecdot(in[0], in[1])), ({v, one}),
                  "vecdot(int32[3], int32[1]): the summed extents 3 and 1 differ");
}

TEST(Products, TensordotPairsAxes) {
  const Tensor cube = counting({2, 3, 2});
  const Tensor tall = counting({3, 2}) - 2;
  const Tensor v = tensor<int32_t>({1, 2, 3});
  const Tensor m = counting({2, 3}) + 1;
  const Tensor four = counting({2, 2, 3, 2});
  const Tensor empty = zeros({0, 2});
  EXPECT_OP((tensordot(in[0], in[1])), ({cube, tall}), int64, {2}, {25, 43});
  EXPECT_OP((tensordot(in[0], in[1], 0)), ({v, m}), int64, {3, 2, 3},
            {1, 2, 3, 4, 5, 6, 2, 4, 6, 8, 10, 12, 3, 6, 9, 12, 15, 18});
  EXPECT_OP((tensordot(in[0], in[1], {1, 0}, {2, -1})), ({cube, four}), int64, {2, 2, 2},
            {100, 280, 460, 640, 115, 331, 547, 763});
  EXPECT_OP((tensordot(in[0], in[0], 0, 0)), ({empty}), float32, {2, 2}, {0, 0, 0, 0});
  EXPECT_OP_ERROR((tensordot(in[0], in[1])), ({m, tall}),
                  "tensordot(int64[2,3], int64[3,2]): the summed extents 2 and 3 differ");
  EXPECT_OP_ERROR(
      (tensordot(in[0], in[1])), ({m, v}),
      "tensordot(int64[2,3], int32[3]): there are not 2 axes in each operand to sum over");
  EXPECT_OP_ERROR((tensordot(in[0], in[1], {0, 1}, 0)), ({m, v}),
                  "tensordot(int64[2,3], int32[3]): a_axes has 2 axes and b_axes has 1");
}

TEST(Einsum, HasNumPysNotation) {
  const Tensor m = counting({2, 3}) + 1;
  const Tensor tall = counting({3, 2}) - 2;
  const Tensor square = counting({3, 3}) + 1;
  const Tensor cube = counting({2, 3, 2});
  const Tensor four = counting({2, 2, 3, 2});
  const Tensor v = tensor<int32_t>({1, 2, 3});
  const Tensor flags = tensor<bool>({{true, false, true}, {false, false, true}});
  const Tensor counts = tensor<int32_t>({2, 0, 1});
  const Tensor one = tensor<int32_t>({5});
  const Tensor x = tensor<float>({{1, -2, 4}, {0.5, 3, 0}});
  const Tensor two = scalar(2);
  const Tensor empty = zeros({0, 2});
  const Tensor bytes = tensor<uint8_t>({200, 100, 250});
  EXPECT_OP((einsum("ij,jk", {in[0], in[1]})), ({m, tall}), int64, {2, 2}, {4, 10, 4, 19});
  EXPECT_OP((einsum("bA", {in[0]})), ({m}), int64, {3, 2}, {1, 4, 2, 5, 3, 6});
  EXPECT_OP((einsum("ii", {in[0]})), ({square}), int64, {}, {15});
  EXPECT_OP((einsum("iji->ji", {in[0]})), ({cube}), int64, {3, 2}, {0, 7, 2, 9, 4, 11});
  EXPECT_OP((einsum("iiji->j", {in[0]})), ({four}), int64, {3}, {19, 23, 27});
  EXPECT_OP((einsum("i->", {in[0]})), ({v}), int32, {}, {6});
  EXPECT_OP((einsum("ij->j", {in[0]})), ({flags}), bool_, {3}, {1, 0, 1});
  EXPECT_OP((einsum("ij,kj", {in[0], in[0]})), ({flags}), bool_, {2, 2}, {1, 1, 1, 1});
  EXPECT_OP((einsum("i, j -> j i", {in[0], in[1]})), ({v, counts}), int32, {3, 3},
            {2, 4, 6, 0, 0, 0, 1, 2, 3});
  EXPECT_OP((einsum("...ij,...jk->...ik", {in[0], in[1]})), ({cube, m}), int64, {2, 3, 3},
            {4, 5, 6, 14, 19, 24, 24, 33, 42, 34, 47, 60, 44, 61, 78, 54, 75, 96});
  EXPECT_OP((einsum("a...b,b...->...a", {in[0], in[1]})), ({cube, m}), int64, {3, 2},
            {4, 34, 19, 61, 42, 96});
  EXPECT_OP((einsum("bij,bkj->bik", {in[0], in[0]})), ({cube}), int64, {2, 3, 3},
            {1, 3, 5, 3, 13, 23, 5, 23, 41, 85, 111, 137, 111, 145, 179, 137, 179, 221});
  EXPECT_OP((einsum("ij,j->i", {in[0], in[1]})), ({m, one}), int64, {2}, {30, 75});
  EXPECT_OP((einsum("ij,ij->j", {in[0], in[0]})), ({x}), float32, {3}, {1.25, 13, 16});
  EXPECT_OP((einsum(",ij->i", {in[0], in[1]})), ({two, m}), int64, {2}, {12, 30});
  EXPECT_OP((einsum("ij,jk,kl,l->i", {in[0], in[1], in[1], in[2]})), ({m, square, v}), int64, {2},
            {3672, 8316});
  EXPECT_OP((einsum("i,i,i", {in[0], in[0], in[1]})), ({v, counts}), int32, {}, {11});
  EXPECT_OP((einsum("ij,ik", {in[0], in[0]})), ({empty}), float32, {2, 2}, {0, 0, 0, 0});
  EXPECT_OP((einsum("i,i", {in[0], in[0]})), ({bytes}), uint8, {}, {116});
}

TEST(Einsum, RefusesABadEquation) {
  const Tensor m = counting({2, 3}) + 1;
  const Tensor tall = counting({3, 2}) - 2;
  EXPECT_OP_ERROR((einsum("ij,jk", {in[0]})), ({m}),
                  "einsum(int64[2,3]): the equation is for 2 operands, but there are 1");
  EXPECT_OP_ERROR((einsum("i$0", {in[0]})), ({m}),
                  "einsum(int64[2,3]): the subscripts may hold only letters and one \"...\" each");
  EXPECT_OP_ERROR((einsum("i", {in[0]})), ({m}),
                  "einsum(int64[2,3]): the subscripts \"i\" do not fit operand 0, of rank 2");
  EXPECT_OP_ERROR((einsum("...i->i", {in[0]})), ({m}),
                  "einsum(int64[2,3]): the output needs \"...\", as an input has it");
  EXPECT_OP_ERROR((einsum("ij->k", {in[0]})), ({m}),
                  "einsum(int64[2,3]): the output's 'k' is in no input");
  EXPECT_OP_ERROR((einsum("ij->ii", {in[0]})), ({m}),
                  "einsum(int64[2,3]): the output has 'i' more than once");
  EXPECT_OP_ERROR((einsum("ii", {in[0]})), ({m}),
                  "einsum(int64[2,3]): 'i' has the extents 2 and 3");
  EXPECT_OP_ERROR((einsum("...,...", {in[0], in[1]})), ({m, tall}),
                  "einsum(int64[2,3], int64[3,2]): axis -2 of \"...\" has the extents 2 and 3");
}

TEST(Einsum, MultipliesByTheVectorFirst) {
  // From the left, the first product would have 2^40 elements.
  const Tensor wide = ones({1, 1 << 20});
  EXPECT_TENSOR(sum(einsum("ij,jk,k->i", {transpose(wide), wide, wide[0]})), float32, {}, {0x1p40});
}

TEST(Reductions, HaveTheSameBitsInTiles) {
  RandomGenerator generator(1);
  const Tensors inputs = {generator.normal({3, 50, 4, 130})};
  const std::vector<OpFunction> ops = {DY2ST_OP_FUNCTION(softmax(in[0], -1)),
                                       DY2ST_OP_FUNCTION(logsumexp(in[0], {1, 3})),
                                       DY2ST_OP_FUNCTION(var(in[0], 2)),
                                       DY2ST_OP_FUNCTION(linalg::norm(in[0], {2, 3})),
                                       DY2ST_OP_FUNCTION(vecdot(in[0], in[0][0])),
                                       DY2ST_OP_FUNCTION(sum(in[0].astype(float16), 3)),
                                       DY2ST_OP_FUNCTION(count_nonzero(in[0] > 0)),
                                       DY2ST_OP_FUNCTION(sum((in[0] * 1e8).astype(int32), 0))};
  expect_same_in_every_mode(ops, inputs);
}

TEST(Reductions, MultiplyLongRowsWithoutFalseOverflow) {
  // Every second factor on its own would overflow.
  const Tensor factors = tile(tensor<float>({0x1p100, 0x1p-100}), {3, 500});
  EXPECT_TENSOR(prod(factors, 1), float32, {3}, {1, 1, 1});
  EXPECT_TENSOR(prod(full({1001}, -2, float64)), float64, {}, {-0x1p1001});
  EXPECT_TENSOR(prod(full({11, 300}, 2), 0), float32, {300}, std::vector<double>(300, 2048));
  EXPECT_TENSOR(cumulative_prod(full({11, 10}, 2), 1)[{Slice(), -1}], float32, {11},
                std::vector<double>(11, 1024));
}

TEST(Reductions, HaveTheSameBitsOnShortOrTransposedRows) {
  RandomGenerator generator(2);
  const Tensors inputs = {generator.normal({4200, 300}), generator.normal({300, 3}, float64)};
  const std::vector<OpFunction> ops = {
      DY2ST_OP_FUNCTION(sum(transpose(in[0]), 1)), DY2ST_OP_FUNCTION(sum(in[1], 1)),
      DY2ST_OP_FUNCTION(argmin(flip(in[1]), 1)), DY2ST_OP_FUNCTION(tile(in[1], {4, 2}))};
  expect_same_in_every_mode(ops, inputs);
}

}  // namespace
}  // namespace dy2st::tensor_test
