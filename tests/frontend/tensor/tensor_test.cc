// Value semantics, creation, reading on the host, and what must not compile.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "tests/frontend/tensor/tensor_test_util.h"

// As a user's file has it.
using namespace dy2st;  // NOLINT(google-build-using-namespace)

namespace {

using tensor_test::counting;

template <class T>
concept IsAxis =
    requires(Tensor x, T axis) { max(x, axis); } || requires(Tensor x, T axis) { x.size(axis); };
template <class T>
concept IsIndex = requires(Tensor x, T i) { x[i]; } || requires(Tensor x, T i) { x[{0, i}]; } ||
                  requires(Tensor x, T i) { x.at(i); } || requires(T i) { Slice(0, i); };
template <class T>
concept IsExtent = requires(T extent) { zeros({extent, 2}); };
template <class T>
concept IsWritable = requires(Tensor v) { std::declval<T>() = v; } ||
                     requires { std::declval<T>() += 1; } || requires { std::declval<T>().at(0); };
template <class T>
concept HasData = requires { std::declval<T>().template data<float>(); };
template <class T>
concept IsBorrowable = requires { from_memory(std::declval<T>(), {1}); };

static_assert(IsAxis<int> && IsAxis<size_t> && !IsAxis<double> && !IsAxis<bool>);
static_assert(IsIndex<short> && IsIndex<size_t> && !IsIndex<double> && !IsIndex<bool>);
static_assert(IsExtent<size_t> && IsExtent<int64_t> && !IsExtent<float> && !IsExtent<bool>);
static_assert(IsWritable<Tensor&> && !IsWritable<Tensor> && !IsWritable<const Tensor&>);
static_assert(HasData<const Tensor&> && !HasData<Tensor>);
static_assert(IsBorrowable<std::vector<float>&> && IsBorrowable<std::span<const float>>);
static_assert(!IsBorrowable<std::vector<float>> && !IsBorrowable<std::vector<short>&>);
static_assert(!std::is_convertible_v<Tensor, bool> && !std::is_constructible_v<Tensor, int>);
static_assert(!std::is_invocable_v<Tensor, int>);
static_assert(std::is_nothrow_move_constructible_v<Tensor>);
static_assert(sizeof(Tensor) == sizeof(detail::Handle));

// Numbers keep their own functions and operators.
enum Colour { kRed, kGreen };
static_assert(std::is_same_v<decltype(abs(-2)), int> && std::is_arithmetic_v<decltype(abs(-2.5))>);
static_assert(std::is_same_v<decltype(pow(2.0, 3)), double>);
static_assert(std::is_same_v<decltype(sqrt(2)), double>);
static_assert(std::is_same_v<decltype(kRed + 1 < kGreen), bool> && std::max(1, 2) == 2);
static_assert(std::is_same_v<decltype(!Tensor() && Tensor()), bool>);

TEST(Tensor, CopiesAndViewsNeverSeeAWrite) {
  Tensor a = tensor<float>({1, 2, 3});
  const Tensor copy = a;
  Tensor view = a[Slice(1)];
  a += 10;
  view.at(0) = 0;
  EXPECT_TENSOR(a, float32, {3}, {11, 12, 13});
  EXPECT_TENSOR(copy, float32, {3}, {1, 2, 3});
  EXPECT_TENSOR(view, float32, {2}, {0, 3});
}

TEST(Tensor, SoleOwnerIsWrittenInPlace) {
  Tensor x = arange(100);
  const int64_t* const memory = x.data<int64_t>().data();
  x += 1;
  x.at(3) = 0;
  x.at(Slice(4, 6)) *= 2;
  x.at(tensor({7, 8})) = -1;
  EXPECT_EQ(x.data<int64_t>().data(), memory);
  EXPECT_TENSOR(x[Slice(2, 9)], int64, {7}, {3, 0, 10, 12, 7, -1, -1});
}

TEST(Tensor, UndefinedCannotBeRead) {
  Tensor x;
  EXPECT_FALSE(x.defined());
  EXPECT_THROW(x.ndim(), Error);
  EXPECT_THROW(x + 1, Error);
  EXPECT_THROW(x.at(0) = 1, Error);
  EXPECT_THROW(x.to_vector<int>(), Error);
  x = scalar(1);
  EXPECT_TRUE(x.defined());
}

TEST(Tensor, Queries) {
  const Tensor x = zeros({std::vector<int>(2).size(), 3}, int32);
  EXPECT_EQ(x.shape(), Shape({2, 3}));
  EXPECT_EQ(x.shape(), Shape(std::vector<size_t>{2, 3}));
  EXPECT_NE(x.shape(), Shape({3, 2}));
  EXPECT_EQ(x.shape()[-1], 3);
  EXPECT_EQ(x.ndim(), 2);
  EXPECT_EQ(x.size(-2), 2);
  EXPECT_EQ(x.numel(), 6);
  EXPECT_ERROR(x.size(2), "size(int32[2,3]): axis 2 is out of range for rank 2");
  EXPECT_ERROR(x.shape()[2], "Shape::operator[]: axis 2 is out of range for rank 2");
}

TEST(Tensor, ReadsOnTheHost) {
  EXPECT_EQ(full({1, 1}, -2.75).item<int>(), -2);
  EXPECT_EQ(scalar(INT64_MAX).item<int64_t>(), INT64_MAX);
  EXPECT_EQ(transpose(counting({2, 2})).to_vector<short>(), (std::vector<short>{0, 2, 1, 3}));
  EXPECT_EQ(arange(3).to_vector<bool>(), (std::vector<bool>{false, true, true}));
  EXPECT_TRUE(scalar(0.5) && scalar(tensor_test::kNan) && !zeros({1}));
  EXPECT_TENSOR(detail::only_element(ones({1, 1}), "item()"), float32, {}, {1});
  EXPECT_ERROR(!ones({2}), "a condition needs one element, but float32[2] has 2");
  EXPECT_ERROR(ones({0}).item<int>(), "item() needs one element, but float32[0] has 0");
}

TEST(Tensor, DataIsRowMajorAndOfTheRightType) {
  const Tensor x = transpose(counting({2, 2}));
  EXPECT_TRUE(std::ranges::equal(x.data<int64_t>(), std::array{0, 2, 1, 3}));
  EXPECT_ERROR(x.data<float>(),
               "data(int64[2,2]): the elements are not float32; use to_vector or astype");
}

TEST(Creation, Fills) {
  EXPECT_TENSOR(zeros({}), float32, {}, {0});
  EXPECT_TENSOR(ones({2}, bool_), bool_, {2}, {1, 1});
  EXPECT_TENSOR(full({1, 2}, 2.9, int32), int32, {1, 2}, {2, 2});
  EXPECT_TENSOR(full_like(arange(2), 7), int64, {2}, {7, 7});
  EXPECT_TENSOR(zeros_like(eye(1, float64)), float64, {1, 1}, {0});
  EXPECT_TENSOR(ones_like(arange(0)), int64, {0}, {});
  EXPECT_TENSOR(arange(-1), int64, {0}, {});
  EXPECT_TENSOR(eye(2), float32, {2, 2}, {1, 0, 0, 1});
}

TEST(Creation, ScalarHasTheDtypeOfItsType) {
  EXPECT_TENSOR(scalar(true), bool_, {}, {1});
  EXPECT_TENSOR(scalar(kGreen, int32), int32, {}, {1});
  EXPECT_TENSOR(scalar(-3), int32, {}, {-3});
  EXPECT_TENSOR(scalar(4000000000U), int64, {}, {4e9});
  EXPECT_TENSOR(scalar(0.5F), float32, {}, {0.5});
  EXPECT_TENSOR(scalar(0.1), float64, {}, {0.1});
}

TEST(Creation, FromListsAndRanges) {
  EXPECT_TENSOR(tensor({1.5, 2.5}), float64, {2}, {1.5, 2.5});
  EXPECT_TENSOR(tensor({{1, 2}, {3, 4}}), int32, {2, 2}, {1, 2, 3, 4});
  EXPECT_TENSOR(tensor<float>({{1}, {2}}), float32, {2, 1}, {1, 2});
  EXPECT_TENSOR(tensor<float>({{{1, 2}}}), float32, {1, 1, 2}, {1, 2});
  EXPECT_TENSOR(tensor<float>({{{{1}}, {{2}}}}), float32, {1, 2, 1, 1}, {1, 2});
  EXPECT_TENSOR(tensor<float>({7}), float32, {1}, {7});
  EXPECT_TENSOR(tensor<float>({}), float32, {0}, {});
  EXPECT_TENSOR(tensor<float>({{}, {}}), float32, {2, 0}, {});
  EXPECT_TENSOR(tensor<int64_t>({1, 2}, {2, 1}), int64, {2, 1}, {1, 2});
  EXPECT_TENSOR(tensor({{1, 2}}, {2}), int32, {2}, {1, 2});
  EXPECT_TENSOR(tensor<int32_t>(std::vector{1.9, -2.9}), int32, {2}, {1, -2});
  EXPECT_TENSOR(tensor(std::array<uint8_t, 1>{200}, {}), uint8, {}, {200});
  EXPECT_TENSOR(tensor(std::array<uint16_t, 1>{200}, {}), int32, {}, {200});
  EXPECT_TENSOR(tensor(std::vector<bool>{true, false}), bool_, {2}, {1, 0});
  EXPECT_TENSOR(tensor(std::vector<std::vector<float>>{{1}, {2}}), float32, {2, 1}, {1, 2});
}

TEST(Creation, RefusesBadShapesAndValues) {
  EXPECT_ERROR(zeros({2, -1}), "zeros: the shape [2,-1] has a negative extent");
  EXPECT_ERROR(ones({1L << 32, 1L << 32}), "ones: the shape [4294967296,4294967296] is too large");
  EXPECT_ERROR(zeros({0, SIZE_MAX}), "zeros: the shape [0,9223372036854775807] is too large");
  EXPECT_ERROR(zeros(std::vector<int>(65, 1)), "zeros: rank 65 is above the limit of 64");
  EXPECT_ERROR(eye(-1), "eye: the shape [-1,-1] has a negative extent");
  EXPECT_ERROR(full({1}, 1L << 31, int32), "full: the number 2147483648 does not fit int32");
  EXPECT_ERROR(scalar(SIZE_MAX), "scalar: an unsigned number of 2^63 or more is too large");
  EXPECT_ERROR(tensor({1, 2, 3}, {2, 2}), "tensor: 3 values do not make the shape [2,2]");
  EXPECT_ERROR(tensor({{1}, {2, 3}}),
               "tensor: the lists along axis 1 have different lengths, 1 and 2");
  EXPECT_ERROR(tensor<int>({{}, {2}}),
               "tensor: the lists along axis 1 have different lengths, 0 and 1");
}

TEST(FromMemory, FollowsTheMemoryAndNeverWritesIt) {
  std::vector<float> memory = {1, 2, 3, 4};
  Tensor x = from_memory(memory, {2, 2});
  EXPECT_EQ(x.data<float>().data(), memory.data());
  const Tensor row = x[0];
  const Tensor snapshot = x.copy();
  memory[0] = 9;
  x += 1;
  EXPECT_TENSOR(x, float32, {2, 2}, {10, 3, 4, 5});
  EXPECT_TENSOR(row, float32, {2}, {1, 2});
  EXPECT_TENSOR(snapshot, float32, {2, 2}, {1, 2, 3, 4});
  EXPECT_TENSOR(from_memory(memory.data(), {4}), float32, {4}, {9, 2, 3, 4});
}

TEST(FromMemory, RefusesWhatItCannotRead) {
  const std::array<double, 2> memory = {};
  EXPECT_ERROR(from_memory(std::span(memory), {3}),
               "from_memory: 2 values do not make the shape [3]");
  EXPECT_ERROR(from_memory<float>(nullptr, {1}), "from_memory: the pointer is null");
  EXPECT_ERROR(detail::borrow(float64, reinterpret_cast<const char*>(memory.data()) + 4, {1}),
               "from_memory: the pointer is not aligned for float64");
}

}  // namespace
