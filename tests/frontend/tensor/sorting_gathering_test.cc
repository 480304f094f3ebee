// Expected values are those of NumPy, SciPy or PyTorch.
#include <cstdint>

#include "tests/frontend/tensor/op_test_util.h"

namespace dy2st::tensor_test {
namespace {

using enum SortOrder;
using enum ScatterMode;

TEST(Sort, CountsNanAsTheLargest) {
  const Tensor x = tensor<double>({{2, kNan, -kInf, 2}, {0, 5, -1, kInf}});
  const Tensor small = tensor<double>({3, -128, 127, 3}).astype(int8);
  const Tensor none = zeros({2, 0}, float64);
  EXPECT_OP((sort(in[0])), ({x}), float64, {2, 4}, {-kInf, 2, 2, kNan, -1, 0, 5, kInf});
  EXPECT_OP((sort(in[0], 0, kDescending)), ({x}), float64, {2, 4},
            {2, kNan, -1, kInf, 0, 5, -kInf, 2});
  EXPECT_OP((sort(in[0])), ({small}), int8, {4}, {-128, 3, 3, 127});
  EXPECT_OP((sort(in[0])), ({none}), float64, {2, 0}, {});
  EXPECT_OP((argsort(in[0], -1, kDescending)), ({x}), int64, {2, 4}, {1, 0, 3, 2, 3, 1, 0, 2});
  EXPECT_OP((argsort(in[0], 0, kDescending)), ({small}), int64, {4}, {2, 0, 3, 1});
  EXPECT_OP_ERROR((sort(in[0])), ({scalar(1)}),
                  "sort(int32[]): axis -1 is out of range for rank 0");
}

TEST(TopK, GivesTheFirstOfAStableSort) {
  const Tensor x = tensor<double>({{1, 7, kNan, 7, 0, 7}, {4, 4, 4, -2, 9, 4}});
  EXPECT_OP((top_k(in[0], 3).first), ({x}), float64, {2, 3}, {kNan, 7, 7, 9, 4, 4});
  EXPECT_OP((top_k(in[0], 3).second), ({x}), int64, {2, 3}, {2, 1, 3, 4, 0, 1});
  EXPECT_OP((top_k(in[0], 1, 0, kAscending).second), ({x}), int64, {1, 6}, {0, 1, 1, 1, 0, 1});
  EXPECT_OP((top_k(in[0], 0).first), ({x}), float64, {2, 0}, {});
  EXPECT_OP_ERROR((top_k(in[0], 7).first), ({x}),
                  "top_k(float64[2,6]): k is 7, but must be from 0 to 6");
}

TEST(SearchSorted, TakesEitherSide) {
  const Tensor sorted = tensor<double>({1, 2, 2, kInf, kNan});
  const Tensor keys = tensor<double>({{2, kNan}, {-1, kInf}});
  const Tensor whole = tensor<int>({1, 2, 3});
  EXPECT_OP((searchsorted(in[0], in[1])), ({sorted, keys}), int64, {2, 2}, {1, 4, 0, 3});
  EXPECT_OP((searchsorted(in[0], in[1], SearchSide::kRight)), ({sorted, keys}), int64, {2, 2},
            {3, 5, 0, 4});
  EXPECT_OP((searchsorted(in[0], 2.5)), ({whole}), int64, {}, {2});
  EXPECT_OP_ERROR((searchsorted(in[0], 1)), ({keys}),
                  "searchsorted(float64[2,2], int32 number): the sorted tensor must have rank 1");
}

TEST(IsIn, NeverFindsNan) {
  const Tensor x = tensor<double>({{0, kNan, 3}, {-4, 9, -7}});
  const Tensor values = tensor<double>({-4, kNan, 3});
  const Tensor negative = tensor<int>({-7, -4});
  const Tensor none = zeros({0}, float64);
  EXPECT_OP((isin(in[0], in[1])), ({x, values}), bool_, {2, 3}, {0, 0, 1, 1, 0, 0});
  EXPECT_OP((isin(in[0], in[1])), ({x, negative}), bool_, {2, 3}, {0, 0, 0, 1, 0, 1});
  EXPECT_OP((isin(in[0], in[1])), ({x, none}), bool_, {2, 3}, {0, 0, 0, 0, 0, 0});
}

TEST(UniqueAll, KeepsEachNan) {
  const Tensor x = tensor<double>({{3, kNan, 1}, {3, kNan, -2}});
  const Tensor none = zeros({0, 2}, int32);
  const Tensor flags = tensor<double>({1, 0, 1}).astype(bool_);
  EXPECT_OP((unique(in[0])), ({x}), float64, {4}, {-2, 1, 3, kNan});
  EXPECT_OP((unique_values(in[0])), ({x}), float64, {5}, {-2, 1, 3, kNan, kNan});
  EXPECT_OP((unique_counts(in[0]).second), ({x}), int64, {5}, {1, 1, 2, 1, 1});
  EXPECT_OP((unique_inverse(in[0]).second), ({flags}), int64, {3}, {1, 0, 1});
  EXPECT_OP((std::get<0>(unique_all(in[0]))), ({x}), float64, {5}, {-2, 1, 3, kNan, kNan});
  EXPECT_OP((std::get<1>(unique_all(in[0]))), ({x}), int64, {5}, {5, 2, 0, 1, 4});
  EXPECT_OP((std::get<2>(unique_all(in[0]))), ({x}), int64, {2, 3}, {2, 3, 1, 2, 4, 0});
  EXPECT_OP((std::get<3>(unique_all(in[0]))), ({x}), int64, {5}, {1, 1, 2, 1, 1});
  EXPECT_OP((unique_counts(in[0]).second), ({none}), int64, {0}, {});
  EXPECT_OP((unique_inverse(in[0]).second), ({none}), int64, {0, 2}, {});
}

TEST(TakeAlongAxis, BroadcastsTheOtherAxes) {
  const Tensor x = tensor<double>({{1, 2, 3}, {4, 5, 6}}).astype(float16);
  const Tensor each = tensor<int>({{2, -3}, {1, 1}});
  const Tensor shared = tensor<int64_t>({{1}, {0}, {-1}});
  EXPECT_OP((take_along_axis(in[0], in[1])), ({x, each}), float16, {2, 2}, {3, 1, 5, 5});
  EXPECT_OP((take_along_axis(in[0], in[1], 0)), ({x, shared}), float16, {3, 3},
            {4, 5, 6, 1, 2, 3, 4, 5, 6});
  EXPECT_OP((take_along_axis(in[0][Slice(0, 1)], in[1])), ({x, each}), float16, {2, 2},
            {3, 1, 2, 2});
  EXPECT_OP_ERROR((take_along_axis(in[0], in[1] + 1)), ({x, each}),
                  "take_along_axis(float16[2,3], int32[2,2]): index 3 is out of range for axis 1 "
                  "with extent 3");
  EXPECT_OP_ERROR(
      (take_along_axis(in[0], in[1][0])), ({x, each}),
      "take_along_axis(float16[2,3], int32[2]): the indices must have the rank of the tensor");
}

TEST(GatherNd, ReadsTuplesAfterTheBatch) {
  const Tensor x = tensor<int>({{{0, 1}, {2, 3}, {4, 5}}, {{6, 7}, {8, 9}, {10, 11}}});
  const Tensor tuples = tensor<int64_t>({{1, -1}, {0, 1}});
  // The rank of the result depends on the last extent, so that has to be known.
  EXPECT_OP((gather_nd(in[0], reshape(in[1], {-1, 2}))), ({x, tuples}), int32, {2, 2},
            {10, 11, 2, 3});
  EXPECT_OP((gather_nd(in[0], reshape(in[1], {-1, 2}), 1)), ({x, tuples}), int32, {2}, {3, 7});
  EXPECT_OP((gather_nd(in[0], reshape(in[1], {2, -1, 1}), 1)), ({x, tuples}), int32, {2, 2, 2},
            {2, 3, 4, 5, 6, 7, 8, 9});
  EXPECT_OP_ERROR(
      (gather_nd(in[0], reshape(in[1], {-1, 2}) * 2)), ({x, tuples}),
      "gather_nd(int32[2,3,2], int64[2,2]): index 2 is out of range for axis 0 with extent 2");
  EXPECT_OP_ERROR((gather_nd(in[0], reshape(in[1], {-1, 4}))), ({x, tuples}),
                  "gather_nd(int32[2,3,2], int64[1,4]): too many indices: 4 for rank 3");
  EXPECT_OP_ERROR((gather_nd(in[0], reshape(in[1], {-1, 1}), 1)), ({x, tuples}),
                  "gather_nd(int32[2,3,2], int64[4,1]): the batch shapes [2] and [4] differ");
}

TEST(Scatter, CombinesDuplicatesInOrder) {
  const Tensor x = tensor<double>({{1, 2, 3}, {4, 5, 6}});
  const Tensor places = tensor<int64_t>({{0, 0, -1}, {1, 1, 1}});
  const Tensor updates = tensor<double>({{1e+16, -1e+16, kNan}, {7, -2, 3}});
  const Tensor flags = tensor<double>({{0, 0, 1}, {0, 1, 0}}).astype(bool_);
  EXPECT_OP((scatter(in[0], in[1], in[2], 1, kAdd)), ({x, places, updates}), float64, {2, 3},
            {0, 2, kNan, 4, 13, 6});
  EXPECT_OP((scatter(in[0], in[1], in[2], 1, kMultiply)), ({x, places, updates}), float64, {2, 3},
            {-1e+32, 2, kNan, 4, -210, 6});
  EXPECT_OP((scatter(in[0], in[1], in[2], 1, kMax)), ({x, places, updates}), float64, {2, 3},
            {1e+16, 2, kNan, 4, 7, 6});
  EXPECT_OP((scatter(in[0], in[1], in[2], 1, kMin)), ({x, places, updates}), float64, {2, 3},
            {-1e+16, 2, kNan, 4, -2, 6});
  EXPECT_OP((scatter(in[0], in[1], in[2], 1, kReplace)), ({x, places, updates}), float64, {2, 3},
            {-1e+16, 2, kNan, 4, 3, 6});
  EXPECT_OP((scatter(in[0], in[1], 10, 0)), ({x, places}), float64, {2, 3},
            {11, 12, 3, 14, 15, 26});
  EXPECT_OP((scatter(in[0], in[1], true)), ({flags, places}), bool_, {2, 3}, {1, 0, 1, 0, 1, 0});
  EXPECT_OP_ERROR((scatter(in[0], in[1] - 3, 1)), ({x, places}),
                  "scatter(float64[2,3], int64[2,3], int32 number): index -4 is out of range for "
                  "axis 1 with extent 3");
  EXPECT_OP_ERROR((scatter(in[0], in[0], 0.5)), ({places}),
                  "scatter(int64[2,3], int64[2,3], float64 number): the updates are of a kind that "
                  "int64 cannot hold");
}

TEST(ScatterNd, CombinesRowsOrElements) {
  const Tensor x = tensor<double>({{1, 2}, {3, 4}, {5, 6}}).astype(uint8);
  const Tensor places = tensor<int>({2, 0, -1, 0});
  const Tensor row = tensor<double>({200, 1}).astype(uint8);
  EXPECT_OP((scatter_nd(in[0], reshape(in[1], {-1, 1}), in[2])), ({x, places, row}), uint8, {3, 2},
            {145, 4, 3, 4, 149, 8});
  EXPECT_OP((scatter_nd(in[0], reshape(in[1], {-1, 2}), in[2], kMin)), ({x, places, row}), uint8,
            {3, 2}, {1, 2, 3, 4, 1, 6});
  EXPECT_OP_ERROR(
      (scatter_nd(in[0], reshape(in[1], {-1, 2}), in[1])), ({x, places}),
      "scatter_nd(uint8[3,2], int32[2,2], int32[4]): the shape [4] does not broadcast to [2]");
}

TEST(Segments, TakeUnsortedIdsAndEmptySegments) {
  const Tensor x = tensor<double>({{1, -kInf}, {2, 3}, {4, -kInf}});
  const Tensor whole = tensor<double>({5, -7, 100}).astype(int8);
  const Tensor ids = tensor<int>({2, 0, 2});
  EXPECT_OP((segment_sum(in[0], in[1], 3)), ({x, ids}), float64, {3, 2}, {2, 3, 0, 0, 5, -kInf});
  EXPECT_OP((segment_prod(in[0], in[1], 3)), ({whole, ids}), int64, {3}, {-7, 1, 500});
  EXPECT_OP((segment_mean(in[0], in[1], 3)), ({whole, ids}), float64, {3}, {-7, kNan, 52.5});
  EXPECT_OP((segment_max(in[0], in[1], 3)), ({x, ids}), float64, {3, 2},
            {2, 3, -1.7976931348623157e+308, -1.7976931348623157e+308, 4, -kInf});
  EXPECT_OP((segment_min(in[0], in[1], 3)), ({whole, ids}), int8, {3}, {-7, 127, 5});
  EXPECT_OP((segment_min(in[0].astype(int64), in[1], 3)), ({whole, ids}), int64, {3},
            {-7, 9.223372036854776e+18, 5});
  EXPECT_OP_ERROR((segment_sum(in[0], in[1], 2)), ({x, ids}),
                  "segment_sum(float64[3,2], int32[3]): id 2 is out of range for 2 segments");
  EXPECT_OP_ERROR((segment_max(in[0], in[1] - 1, 3)), ({x, ids}),
                  "segment_max(float64[3,2], int32[3]): the ids include -1, which is negative");
  EXPECT_OP_ERROR((segment_sum(in[0][0], in[1], 3)), ({x, ids}),
                  "segment_sum(float64[2], int32[3]): there are 3 ids for 2 rows");
}

TEST(Bincount, IsAsLongAsItsLargestElementNeeds) {
  const Tensor x = tensor<int64_t>({3, 0, 3, 1});
  const Tensor weights = tensor<double>({0.5, 2, 0.25, -1}).astype(float32);
  const Tensor none = zeros({0}, int32);
  EXPECT_OP((bincount(in[0])), ({x}), int64, {4}, {1, 1, 0, 2});
  EXPECT_OP((bincount(in[0], in[1], 6)), ({x, weights}), float64, {6}, {2, -1, 0, 0.75, 0, 0});
  EXPECT_OP((bincount(in[0], 2)), ({none}), int64, {2}, {0, 0});
  EXPECT_OP_ERROR((bincount(in[0])), ({weights}),
                  "bincount(float32[4]): the elements must be integers of rank 1");
  EXPECT_OP_ERROR((bincount(in[0] + (INT64_MAX - 3))), ({x}),
                  "bincount(int64[4]): the shape [9223372036854775807] is too large");
}

TEST(OneHot, AddsAnAxis) {
  const Tensor x = tensor<int>({{2, -3}});
  EXPECT_OP((one_hot(in[0], 3)), ({x}), float32, {1, 2, 3}, {0, 0, 1, 1, 0, 0});
  EXPECT_OP((one_hot(in[0], 2, bool_)), ({scalar(1)}), bool_, {2}, {0, 1});
  EXPECT_OP_ERROR((one_hot(in[0], 2)), ({x}),
                  "one_hot(int32[1,2]): index -3 is out of range for axis 2 with extent 2");
}

TEST(SortingAndGathering, FollowChangingSizesAndCheckBeforeTheyRead) {
  const auto eager = [](const Tensor& x, const Tensor& indices) {
    const staged::Frame frame(__FILE__, __LINE__, "op", 0, 0);
    const Tensor best = top_k(x, x.size(1) / 2).second;
    return Tensors{sort(x, 0),
                   argsort(x),
                   best,
                   take_along_axis(x, indices),
                   scatter(x, indices, take_along_axis(x, indices)),
                   segment_max(x, indices[{Slice(), 0}], x.size(1)),
                   unique_counts(indices).second};
  };
  const auto compiled = to_static(eager);
  RandomGenerator random(1);
  for (const int64_t n : {20, 34, 1, 300, 58, 2}) {
    const Tensor x = random.normal({n + 3, n});
    const Tensor indices = random.integers(0, n, {n + 3, 2 * n});
    const Tensors expected = eager(x, indices);
    const Tensors actual = compiled(x, indices);
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TENSOR(actual[i], expected[i].dtype(), expected[i].shape(),
                    expected[i].to_vector<double>())
          << n << ' ' << i;
    }
    EXPECT_THROW(compiled(x, indices + (int64_t{1} << 40)), Error);
  }
}

}  // namespace
}  // namespace dy2st::tensor_test
