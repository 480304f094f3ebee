// The op table.
#include "runtime/op.h"

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "runtime/type_rules.h"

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

constexpr std::array kTable = {
    row(Op::kCast, "cast", kElementwise, rules::cast, nullptr),
    row(Op::kNegate, "negate", kElementwise, rules::unary_number, nullptr),
    row(Op::kAbs, "abs", kElementwise, rules::unary_number, nullptr),
    row(Op::kNot, "not", kElementwise, rules::unary_bitwise, nullptr),
    row(Op::kFloor, "floor", kElementwise, rules::unary_float, nullptr),
    row(Op::kCeil, "ceil", kElementwise, rules::unary_float, nullptr),
    row(Op::kSqrt, "sqrt", kElementwise, rules::unary_float, nullptr),
    row(Op::kExp, "exp", kElementwise, rules::unary_float, nullptr),
    row(Op::kLog, "log", kElementwise, rules::unary_float, nullptr),
    row(Op::kLog1p, "log1p", kElementwise, rules::unary_float, nullptr),
    row(Op::kSin, "sin", kElementwise, rules::unary_float, nullptr),
    row(Op::kCos, "cos", kElementwise, rules::unary_float, nullptr),
    row(Op::kTanh, "tanh", kElementwise, rules::unary_float, nullptr),
    row(Op::kErf, "erf", kElementwise, rules::unary_float, nullptr),
    row(Op::kAdd, "add", kElementwise, rules::binary_number, nullptr),
    row(Op::kSubtract, "subtract", kElementwise, rules::binary_number, nullptr),
    row(Op::kMultiply, "multiply", kElementwise, rules::binary_number, nullptr),
    row(Op::kDivide, "divide", kElementwise, rules::binary_float, nullptr),
    row(Op::kFloorDivide, "floor_divide", kElementwise, rules::binary_number, nullptr),
    row(Op::kFloorMod, "floor_mod", kElementwise, rules::binary_number, nullptr),
    row(Op::kPow, "pow", kElementwise, rules::binary_number, nullptr),
    row(Op::kMaximum, "maximum", kElementwise, rules::binary_any, nullptr),
    row(Op::kMinimum, "minimum", kElementwise, rules::binary_any, nullptr),
    row(Op::kAnd, "and", kElementwise, rules::binary_bitwise, nullptr),
    row(Op::kOr, "or", kElementwise, rules::binary_bitwise, nullptr),
    row(Op::kXor, "xor", kElementwise, rules::binary_bitwise, nullptr),
    row(Op::kEqual, "equal", kElementwise, rules::comparison, nullptr),
    row(Op::kNotEqual, "not_equal", kElementwise, rules::comparison, nullptr),
    row(Op::kLess, "less", kElementwise, rules::comparison, nullptr),
    row(Op::kLessEqual, "less_equal", kElementwise, rules::comparison, nullptr),
    row(Op::kSelect, "select", kElementwise, rules::select, nullptr),
    row(Op::kTruncDivide, "trunc_divide", kElementwise, rules::binary_integer, nullptr),
    row(Op::kTruncMod, "trunc_mod", kElementwise, rules::binary_integer, nullptr),
    row(Op::kUnsignedDivide, "unsigned_divide", kElementwise, rules::binary_integer, nullptr),
    row(Op::kUnsignedMod, "unsigned_mod", kElementwise, rules::binary_integer, nullptr),
    row(Op::kUnsignedLess, "unsigned_less", kElementwise, rules::integer_comparison, nullptr),
    row(Op::kShiftLeft, "shift_left", kElementwise, rules::binary_integer, nullptr),
    row(Op::kShiftRight, "shift_right", kElementwise, rules::binary_integer, nullptr),
    row(Op::kUnsignedShiftRight, "unsigned_shift_right", kElementwise, rules::binary_integer,
        nullptr),
    row(Op::kUnsignedCast, "unsigned_cast", kElementwise, rules::unsigned_cast, nullptr),
    row(Op::kLibm, "libm", kElementwise, rules::libm, nullptr),
    row(Op::kSum, "sum", kReduction, rules::sum, nullptr),
    row(Op::kMax, "max", kReduction, rules::extremum, nullptr),
    row(Op::kMin, "min", kReduction, rules::extremum, nullptr),
    row(Op::kArgMax, "argmax", kReduction, rules::arg_extremum, nullptr),
    row(Op::kArgMin, "argmin", kReduction, rules::arg_extremum, nullptr),
    row(Op::kIota, "iota", kOther, rules::iota, nullptr),
    row(Op::kExtent, "extent", kOther, rules::extent, nullptr),
    row(Op::kBroadcast, "broadcast", kView, rules::broadcast, nullptr),
    row(Op::kReshape, "reshape", kView, rules::reshape, nullptr),
    row(Op::kPermute, "permute", kView, rules::permute, nullptr),
    row(Op::kSlice, "slice", kView, rules::slice, nullptr),
    row(Op::kUpdate, "update", kOther, rules::update, nullptr),
    row(Op::kTake, "take", kOther, rules::take, nullptr),
    row(Op::kPut, "put", kOther, rules::put, nullptr),
    row(Op::kConcat, "concat", kOther, rules::concat, nullptr),
    row(Op::kArgSort, "argsort", kOther, rules::argsort, nullptr),
    row(Op::kNonzero, "nonzero", kOther, rules::nonzero, nullptr),
    row(Op::kMatmul, "matmul", kOther, rules::matmul, nullptr),
};

constexpr bool follows_the_enum() {
  for (size_t i = 0; i < kTable.size(); ++i) {
    if (kTable[i].op != static_cast<Op>(i)) return false;
  }
  return kTable.back().op == Op::kMatmul;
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

}  // namespace dy2st::runtime
