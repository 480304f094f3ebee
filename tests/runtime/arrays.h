// Making and reading arrays, for tests.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/array.h"
#include "runtime/cpu.h"
#include "runtime/element.h"
#include "runtime/op.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/threads.h"

namespace dy2st::runtime::test {

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class T>
inline constexpr DType kDType = std::is_same_v<T, Bool> ? bool_ : dtype_of<T>;

template <class T>
ArrayPtr make(const std::vector<T>& values, Extents extents) {
  ArrayPtr array = Array::allocate({kDType<T>, std::move(extents)});
  EXPECT_EQ(array->numel(), std::ssize(values));
  std::copy_n(values.begin(), array->numel(), reinterpret_cast<T*>(array->data()));
  return array;
}

template <class T>
ArrayPtr make(const std::vector<T>& values) {
  return make(values, {std::ssize(values)});
}

template <class T>
ArrayPtr scalar(T value) {
  return make<T>({value}, {});
}

/// The elements in row-major order, found from the strides alone.
template <class T>
std::vector<T> read(const ArrayPtr& array) {
  EXPECT_EQ(array->type().dtype, kDType<T>);
  const int64_t* extents = array->type().extents.data();
  const int64_t* strides = array->strides().data();
  const int rank = array->type().rank();
  std::vector<T> values(array->numel());
  int64_t index = 0;
  for (T& value : values) {
    int64_t offset = 0;
    int64_t rest = index++;
    for (int axis = rank; axis-- > 0; rest /= extents[axis])
      offset += rest % extents[axis] * strides[axis];
    value = reinterpret_cast<const T*>(array->data())[offset];
  }
  return values;
}

/// Floats in (-4, 4), or integers in [-50, 50], which gives ties.
template <class T>
ArrayPtr random(const Extents& extents, unsigned seed = 1) {
  std::minstd_rand engine(seed * 7919);
  std::vector<T> values(Type{.extents = extents}.numel());
  for (T& value : values) {
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>((static_cast<double>(engine()) * 8 / std::minstd_rand::max()) - 4);
    } else {
      value = static_cast<T>(std::is_same_v<T, Bool> ? engine() % 2 : (engine() % 101) - 50);
    }
  }
  return make(values, extents);
}

inline ArrayPtr run(Op op, const std::vector<ArrayPtr>& operands,
                    const Attributes& attributes = {}) {
  std::vector<const ArrayPtr*> pointers;
  pointers.reserve(operands.size());
  for (const ArrayPtr& operand : operands) pointers.push_back(&operand);
  return evaluate(op, pointers, attributes);
}

enum class Layout : uint8_t {
  kRowMajor,
  kColumnMajor,
  kPadded,
  kStepped,
  kReversed,
  kRepeatedRows,
  kRepeatedColumns
};
inline constexpr std::array kLayouts = {
    Layout::kRowMajor, Layout::kColumnMajor,  Layout::kPadded,         Layout::kStepped,
    Layout::kReversed, Layout::kRepeatedRows, Layout::kRepeatedColumns};

/// Random elements, as a view of that layout. The rank is at least 1.
template <class T>
ArrayPtr random(const Extents& extents, Layout layout, unsigned seed = 1) {
  Extents stored = extents;
  if (layout == Layout::kColumnMajor) std::ranges::reverse(stored);
  if (layout == Layout::kPadded) stored.back() += 3;
  if (layout == Layout::kStepped) stored.back() *= 2;
  const ArrayPtr source = random<T>(stored, seed);
  Extents strides = source->strides();
  if (layout == Layout::kColumnMajor) std::ranges::reverse(strides);
  if (layout == Layout::kStepped) strides.back() = 2;
  if (layout == Layout::kReversed) strides.back() = -1;
  if (layout == Layout::kRepeatedRows) strides.front() = 0;
  if (layout == Layout::kRepeatedColumns) strides.back() = 0;
  return Array::view(source, extents, strides,
                     layout == Layout::kReversed ? extents.back() - 1 : 0);
}

/// Equal bit for bit, except that any NaN stands for any other.
template <class T>
testing::AssertionResult identical(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    const T a = actual[i];
    const T b = expected[i];
    if (a == b ? std::signbit(a) != std::signbit(b) : !std::isnan(a) || !std::isnan(b)) {
      return testing::AssertionFailure() << "element " << i << " is " << +a << ", not " << +b;
    }
  }
  return testing::AssertionSuccess();
}

template <class T>
testing::AssertionResult holds(const ArrayPtr& array, const std::vector<T>& expected) {
  return identical(read<T>(array), expected);
}

inline std::string describe(const ArrayPtr& array) {
  return to_string(array->type()) + " with strides " + testing::PrintToString(array->strides());
}

/// Runs a test with each instruction set that this processor has, each on its own number of
/// threads.
class EveryIsa : public testing::TestWithParam<Isa> {
 public:
  static auto all() { return testing::Values(Isa::kBaseline, Isa::kAvx2, Isa::kAvx512); }
  static std::string name(const testing::TestParamInfo<Isa>& info) {
    return std::array{"Baseline", "Avx2", "Avx512"}[static_cast<size_t>(info.param)];
  }

 protected:
  void SetUp() override {
    if (GetParam() > host_isa()) GTEST_SKIP() << "this processor lacks the instruction set";
    simd::limit_isa(GetParam());
    set_thread_count(3 - static_cast<int>(GetParam()));
  }
  void TearDown() override {
    simd::limit_isa(host_isa());
    set_thread_count(threads_);
  }

 private:
  int threads_ = thread_count();
};

}  // namespace dy2st::runtime::test
