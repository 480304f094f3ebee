// Ragged tensors by example, and every error that they give.
#include <cfloat>
#include <cstring>
#include <sstream>

#include "dy2st/testing.h"
#include "tests/frontend/tensor/tensor_test_util.h"

namespace dy2st {
namespace {

using tensor_test::kInf;
using tensor_test::kNan;
using R = RaggedTensor;

RaggedTensor sample() { return ragged<float>({{7, 8}, {}, {9}, {}}); }
RaggedTensor deep() { return ragged<int>({{{1, 2}, {3}}, {}, {{}, {4, 5, 6}}}); }
Tensor i64(const std::vector<int64_t>& values) { return tensor(values); }

std::string text(const RaggedTensor& x) { return (std::ostringstream() << x).str(); }

TEST(Ragged, HasTheParts) {
  const RaggedTensor x = deep();
  EXPECT_EQ(x.dtype(), int32);
  EXPECT_EQ(x.ndim(), 3);
  EXPECT_EQ(x.ragged_rank(), 2);
  EXPECT_EQ(x.nrows(), 3);
  EXPECT_TENSOR(x.flat_values(), int32, {6}, {1, 2, 3, 4, 5, 6});
  EXPECT_TENSOR(x.row_splits(), int64, {4}, {0, 2, 2, 4});
  EXPECT_TENSOR(x.values().row_lengths(), int64, {4}, {2, 1, 0, 3});
  EXPECT_TENSOR(x.values().value_rowids(), int64, {6}, {0, 0, 1, 3, 3, 3});
  EXPECT_EQ(x.astype(float64).dtype(), float64);
  EXPECT_TRUE(sum(x) == 21);
  EXPECT_FALSE(any(x > 6));
}

TEST(Ragged, ComesFromListsAndGoesBack) {
  const std::vector<std::vector<std::vector<int>>> lists = {{{1, 2}, {3}}, {}, {{}, {4, 5, 6}}};
  EXPECT_EQ((deep().to_lists<int, 3>()), lists);
  EXPECT_EQ((ragged<double>(lists).to_lists<int, 3>()), lists);
  const std::vector<std::vector<bool>> flags = {{true}, {}, {false, true}};
  EXPECT_EQ(ragged(flags).dtype(), bool_);
  EXPECT_EQ(ragged(flags).to_lists<bool>(), flags);

  const RaggedTensor points = ragged<int>({{{1, 2}, {3, 4}}, {}, {{5, 6}}}, 1);
  EXPECT_TENSOR(points.flat_values(), int32, {3, 2}, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ((points.to_lists<int, 3>()[2][0]), (std::vector{5, 6}));
  EXPECT_THAT((points[{Slice(), Slice(), 1}]), RaggedEq({{2, 4}, {}, {6}}));
  EXPECT_THAT(take(points, i64({1, 0}), 2), RaggedEq({{{2, 1}, {4, 3}}, {}, {{6, 5}}}));
}

TEST(Ragged, BracesMeanWhatTheyShow) {
  EXPECT_EQ(text(ragged<int>({{1}, {}, {2}})), "[[1], [], [2]]");
  EXPECT_EQ(text(ragged<int>({{}, {}})), "[[], []]");
  EXPECT_EQ(ragged<int>({{}, {}}).ragged_rank(), 1);
  EXPECT_EQ(text(ragged<int>({{{1}}})), "[[[1]]]");
  EXPECT_EQ(text(ragged<int>({{}})), "[[]]");
  EXPECT_EQ(ragged<int>({1, 2}).ragged_rank(), 0);
  EXPECT_EQ(ragged<int>({}, 2).ndim(), 3);
  EXPECT_EQ(ragged(std::vector<std::vector<float>>()).ragged_rank(), 1);
}

TEST(Ragged, EmptyRowsReduceToTheIdentity) {
  const RaggedTensor x = sample();
  EXPECT_TENSOR(sum(x, 1).to_tensor(), float32, {4}, {15, 0, 9, 0});
  EXPECT_TENSOR(prod(x, 1).to_tensor(), float32, {4}, {56, 1, 9, 1});
  EXPECT_TENSOR(mean(x, 1).to_tensor(), float32, {4}, {7.5, kNan, 9, kNan});
  EXPECT_TENSOR(min(x, 1).to_tensor(), float32, {4}, {7, FLT_MAX, 9, FLT_MAX});
  EXPECT_TENSOR(max(x.astype(int32), 1).to_tensor(), int32, {4}, {8, INT32_MIN, 9, INT32_MIN});
  EXPECT_TENSOR(max(x[1]).to_tensor(), float32, {}, {-FLT_MAX});
  EXPECT_TENSOR(sum(x, 0).to_tensor(), float32, {2}, {16, 8});
  EXPECT_TENSOR(mean(x.astype(int32), 0).to_tensor(), float64, {2}, {8, 8});
  EXPECT_TENSOR(sum(x > 7, 1).to_tensor(), int64, {4}, {1, 0, 1, 0});
  EXPECT_THAT(max(ragged<float>({{-kInf}, {1, kNan, 2}}), 1), RaggedEq({-kInf, kNan}));
}

// The lengths lie around each size at which a kernel changes its way, and the longest row is shared
// among threads.
TEST(Ragged, ARowReducesBitForBitAsATensorDoes) {
  std::vector<int64_t> lengths = {4095, 4096, 4097, 300'000, 127, 128, 129, 0, 9000};
  for (const int longest : {3, 5, 9, 33, 70}) {
    for (int i = 0; i < 150; ++i) lengths.push_back(i * 11 % (longest + 1));
  }
  const auto total = sum(i64(lengths)).item<int64_t>();
  for (const DType dtype : {float32, float64, int32, int64}) {
    for (const Shape& shape : {Shape{total}, Shape{total, 3}}) {
      const Tensor values = (RandomGenerator().normal(shape, float64) * 1000).astype(dtype);
      const RaggedTensor x = R::from_row_lengths(values, i64(lengths));
      const Tensor sums = sum(x, 1).to_tensor();
      const Tensor highest = max(x, 1).to_tensor();
      const Tensor lowest = min(x, 1).to_tensor();
      for (int i = 0; i < x.nrows(); ++i) {
        const Tensor row = x[i].to_tensor();
        EXPECT_TRUE(all(sums[i] == sum(row, 0))) << dtype << shape << lengths[i];
        if (lengths[i] == 0) continue;
        EXPECT_TRUE(all((highest[i] == max(row, 0)) & (lowest[i] == min(row, 0))))
            << dtype << shape << lengths[i];
      }
    }
  }
}

TEST(Ragged, ShortRowsIgnoreTheirNeighbours) {
  const Tensor pattern = tensor({-0., -0., kNan, 0., -0., kInf, -kInf}).astype(float32);
  const Tensor repeats = arange(7 * 40) % 7;
  const RaggedTensor x =
      R::from_row_lengths(pattern[repeats], i64({2, 1, 0, 2, 1, 1})[arange(6 * 40) % 6]);
  const Slice first(0, 6);
  // Dividing tells the two zeros apart.
  EXPECT_THAT(1 / sum(x, 1)[first], RaggedEq({kInf, kNan, kInf, kInf, 0, 0}));
  EXPECT_THAT(1 / max(x, 1)[first], RaggedEq({-kInf, kNan, 1 / -FLT_MAX, kInf, 0, 0}));
  EXPECT_THAT(1 / min(x, 1)[first], RaggedEq({-kInf, kNan, 1 / FLT_MAX, -kInf, 0, 0}));
  EXPECT_THAT(any(x, 1)[first], RaggedEq({false, true, false, false, true, true}));
  EXPECT_THAT(all(x, 1)[first], RaggedEq({false, true, true, false, true, true}));
}

TEST(Ragged, ReducesARowOfMillions) {
  const Tensor values = RandomGenerator().normal({5'000'000});
  const RaggedTensor x = R::from_row_lengths(values, i64({1, 4'999'999}));
  EXPECT_THAT(sum(x, 1)[1], RaggedEq(sum(values[Slice(1)])));
  EXPECT_THAT(max(x, 1)[1], RaggedEq(max(values[Slice(1)])));
  EXPECT_THAT(sum(x > 0, 1)[1], RaggedEq(sum(values[Slice(1)] > 0)));
}

TEST(Ragged, ElementwiseOpsAreThoseOfTheFlatValues) {
  const RaggedTensor x = deep();
  const RaggedTensor y = ragged<int>({{{3, 2}, {1}}, {}, {{}, {2, 7, 4}}});
  const auto results = [](auto a, const auto& b) {
    std::vector<RaggedTensor> all = {a + b,
                                     a - b,
                                     a * b,
                                     a / b,
                                     a % b,
                                     a & b,
                                     a | b,
                                     a ^ b,
                                     a == b,
                                     a != b,
                                     a<b, a <= b, a>
                                         b,
                                     a >= b,
                                     -a,
                                     ~a,
                                     2 - a,
                                     a / 2.5,
                                     abs(3 - a),
                                     square(a),
                                     sign(a - b),
                                     floor(a / b),
                                     ceil(a / b),
                                     sqrt(a),
                                     exp(a),
                                     log(a),
                                     log1p(a),
                                     sin(a),
                                     cos(a),
                                     tanh(a),
                                     erf(a),
                                     sigmoid(a),
                                     relu(a - b),
                                     gelu(a),
                                     isnan(log(a - b)),
                                     isfinite(log(a - b)),
                                     logical_not(a - b),
                                     zeros_like(a),
                                     ones_like(a),
                                     full_like(a, 4),
                                     pow(a, b),
                                     floor_divide(a, b),
                                     maximum(a, b),
                                     minimum(3, b),
                                     where(a > b, a, -1),
                                     clip(a, 2, b)};
    for (const auto& step : {a += b, a *= b, a -= 1, a %= 7, a |= b, a &= 6, a ^= b})
      all.emplace_back(step);
    auto real = a.astype(float32);
    all.emplace_back(real /= b);
    return all;
  };
  const std::vector<RaggedTensor> actual = results(x, y);
  const std::vector<RaggedTensor> flat = results(x.flat_values(), y.flat_values());
  for (size_t i = 0; i < actual.size(); ++i) {
    EXPECT_THAT(actual[i], AllClose(x.with_flat_values(flat[i].to_tensor()), 0, 0)) << i;
  }
}

TEST(Ragged, MeetsDenseTensors) {
  const RaggedTensor even = ragged<int>({{1, 2}, {3, 4}});
  EXPECT_THAT(even * tensor({10, 100}), RaggedEq({{10, 200}, {30, 400}}));
  EXPECT_THAT(even + even.to_tensor(), RaggedEq({{2, 4}, {6, 8}}));
  EXPECT_THAT(concat({sample(), ones({4, 1})}, 1), RaggedEq({{7, 8, 1}, {1}, {9, 1}, {1}}));
  EXPECT_THAT(concat(std::vector<R>{zeros({1, 3}), even}), RaggedEq({{0, 0, 0}, {1, 2}, {3, 4}}));
  EXPECT_THAT(take(eye(2), ragged<int>({{1}, {}, {0, -1}})),
              RaggedEq({{{0, 1}}, {}, {{1, 0}, {0, 1}}}));
  EXPECT_THAT((sample()[{i64({2, 0}), Slice(-1)}]), RaggedEq({{9}, {8}}));
  EXPECT_THAT(sample()[sample().row_lengths() > 0], RaggedEq({{7, 8}, {9}}));
}

TEST(Ragged, LeavesFunctionsOfTensorsAlone) {
  const auto function = relu;
  static_assert(std::is_same_v<decltype(concat({})), Tensor>);
  static_assert(std::is_same_v<decltype(concat({Tensor(), Tensor()}) + 1), Tensor>);
  EXPECT_TENSOR(function(scalar(-1)), int32, {}, {0});
}

TEST(Ragged, PadsAndUnpads) {
  const RaggedTensor points = ragged<int>({{{1, 2}}, {}}, 1);
  EXPECT_TENSOR(points.to_tensor(tensor({8, 9})), int32, {2, 1, 2}, {1, 2, 8, 9});
  EXPECT_THAT(R::from_tensor(tensor({{0, 1, 0}, {0, 0, 0}}), 0), RaggedEq({{0, 1}, {}}));
  EXPECT_THAT(R::from_tensor(sample().to_tensor(kNan), kNan), RaggedEq(sample()));
  EXPECT_THAT(R::from_tensor(tensor({{{1, 0}, {0, 0}}}), 0), RaggedEq({{{1, 0}}}));
}

TEST(Ragged, RangesBroadcastAndReachTheEndsOfInt64) {
  EXPECT_THAT(ragged_range(i64({2, 0, -1, 1})), RaggedEq({{0, 1}, {}, {}, {0}}));
  EXPECT_THAT(ragged_range(3, 0, -2), RaggedEq({{3, 1}}));
  EXPECT_THAT(ragged_range(INT64_MIN, INT64_MAX, INT64_MAX),
              RaggedEq({{INT64_MIN, -1, INT64_MAX - 1}}));
  EXPECT_THAT(ragged_range(INT64_MAX, INT64_MIN, INT64_MIN), RaggedEq({{INT64_MAX, -1}}));
}

TEST(Ragged, KeepsItsSplitsWhenTheirMemoryChanges) {
  std::vector<int64_t> splits = {0, 1, 2};
  const RaggedTensor x = R::from_row_splits(arange(2), from_memory(splits, {3}));
  splits[1] = 1000;
  EXPECT_THAT(x, RaggedEq({{0}, {1}}));
}

TEST(Ragged, Prints) {
  EXPECT_EQ(text(sample() / 2), "[[3.5, 4.0], [], [4.5], []]");
  EXPECT_EQ(text(deep() > 4), "[[[False, False], [False]], [], [[], [False, True, True]]]");
  EXPECT_EQ(text(sum(deep())), "21");
  EXPECT_EQ(text(R::from_row_lengths(transpose(tensor({{1, 2}, {3, 4}})), i64({2}))),
            "[[[1, 3], [2, 4]]]");
  EXPECT_EQ(text(ragged_range(i64({1001, 2}))), "[[0, 1, 2, ..., 998, 999, 1000], [0, 1]]");
  EXPECT_EQ(text(ragged_range(zeros({1001}, int64))), "[[], [], [], ..., [], [], []]");
}

TEST(RaggedErrors, BadSplits) {
  const auto from = [](const Tensor& splits) { return R::from_row_splits(ones({3}), splits); };
  EXPECT_ERROR(from(i64({})), "from_row_splits: the splits are empty, but must start with 0");
  EXPECT_ERROR(from(i64({1, 3})), "from_row_splits: the splits must start with 0, not 1");
  EXPECT_ERROR(from(i64({0, 2, 1, 3})),
               "from_row_splits: the splits must not decrease, but 2 is followed by 1 at index 2");
  EXPECT_ERROR(from(i64({0, 2})), "from_row_splits: the splits end at 2, but there are 3 values");
  EXPECT_ERROR(from(ones({2})),
               "from_row_splits: the splits must be integers of rank 1, not float32[2]");
  EXPECT_ERROR(from(scalar(0)),
               "from_row_splits: the splits must be integers of rank 1, not int32[]");
  EXPECT_ERROR(R::from_row_splits(scalar(1), i64({0})),
               "from_row_splits: a tensor of rank 0 has no rows");
}

TEST(RaggedErrors, BadLengths) {
  const auto from = [](const Tensor& lengths) { return R::from_row_lengths(ones({3}), lengths); };
  EXPECT_ERROR(from(i64({4, -1})), "from_row_lengths: row 1 has the negative length -1");
  EXPECT_ERROR(from(i64({1, 1})),
               "from_row_lengths: the lengths add up to 2, but there are 3 values");
  EXPECT_ERROR(from(i64({INT64_MAX, INT64_MAX, 5})),
               "from_row_lengths: the row lengths add up to more than int64 holds");
  EXPECT_ERROR(R::from_tensor(ones({2, 3}), i64({1})),
               "from_tensor: there are 1 lengths for 2 rows");
  EXPECT_ERROR(R::from_tensor(ones({2, 3}), i64({3, 4})),
               "from_tensor: row 1 has length 4, which is not from 0 to 3");
  EXPECT_ERROR(R::from_tensor(ones({2}), 0),
               "from_tensor: the padded values need two dense axes, but are float32[2]");
}

TEST(RaggedErrors, BadRowIds) {
  const auto from = [](const std::vector<int64_t>& ids, const auto&... nrows) {
    return R::from_value_rowids(ones({2}), i64(ids), nrows...);
  };
  EXPECT_ERROR(from({0}), "from_value_rowids: there are 1 row ids for 2 values");
  EXPECT_ERROR(
      from({1, 0}),
      "from_value_rowids: the row ids must not decrease, but 1 is followed by 0 at index 1");
  EXPECT_ERROR(from({-1, 0}), "from_value_rowids: the row id -1 is negative");
  EXPECT_ERROR(from({0, 2}, 2), "from_value_rowids: the row id 2 is not below nrows, which is 2");
  EXPECT_ERROR(from({0, 2}, -1), "from_value_rowids: nrows is -1, which is negative");
  EXPECT_ERROR(from({0, 2}, 3.5), "from_value_rowids: nrows must be an integer");
  EXPECT_ERROR(from({0, INT64_MAX}),
               "from_value_rowids: the shape [9223372036854775807] is too large");
}

TEST(RaggedErrors, BadLists) {
  EXPECT_ERROR(ragged<int>({{1}, 2}), "ragged: numbers and lists are mixed along axis 0");
  EXPECT_ERROR(ragged<int>({{1}, {{}}}), "ragged: numbers and lists are mixed along axis 1");
  EXPECT_ERROR(ragged<int>({{1}, {2}}, 2), "ragged: the ragged rank 2 is not from 0 to 1");
  EXPECT_ERROR(ragged<int>({{1}, {2, 3}}, 0),
               "ragged: axis 1 is to be dense, but has lists of lengths 1 and 2");
  EXPECT_ERROR(deep().to_lists<int>(),
               "to_lists(): the tensor has rank 3, but the lists have depth 2");
}

TEST(RaggedErrors, BadIndices) {
  const RaggedTensor x = sample();
  EXPECT_ERROR(x[4], "operator[]: index 4 is out of range for axis 0 with extent 4");
  EXPECT_ERROR(x[i64({0, -5})], "operator[]: index -5 is out of range for axis 0 with extent 4");
  EXPECT_ERROR((x[{0, 0, 0}]), "operator[]: too many indices: 3 for rank 2");
  EXPECT_ERROR((x[{Slice(), 0}]),
               "operator[]: axis 1 is ragged, so it can be sliced but has no fixed column to take");
  EXPECT_ERROR(take(x, i64({0}), 1),
               "take: axis 1 is ragged, so it can be sliced but has no fixed column to take");
  EXPECT_ERROR((x[{Slice(), Slice(0, 1, 0)}]), "operator[]: the step of a slice cannot be 0");
  EXPECT_ERROR(x[x], "operator[]: the index float32[3] does not hold integers");
  EXPECT_ERROR(x[deep() > 0], "operator[]: a mask of rank 3 does not fit rank 2");
  EXPECT_ERROR(x[ones({3}, bool_)], "operator[]: the operands have 4 and 3 rows");
  EXPECT_ERROR((x[{zeros({1, 1}, int32), Slice()}]),
               "operator[]: the index int32[1,1] has to have rank 1 if others follow it");
  EXPECT_ERROR(
      (ragged<int>({{{1}}}, 1)[{Slice(), Slice(), i64({0})}]),
      "operator[]: an index tensor or a mask has to come first; use take for an inner axis");
}

TEST(RaggedErrors, OperandsThatDoNotFit) {
  const RaggedTensor x = sample();
  EXPECT_ERROR(x + x[Slice(1)], "operator+: the operands have 4 and 3 rows");
  EXPECT_ERROR(x * ragged<int>({{1, 2}, {3}, {}, {}}),
               "operator*: row 1 along axis 1 has length 0 in one operand and 1 in another");
  EXPECT_ERROR(x + deep(),
               "operator+: an operand of rank 2 does not broadcast with a ragged one of rank 3");
  EXPECT_ERROR(x + ones({1, 1, 1}),
               "operator+: an operand of rank 3 does not broadcast with a ragged one of rank 2");
  EXPECT_ERROR(x + ones({3, 1}), "operator+: the extent 3 does not broadcast to 4 rows");
  EXPECT_ERROR(
      x - sum(x, 1),
      "operator-: the extent 4 does not broadcast to row 0 along axis 1, which has length 2");
  RaggedTensor dense = ones({4, 1});
  EXPECT_ERROR(dense += x,
               "operator+=: the right operand has ragged rank 1, and the left one only 0");
  EXPECT_ERROR(concat({x, deep()}), "concat: tensor 1 has rank 3 and tensor 0 has rank 2");
  EXPECT_ERROR(concat({x, x[Slice(1)]}, 1), "concat: the operands have 4 and 3 rows");
  EXPECT_ERROR(concat({deep(), deep()[{Slice(), Slice(1)}]}, 2),
               "concat: row 0 along axis 1 has length 2 in one operand and 1 in another");
  EXPECT_ERROR(concat(std::vector<R>()), "concat: there must be at least one tensor");
  EXPECT_ERROR(x.with_flat_values(ones({2})),
               "with_flat_values(float32[2]): the rows hold 3 values, not 2");
  EXPECT_ERROR(x.to_tensor(ones({2})), "to_tensor: the shape [2] does not broadcast to []");
  EXPECT_ERROR(sum(x, 2), "sum: axis 2 is out of range for rank 2");
  EXPECT_ERROR(x[0].row_splits(), "row_splits(float32[2]): ragged rank 0 has no partition");
  EXPECT_THROW(RaggedTensor() + 1, Error);
}

TEST(RaggedErrors, BadRanges) {
  EXPECT_ERROR(ragged_range(0, 1, i64({1, 0})),
               "ragged_range(int32 number, int32 number, int64[2]): row 1 has a step of 0");
  EXPECT_ERROR(
      ragged_range(kNan),
      "ragged_range(int32 number, float64 number, int32 number): row 0 has a length of NaN");
  EXPECT_ERROR(
      ragged_range(ones({1, 1})),
      "ragged_range(int32 number, float32[1,1], int32 number): the operands must have rank 0 or 1");
  EXPECT_THROW(ragged_range(INT64_MIN, INT64_MAX), Error);
  EXPECT_THROW(ragged_range(full({8}, kInf)), Error);
}

}  // namespace
}  // namespace dy2st
