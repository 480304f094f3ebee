// Expected values are NumPy's.
#include <vector>

#include "tests/frontend/tensor/tensor_test_util.h"

namespace dy2st::tensor_test {
namespace {

TEST(ShapeOps, Reshape) {
  const Tensor x = counting({2, 3});
  EXPECT_TENSOR(reshape(transpose(x), {-1, 3}), int64, {2, 3}, {0, 3, 1, 4, 2, 5});
  EXPECT_TENSOR(reshape(zeros({0, 3}), {2, -1}), float32, {2, 0}, {});
  EXPECT_ERROR(reshape(x, {4}), "reshape(int64[2,3]): 6 elements do not make the shape [4]");
  EXPECT_ERROR(reshape(x, {4, -1}), "reshape(int64[2,3]): 6 elements do not make the shape [4,-1]");
  EXPECT_ERROR(reshape(x, {0, -1}), "reshape(int64[2,3]): 6 elements do not make the shape [0,-1]");
  EXPECT_ERROR(reshape(x, {-1, -1}), "reshape(int64[2,3]): the shape [-1,-1] has more than one -1");
  EXPECT_ERROR(reshape(x, {-2, -3}),
               "reshape(int64[2,3]): the shape [-2,-3] has a negative extent");
}

TEST(ShapeOps, Axes) {
  const Tensor x = counting({2, 1, 3});
  EXPECT_TENSOR(permute_dims(x, {-1, 0, 1}), int64, {3, 2, 1}, {0, 3, 1, 4, 2, 5});
  EXPECT_EQ(expand_dims(x, -1).shape(), Shape({2, 1, 3, 1}));
  EXPECT_EQ(squeeze(x, -2).shape(), Shape({2, 3}));
  EXPECT_ERROR(permute_dims(x, {0, 1, -2}),
               "permute_dims(int64[2,1,3]): the axes [0,1,-2] must name each axis once");
  EXPECT_ERROR(permute_dims(x, {1, 0}),
               "permute_dims(int64[2,1,3]): the axes [1,0] must name each axis once");
  EXPECT_ERROR(expand_dims(x, 4), "expand_dims(int64[2,1,3]): axis 4 is out of range for rank 4");
  EXPECT_ERROR(squeeze(x, 0), "squeeze(int64[2,1,3]): axis 0 has extent 2, not 1");
}

TEST(ShapeOps, BroadcastTo) {
  EXPECT_TENSOR(broadcast_to(counting({2, 1}), {1, 2, 2}), int64, {1, 2, 2}, {0, 0, 1, 1});
  EXPECT_ERROR(broadcast_to(arange(2), {1}),
               "broadcast_to(int64[2]): the shape [2] does not broadcast to [1]");
}

TEST(ShapeOps, ConcatAndStackPromote) {
  const Tensor x = counting({2, 1});
  EXPECT_TENSOR(concat({x, ones({2, 0}), x + 5}, -1), float32, {2, 2}, {0, 5, 1, 6});
  EXPECT_TENSOR(stack(std::vector{arange(2), ones({2}, bool_)}, 1), int64, {2, 2}, {0, 1, 1, 1});
  EXPECT_ERROR(concat(std::vector<Tensor>()), "concat: there must be at least one tensor");
  EXPECT_ERROR(concat({scalar(1)}), "concat(int32[]): axis 0 is out of range for rank 0");
  EXPECT_ERROR(concat({x, arange(2)}),
               "concat(int64[2,1], int64[2]): tensor 1 has shape [2] and tensor 0 has [2,1], but "
               "their ranks must agree");
  EXPECT_ERROR(concat({x, eye(2)}),
               "concat(int64[2,1], float32[2,2]): tensor 1 has shape [2,2] and tensor 0 has [2,1], "
               "but only the joined axis may differ");
  EXPECT_ERROR(stack({arange(1), arange(2)}),
               "stack(int64[1], int64[2]): tensor 1 has shape [2] and tensor 0 has [1], but they "
               "must agree");
}

TEST(ShapeOps, ArgsortIsStableWithNanLast) {
  EXPECT_TENSOR(argsort(tensor({kNan, 2.0, 1.0, 2.0})), int64, {4}, {2, 1, 3, 0});
  EXPECT_TENSOR(argsort(tensor({{2, 1}, {1, 2}}), 0), int64, {2, 2}, {1, 0, 0, 1});
}

TEST(Matmul, VectorsLoseTheirAxis) {
  const Tensor m = counting({2, 3});
  EXPECT_TENSOR(matmul(arange(3), arange(3)), int64, {}, {5});
  EXPECT_TENSOR(matmul(m, ones({3})), float32, {2}, {3, 12});
  EXPECT_TENSOR(matmul(arange(2), m), int64, {3}, {3, 4, 5});
  EXPECT_TENSOR(matmul(m, transpose(m)), int64, {2, 2}, {5, 14, 14, 50});
}

TEST(Matmul, BatchesBroadcast) {
  const Tensor batch = counting({2, 2, 2});
  EXPECT_TENSOR(matmul(batch, tensor({1, 10})), int64, {2, 2}, {10, 32, 54, 76});
  EXPECT_TENSOR(matmul(tensor({1, 10}), batch), int64, {2, 2}, {20, 31, 64, 75});
  EXPECT_TENSOR(matmul(counting({2, 1, 1, 2}), counting({3, 2, 1})), int64, {2, 3, 1, 1},
                {1, 3, 5, 3, 13, 23});
}

TEST(Matmul, BoolsAndEmptyOperands) {
  EXPECT_TENSOR(matmul(tensor({{true, true}, {false, false}}), ones({2}, bool_)), bool_, {2},
                {1, 0});
  EXPECT_TENSOR(matmul(ones({2, 0}), ones({0, 1})), float32, {2, 1}, {0, 0});
}

TEST(Matmul, RefusesBadShapes) {
  EXPECT_ERROR(matmul(ones({2, 3}), ones({2})),
               "matmul(float32[2,3], float32[2]): the inner extents 3 and 2 differ");
  EXPECT_ERROR(matmul(ones({}), ones({1})),
               "matmul(float32[], float32[1]): an operand has rank 0; use *");
  EXPECT_ERROR(matmul(ones({2, 1, 1}), ones({3, 1, 1})),
               "matmul(float32[2,1,1], float32[3,1,1]): the shapes [2] and [3] do not broadcast");
}

}  // namespace
}  // namespace dy2st::tensor_test
