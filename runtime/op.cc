// The op table.
#include "runtime/op.h"

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "runtime/kernels/kernels.h"
#include "runtime/type_rules.h"
#include "runtime/windows.h"

namespace dy2st::runtime {
namespace {

using enum OpClass;

struct Row {
  Op op;
  OpInfo info;
};

constexpr Row row(Op op, std::string_view name, OpClass op_class, decltype(OpInfo::infer) rule,
                  decltype(OpInfo::kernel) kernel) {
  return {.op = op, .info = {.name = name, .op_class = op_class, .infer = rule, .kernel = kernel}};
}

ArrayPtr allocate_and_fill(Op op, kernels::Operands operands, const Attributes& attributes,
                           Type result) {
  ArrayPtr out = Array::allocate(std::move(result));
  info(op).fill(*out, operands, attributes);
  return out;
}

constexpr Row routine(Op op, std::string_view name, decltype(OpInfo::infer) rule,
                      decltype(OpInfo::fill) fill, int first_extent = -1) {
  Row made = row(op, name, kOther, rule, allocate_and_fill);
  made.info.fill = fill;
  made.info.first_extent = first_extent;
  return made;
}

constexpr std::array kTable = {
    row(Op::kCast, "cast", kElementwise, rules::cast, kernels::elementwise),
    row(Op::kNegate, "negate", kElementwise, rules::unary_number, kernels::elementwise),
    row(Op::kAbs, "abs", kElementwise, rules::unary_number, kernels::elementwise),
    row(Op::kNot, "not", kElementwise, rules::unary_bitwise, kernels::elementwise),
    row(Op::kFloor, "floor", kElementwise, rules::unary_float, kernels::elementwise),
    row(Op::kCeil, "ceil", kElementwise, rules::unary_float, kernels::elementwise),
    row(Op::kSqrt, "sqrt", kElementwise, rules::unary_float, kernels::elementwise),
    row(Op::kExp, "exp", kElementwise, rules::unary_float, kernels::elementwise),
    row(Op::kLog, "log", kElementwise, rules::unary_float, kernels::elementwise),
    row(Op::kLog1p, "log1p", kElementwise, rules::unary_float, kernels::elementwise),
    row(Op::kSin, "sin", kElementwise, rules::unary_float, kernels::elementwise),
    row(Op::kCos, "cos", kElementwise, rules::unary_float, kernels::elementwise),
    row(Op::kTanh, "tanh", kElementwise, rules::unary_float, kernels::elementwise),
    row(Op::kErf, "erf", kElementwise, rules::unary_float, kernels::elementwise),
    row(Op::kAdd, "add", kElementwise, rules::binary_number, kernels::elementwise),
    row(Op::kSubtract, "subtract", kElementwise, rules::binary_number, kernels::elementwise),
    row(Op::kMultiply, "multiply", kElementwise, rules::binary_number, kernels::elementwise),
    row(Op::kDivide, "divide", kElementwise, rules::binary_float, kernels::elementwise),
    row(Op::kFloorDivide, "floor_divide", kElementwise, rules::binary_number, kernels::elementwise),
    row(Op::kFloorMod, "floor_mod", kElementwise, rules::binary_number, kernels::elementwise),
    row(Op::kPow, "pow", kElementwise, rules::binary_number, kernels::elementwise),
    row(Op::kMaximum, "maximum", kElementwise, rules::binary_any, kernels::elementwise),
    row(Op::kMinimum, "minimum", kElementwise, rules::binary_any, kernels::elementwise),
    row(Op::kAnd, "and", kElementwise, rules::binary_bitwise, kernels::elementwise),
    row(Op::kOr, "or", kElementwise, rules::binary_bitwise, kernels::elementwise),
    row(Op::kXor, "xor", kElementwise, rules::binary_bitwise, kernels::elementwise),
    row(Op::kEqual, "equal", kElementwise, rules::comparison, kernels::elementwise),
    row(Op::kNotEqual, "not_equal", kElementwise, rules::comparison, kernels::elementwise),
    row(Op::kLess, "less", kElementwise, rules::comparison, kernels::elementwise),
    row(Op::kLessEqual, "less_equal", kElementwise, rules::comparison, kernels::elementwise),
    row(Op::kSelect, "select", kElementwise, rules::select, kernels::elementwise),
    row(Op::kSleef, "sleef", kElementwise, rules::sleef, kernels::elementwise),
    row(Op::kFormula, "formula", kElementwise, rules::formula, kernels::elementwise),
    row(Op::kTruncDivide, "trunc_divide", kElementwise, rules::binary_integer,
        kernels::elementwise),
    row(Op::kTruncMod, "trunc_mod", kElementwise, rules::binary_integer, kernels::elementwise),
    row(Op::kUnsignedDivide, "unsigned_divide", kElementwise, rules::binary_integer,
        kernels::elementwise),
    row(Op::kUnsignedMod, "unsigned_mod", kElementwise, rules::binary_integer,
        kernels::elementwise),
    row(Op::kUnsignedLess, "unsigned_less", kElementwise, rules::integer_comparison,
        kernels::elementwise),
    row(Op::kShiftLeft, "shift_left", kElementwise, rules::binary_integer, kernels::elementwise),
    row(Op::kShiftRight, "shift_right", kElementwise, rules::binary_integer, kernels::elementwise),
    row(Op::kUnsignedShiftRight, "unsigned_shift_right", kElementwise, rules::binary_integer,
        kernels::elementwise),
    row(Op::kUnsignedCast, "unsigned_cast", kElementwise, rules::unsigned_cast,
        kernels::elementwise),
    row(Op::kLibm, "libm", kElementwise, rules::libm, kernels::elementwise),
    row(Op::kSum, "sum", kReduction, rules::sum, kernels::reduce),
    row(Op::kMax, "max", kReduction, rules::extremum, kernels::reduce),
    row(Op::kMin, "min", kReduction, rules::extremum, kernels::reduce),
    row(Op::kArgMax, "argmax", kReduction, rules::arg_extremum, kernels::reduce),
    row(Op::kArgMin, "argmin", kReduction, rules::arg_extremum, kernels::reduce),
    row(Op::kIota, "iota", kOther, rules::iota, kernels::iota),
    row(Op::kExtent, "extent", kOther, rules::extent, kernels::extent),
    row(Op::kBroadcast, "broadcast", kView, rules::broadcast, kernels::broadcast),
    row(Op::kReshape, "reshape", kView, rules::reshape, kernels::reshape),
    row(Op::kPermute, "permute", kView, rules::permute, kernels::permute),
    row(Op::kSlice, "slice", kView, rules::slice, kernels::slice),
    row(Op::kUpdate, "update", kOther, rules::update, kernels::update),
    row(Op::kTake, "take", kOther, rules::take, kernels::take),
    row(Op::kPut, "put", kOther, rules::put, kernels::put),
    row(Op::kConcat, "concat", kOther, rules::concat, kernels::concat),
    row(Op::kNonzero, "nonzero", kOther, rules::nonzero, kernels::nonzero),
    row(Op::kMatmul, "matmul", kOther, rules::matmul, kernels::matmul),
    routine(Op::kCumulativeSum, "cumulative_sum", rules::cumulative_sum, kernels::cumulative_sum),
    routine(Op::kSort, "sort", rules::sort, kernels::sort),
    routine(Op::kArgSort, "argsort", rules::argsort, kernels::argsort),
    routine(Op::kSearchSorted, "search_sorted", rules::search_sorted, kernels::search_sorted),
    routine(Op::kTakeAlong, "take_along", rules::take_along, kernels::take_along),
    routine(Op::kScatter, "scatter", rules::scatter, kernels::scatter),
    routine(Op::kEliminate, "eliminate", rules::eliminate, kernels::eliminate),
    routine(Op::kSolveTriangular, "solve_triangular", rules::solve_triangular,
            kernels::solve_triangular),
    routine(Op::kCholesky, "cholesky", rules::cholesky, kernels::cholesky),
    routine(Op::kDeterminant, "determinant", rules::determinant, kernels::determinant),
    routine(Op::kReduceSegments, "reduce_segments", rules::reduce_segments,
            kernels::reduce_segments),
    routine(Op::kProduct, "product", rules::sum, kernels::product),
    routine(Op::kCumulativeProduct, "cumulative_product", rules::cumulative_sum,
            kernels::cumulative_product),
    routine(Op::kNormalize, "normalize", rules::normalize, kernels::normalize),
    routine(Op::kTranspose, "transpose", rules::permute, kernels::transpose),
    routine(Op::kConvolve, "convolve", rules::convolve, kernels::convolve, kConvolvedExtents),
    routine(Op::kPool, "pool", rules::pool, kernels::pool, kPooledExtents),
    routine(Op::kJoinRuns, "join_runs", rules::join_runs, kernels::join_runs, 0),
    routine(Op::kCompareRuns, "compare_runs", rules::compare_runs, kernels::compare_runs),
};

constexpr bool follows_the_enum() {
  for (size_t i = 0; i < kTable.size(); ++i) {
    if (kTable[i].op != static_cast<Op>(i)) return false;
  }
  return kTable.back().op == Op::kCompareRuns;
}
static_assert(follows_the_enum());

}  // namespace

const OpInfo& info(Op op) { return kTable[static_cast<size_t>(op)].info; }

std::optional<Op> op_named(std::string_view name) {
  for (const Row& entry : kTable) {
    if (entry.info.name == name) return entry.op;
  }
  return std::nullopt;
}

AttributeRole attribute_role(Op op, size_t index) {
  using enum AttributeRole;
  if (op == Op::kSlice || op == Op::kUpdate) return std::array{kStart, kOther, kExtent}[index % 3];
  const int first = info(op).first_extent;
  const bool is_shape = op == Op::kIota || op == Op::kBroadcast || op == Op::kReshape ||
                        (first >= 0 && std::cmp_greater_equal(index, first));
  const bool is_count =
      (op == Op::kReduceSegments && index == 1) || (op == Op::kArgSort && index == 2);
  return is_shape || is_count ? kExtent : kOther;
}

}  // namespace dy2st::runtime
