// The ops that take options, lists or narrow dtypes, under tensor-dependent control.
#include "tests/parity/parity.h"

using namespace dy2st;
using namespace parity_test;

namespace {

TEST(Operators, ALayerRunsInALoop) {
  const auto fn = [](Tensor x) {
    Tensor image = reshape(x, {1, 1, -1});
    while (max(image) < 20) {
      image = nn::max_pool(relu(nn::conv(image, ones({1, 1, 3}), {.padding = nn::Padding::same()})),
                           2, {.stride = 1, .padding = nn::Padding::same()});
    }
    int axis = image.ndim() - 2;
    const Tensor rows = sum(image, {axis});
    --axis;
    return sum(rows, axis);
  };
  expect_one_graph(fn, {f32({1, 0, 0}), f32({9, 9, 9})}, {"[3] 34 34 21", "[3] 27 27 18"},
                   {.min_whiles = 1});
}

TEST(Operators, AnOptionThatDependsOnATensorIsNeverStale) {
  const auto fn = [](Tensor x) {
    nn::PoolOptions options;
    if (x[0] > 0) options.ceil_mode = true;
    return nn::max_pool(reshape(x, {1, 1, 3}), 2, options);
  };
  expect_never_wrong(fn, {f32({1, 2, 3}), f32({-1, 2, 3})}, {"[1,1,2] 2 3", "[1,1,1] 2"});
  const auto strided = [](Tensor x) {
    nn::PoolOptions options;
    if (x[0] > 0) options.stride = 1;
    return nn::max_pool(reshape(x, {1, 1, 3}), 2, options);
  };
  expect_never_wrong(strided, {f32({1, 2, 3}), f32({-1, 2, 3})}, {"[1,1,2] 2 3", "[1,1,1] 2"});
  const auto given = [](Tensor x) {
    return nn::max_pool(reshape(x, {1, 1, 3}), 2,
                        {.stride = x[0].item<int>(), .ceil_mode = x[1].item<bool>()});
  };
  expect_never_wrong(given, {f32({1, 0, 3}), f32({2, 0, 3}), f32({2, 1, 3})},
                     {"[1,1,2] 1 3", "[1,1,1] 2", "[1,1,2] 2 3"});
}

TEST(Operators, SeveralResultsLeaveALoop) {
  const auto fn = [](Tensor x) {
    while (sum(x) < 100) {
      const auto [values, indices] = top_k(x, 2);
      x = scatter(x, indices, values * einsum("i,i", {values, ones({2})}));
    }
    return x;
  };
  expect_one_graph(fn, {f32({1, 2, 3}), f32({90, 9, 8})}, {"[3] 1 372 558", "[3] 90 9 8"},
                   {.min_whiles = 1});
}

TEST(Operators, NarrowNumbersAndTensorsAreLoopState) {
  const auto fn = [](Tensor x) {
    Tensor byte = x.astype(uint8);
    Tensor half = x.astype(float16);
    std::vector<uint8_t> seen;
    while (byte > 10) {
      seen.push_back(byte.item<uint8_t>());
      byte += 100;
      half = half * 0.5 + seen.back();
    }
    return Tensors{tensor(seen) + 100, half};
  };
  expect_one_graph(fn, {f32({60}), f32({160})}, {"[2] 160 4 [1] 205", "[1] 4 [1] 240"},
                   {.min_whiles = 1});
}

}  // namespace
