#include <cstdint>
#include <limits>
#include <vector>

#include "tests/runtime/arrays.h"

namespace dy2st::runtime::test {
namespace {

ArrayPtr reduce_segments(Op op, const ArrayPtr& x, const std::vector<int64_t>& splits) {
  return run(Op::kReduceSegments, {x, make(splits)},
             {static_cast<int64_t>(op), std::ssize(splits) - 1});
}

class Segments : public EveryIsa {};
INSTANTIATE_TEST_SUITE_P(, Segments, EveryIsa::all(), EveryIsa::name);

template <class T>
void expect_each_as_a_tensor(int64_t width) {
  std::vector<int64_t> splits = {0};
  for (int64_t length = 1; length < 70; ++length) splits.push_back(splits.back() + length);
  for (const int64_t length : {129, 4096, 9000, 1}) splits.push_back(splits.back() + length);
  const ArrayPtr x = random<T>({splits.back(), width}, Layout::kPadded);
  for (const Op op : {Op::kSum, Op::kMax, Op::kMin}) {
    if (op == Op::kSum && std::is_same_v<T, int32_t>) continue;  // That widens.
    std::vector<T> expected;
    for (size_t i = 1; i < splits.size(); ++i) {
      const ArrayPtr rows =
          run(Op::kSlice, {x}, {splits[i - 1], 1, splits[i] - splits[i - 1], 0, 1, width});
      for (const T value : read<T>(run(op, {rows}, {0}))) expected.push_back(value);
    }
    EXPECT_TRUE(holds(reduce_segments(op, x, splits), expected)) << describe(x) << info(op).name;
  }
}

TEST_P(Segments, EachIsReducedAsATensorOfItsRowsIs) {
  for (const int64_t width : {1, 3, 20}) {
    expect_each_as_a_tensor<float>(width);
    expect_each_as_a_tensor<double>(width);
    expect_each_as_a_tensor<int32_t>(width);
    expect_each_as_a_tensor<int64_t>(width);
  }
}

TEST_P(Segments, Int32IsSummedAsInt64) {
  using Limits = std::numeric_limits<int32_t>;
  for (const int32_t extreme : {Limits::min(), Limits::max(), -1}) {
    for (const int64_t length : {3, 100'003}) {
      std::vector<int32_t> terms(length + 1, extreme);
      terms.back() = 7;
      EXPECT_TRUE(holds<int64_t>(
          reduce_segments(Op::kSum, make<int32_t>(terms), {0, length, length, length + 1}),
          {extreme * length, 0, 7}));
    }
  }
}

TEST_P(Segments, AnEmptyOneGivesTheIdentityOrAFiniteBound) {
  using Limits = std::numeric_limits<float>;
  const ArrayPtr x = make<float>({2, 3, -4});
  const std::vector<int64_t> splits = {0, 0, 2, 3, 3};
  EXPECT_TRUE(holds<float>(reduce_segments(Op::kSum, x, splits), {0, 5, -4, 0}));
  EXPECT_TRUE(holds<float>(reduce_segments(Op::kMultiply, x, splits), {1, 6, -4, 1}));
  EXPECT_TRUE(holds<float>(reduce_segments(Op::kMax, x, splits),
                           {Limits::lowest(), 3, -4, Limits::lowest()}));
  EXPECT_TRUE(
      holds<float>(reduce_segments(Op::kMin, x, splits), {Limits::max(), 2, -4, Limits::max()}));
  EXPECT_TRUE(holds<Bool>(reduce_segments(Op::kMin, make<Bool>({1, 0, 1}), splits), {1, 0, 1, 1}));
  EXPECT_TRUE(holds<float>(reduce_segments(Op::kSum, make<float>({}), {0}), {}));
}

}  // namespace
}  // namespace dy2st::runtime::test
