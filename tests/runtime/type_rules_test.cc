#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "dy2st/error.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::runtime {
namespace {

constexpr int64_t kAny = kDynamic;

Type floats(const Extents& extents) { return {float32, extents}; }
Type indices(const Extents& extents) { return {int64, extents}; }
Type bools(const Extents& extents) { return {bool_, extents}; }

/// The result's type, or the error's message.
std::string outcome(Op op, const std::vector<Type>& operands, const Attributes& attributes = {}) {
  std::vector<const Type*> pointers;
  pointers.reserve(operands.size());
  for (const Type& type : operands) pointers.push_back(&type);
  try {
    return to_string(infer(op, pointers, attributes));
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(OpTable, FindsEveryOpByItsName) {
  for (int i = 0; i <= static_cast<int>(Op::kMatmul); ++i) {
    EXPECT_EQ(op_named(info(static_cast<Op>(i)).name), static_cast<Op>(i));
  }
  EXPECT_EQ(op_named("frobnicate"), std::nullopt);
}

TEST(TypeRules, EveryOpRefusesMissingOperands) {
  for (int i = 0; i <= static_cast<int>(Op::kMatmul); ++i) {
    const std::string message = outcome(static_cast<Op>(i), {}, {kAny});
    EXPECT_TRUE(message.starts_with(std::string(info(static_cast<Op>(i)).name) + "() {?}: "))
        << message;
  }
}

TEST(TypeRules, ElementwiseOpsKeepTheKnownExtents) {
  EXPECT_EQ(outcome(Op::kAdd, {floats({}), floats({2, kAny})}), "float32[2,?]");
  EXPECT_EQ(outcome(Op::kLess, {floats({kAny, 3}), floats({2, kAny})}), "bool[2,3]");
  EXPECT_EQ(outcome(Op::kSelect, {bools({4}), indices({}), indices({})}), "int64[4]");
  EXPECT_EQ(outcome(Op::kCast, {bools({4})}, {static_cast<int64_t>(float64)}), "float64[4]");
}

TEST(TypeRules, ElementwiseOpsNeitherBroadcastNorPromote) {
  EXPECT_EQ(outcome(Op::kAdd, {floats({1}), floats({3})}),
            "add(float32[1], float32[3]): the shapes do not match");
  EXPECT_EQ(outcome(Op::kAdd, {floats({}), indices({})}),
            "add(float32[], int64[]): the dtypes differ");
  EXPECT_EQ(outcome(Op::kAdd, {bools({}), bools({})}), "add(bool[], bool[]): takes no bools");
  EXPECT_EQ(outcome(Op::kExp, {indices({})}), "exp(int64[]): takes only floats");
  EXPECT_EQ(outcome(Op::kNot, {floats({})}), "not(float32[]): takes only bools and integers");
  EXPECT_EQ(outcome(Op::kSelect, {floats({}), floats({}), floats({})}),
            "select(float32[], float32[], float32[]): the condition must be bool");
  EXPECT_EQ(outcome(Op::kCast, {floats({})}, {9}),
            "cast(float32[]) {9}: the attribute is not a dtype");
  EXPECT_EQ(outcome(Op::kLibm, {floats({})}, {-1}),
            "libm(float32[]) {-1}: there is no such function");
}

TEST(TypeRules, ReductionsDropTheirAxis) {
  EXPECT_EQ(outcome(Op::kSum, {floats({2, 3, kAny})}, {1}), "float32[2,?]");
  EXPECT_EQ(outcome(Op::kArgMin, {bools({kAny})}, {0}), "int64[]");
  EXPECT_EQ(outcome(Op::kMax, {floats({2})}, {1}), "max(float32[2]) {1}: the axis is out of range");
}

TEST(TypeRules, RunTimeAttributesNeedTheirOperands) {
  EXPECT_EQ(outcome(Op::kIota, {indices({})}, {kAny}), "int64[?]");
  EXPECT_EQ(outcome(Op::kReshape, {floats({6}), indices({})}, {2, kAny}), "float32[2,?]");
  EXPECT_EQ(outcome(Op::kSlice, {floats({6}), indices({})}, {kAny, 1, 2}), "float32[2]");
  EXPECT_EQ(outcome(Op::kBroadcast, {floats({1})}, {kAny}),
            "broadcast(float32[1]) {?}: wrong number of operands");
  EXPECT_EQ(outcome(Op::kIota, {floats({})}, {kAny}),
            "iota(float32[]) {?}: a run-time attribute must be int64[]");
}

TEST(TypeRules, ViewsMustFitTheirOperand) {
  EXPECT_EQ(outcome(Op::kPermute, {floats({2, kAny, 4})}, {2, 0, 1}), "float32[4,2,?]");
  EXPECT_EQ(outcome(Op::kPermute, {floats({2, 3})}, {1, 1}),
            "permute(float32[2,3]) {1, 1}: the axes are not a permutation");
  EXPECT_EQ(outcome(Op::kReshape, {floats({6})}, {4}),
            "reshape(float32[6]) {4}: the numbers of elements differ");
  EXPECT_EQ(outcome(Op::kBroadcast, {floats({2})}, {4}),
            "broadcast(float32[2]) {4}: only an extent of 1 can stretch");
  EXPECT_EQ(outcome(Op::kBroadcast, {floats({})}, {-4}),
            "broadcast(float32[]) {-4}: an extent is negative or too large");
  EXPECT_EQ(outcome(Op::kSlice, {floats({6})}, {1, 2, 3}), "float32[3]");
  EXPECT_EQ(outcome(Op::kSlice, {floats({6})}, {2, 2, 3}),
            "slice(float32[6]) {2, 2, 3}: the slice is out of range");
  EXPECT_EQ(outcome(Op::kSlice, {floats({6})}, {0, 0, 1}),
            "slice(float32[6]) {0, 0, 1}: a step must be a constant other than 0");
}

TEST(TypeRules, IndexingOpsReplaceOneAxis) {
  EXPECT_EQ(outcome(Op::kTake, {floats({2, 3, 4}), indices({5, kAny})}, {1}), "float32[2,5,?,4]");
  EXPECT_EQ(outcome(Op::kPut, {floats({2, 3}), indices({5}), floats({2, 5})}, {1}), "float32[2,3]");
  EXPECT_EQ(outcome(Op::kUpdate, {floats({6}), floats({3})}, {0, 1, 2}),
            "update(float32[6], float32[3]) {0, 1, 2}: the shapes do not match");
  EXPECT_EQ(outcome(Op::kNonzero, {bools({6})}), "int64[?]");
  EXPECT_EQ(outcome(Op::kConcat, {floats({2, kAny}), floats({3, 4})}, {0}), "float32[5,4]");
  EXPECT_EQ(outcome(Op::kConcat, {floats({2, kAny}), floats({2, 4})}, {1}), "float32[2,?]");
  EXPECT_EQ(outcome(Op::kConcat, {floats({2, 3}), floats({2})}, {1}),
            "concat(float32[2,3], float32[2]) {1}: the shapes do not match");
}

TEST(TypeRules, ProductsMatchTheirBatchesAndInnerExtents) {
  EXPECT_EQ(outcome(Op::kMatmul, {floats({kAny, 2, 3}), floats({7, kAny, 4})}), "float32[7,2,4]");
  EXPECT_EQ(outcome(Op::kMatmul, {floats({2, 3}), floats({4, 5})}),
            "matmul(float32[2,3], float32[4,5]): the inner extents differ");
}

}  // namespace
}  // namespace dy2st::runtime
