#include "compiler/codegen/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "compiler/codegen/code.h"
#include "compiler/codegen/imports.h"
#include "compiler/ir/graph.h"
#include "dy2st/dtype.h"
#include "runtime/libm.h"
#include "runtime/math/arithmetic.h"
#include "runtime/math/formulas.h"
#include "runtime/math/half.h"
#include "runtime/math/sleef.h"
#include "runtime/math/transcendental.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

using ir::Op;
using llvm::Value;
using Operands = llvm::ArrayRef<Value*>;
namespace math = runtime::math;
namespace intrinsic = llvm::Intrinsic;

Value* extremum(Code& code, Op op, Value* a, Value* b);
Value* call_libm(Code& code, int64_t index, DType dtype, Operands operands);
Value* transcendental(Code& code, Op op, DType dtype, Operands operands);

/// The policy of runtime/math/policy.h, on LLVM values of one float type.
class FloatOps {
 public:
  FloatOps(Code& code, llvm::Type* type)
      : code_(&code),
        type_(type),
        bits_(type->getWithNewType(code.getIntNTy(type->getScalarSizeInBits()))) {}

  Value* constant(double value) { return llvm::ConstantFP::get(type_, value); }
  Value* int_constant(int64_t value) { return llvm::ConstantInt::getSigned(bits_, value); }

  Value* add(Value* a, Value* b) { return code_->CreateFAdd(a, b); }
  Value* sub(Value* a, Value* b) { return code_->CreateFSub(a, b); }
  Value* mul(Value* a, Value* b) { return code_->CreateFMul(a, b); }
  Value* div(Value* a, Value* b) { return code_->CreateFDiv(a, b); }
  Value* fma(Value* a, Value* b, Value* c) { return code_->CreateFMA(a, b, c); }
  Value* negate(Value* a) { return code_->CreateFNeg(a); }
  Value* abs(Value* a) { return code_->CreateUnaryIntrinsic(intrinsic::fabs, a); }
  Value* floor(Value* a) { return code_->CreateUnaryIntrinsic(intrinsic::floor, a); }
  Value* copysign(Value* size, Value* sign) { return code_->CreateCopySign(size, sign); }
  Value* sqrt(Value* a) { return code_->CreateUnaryIntrinsic(intrinsic::sqrt, a); }
  Value* maximum(Value* a, Value* b) { return extremum(*code_, Op::kMaximum, a, b); }
  Value* minimum(Value* a, Value* b) { return extremum(*code_, Op::kMinimum, a, b); }

  Value* fmod(Value* a, Value* b) {
    Value* quick = dtype() == float32 ? math::quick_fmod<float>(*this, a, b)
                                      : math::quick_fmod<double>(*this, a, b);
    const auto functions = runtime::libm_functions();
    const auto* exact =
        std::to_address(std::ranges::find(functions, "fmod", &runtime::LibmFunction::name));
    // A call, since LLVM would hoist its own remainder out of the branch.
    return replace_nans(
        quick, [&] { return call_libm(*code_, exact - functions.data(), dtype(), {a, b}); });
  }

  /// Runs `slow` only if some lane of `quick` is NaN.
  Value* replace_nans(Value* quick, llvm::function_ref<Value*()> slow) {
    llvm::AllocaInst* result = code_->variable(quick);
    Value* failed = is_nan(quick);
    code_->branch(lanes_of(quick) == 1 ? failed : code_->CreateOrReduce(failed),
                  [&] { code_->CreateStore(select(failed, slow(), quick), result); });
    return code_->retire(result);
  }

  template <Op kOp>
  Value* transcendental(Value* a) {
    return codegen::transcendental(*code_, kOp, dtype(), {a});
  }

  Value* less(Value* a, Value* b) { return code_->CreateFCmpOLT(a, b); }
  Value* equal(Value* a, Value* b) { return code_->CreateFCmpOEQ(a, b); }
  Value* is_nan(Value* a) { return code_->CreateFCmpUNO(a, a); }
  Value* select(Value* mask, Value* a, Value* b) { return code_->CreateSelect(mask, a, b); }

  Value* to_bits(Value* a) { return code_->CreateBitCast(a, bits_); }
  Value* from_bits(Value* i) { return code_->CreateBitCast(i, type_); }

  Value* int_add(Value* i, Value* j) { return code_->CreateAdd(i, j); }
  Value* int_sub(Value* i, Value* j) { return code_->CreateSub(i, j); }
  Value* bit_and(Value* i, Value* j) { return code_->CreateAnd(i, j); }
  Value* bit_or(Value* i, Value* j) { return code_->CreateOr(i, j); }
  Value* shift_left(Value* i, int count) { return code_->CreateShl(i, count); }
  Value* shift_right(Value* i, int count) { return code_->CreateAShr(i, count); }

 private:
  DType dtype() const { return type_->getScalarType()->isFloatTy() ? float32 : float64; }

  Code* code_;
  llvm::Type* type_;
  llvm::Type* bits_;
};

[[noreturn]] void unsupported(Op op) {
  throw std::logic_error(absl::StrCat("no code for ", std::string(runtime::info(op).name)));
}

/// Applies a function without side effects to `width` lanes at a time.
Value* call_by_parts(Code& code, std::string_view name, int width, Operands operands) {
  std::vector<Value*> parts;
  for (int first = 0; first < lanes_of(operands[0]); first += width) {
    std::vector<Value*> arguments;
    for (Value* operand : operands) arguments.push_back(code.lane_range(operand, first, width));
    llvm::CallInst* call = code.call(name, arguments[0]->getType(), arguments);
    call->setDoesNotAccessMemory();
    call->addFnAttr(llvm::Attribute::WillReturn);
    parts.push_back(call);
  }
  return code.concatenate(parts);
}

Value* call_sleef(Code& code, int64_t index, DType dtype, Operands operands) {
  const int native = code.target().vector_bytes / static_cast<int>(runtime::size_of(dtype));
  for (int width = std::min(native, lanes_of(operands[0])); width > 0; width /= 2) {
    if (const auto function = math::sleef_function(index, dtype, width)) {
      return call_by_parts(code, function->symbol, width, operands);
    }
  }
  unsupported(Op::kSleef);
}

Value* call_libm(Code& code, int64_t index, DType dtype, Operands operands) {
  return call_by_parts(code, import_name(runtime::libm_functions()[index], dtype), 1,
                       {operands.front(), operands.back()});
}

Value* lowest_integer(llvm::Type* type) {
  return llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
}

Value* cast(Code& code, Value* x, DType from, DType to) {
  llvm::Type* type = code.type(to, lanes_of(x));
  if (from == to) return x;
  if (!runtime::is_float(from)) {
    if (to == bool_) return code.CreateIsNotNull(x);
    if (!runtime::is_float(to)) return code.CreateIntCast(x, type, from != bool_);
    return from == bool_ ? code.CreateUIToFP(x, type) : code.CreateSIToFP(x, type);
  }
  FloatOps ops(code, x->getType());
  if (to == bool_) return code.CreateFCmpUNE(x, ops.constant(0));
  if (runtime::is_float(to)) return code.CreateFPCast(x, type);
  Value* fits = ops.less(ops.abs(x), ops.constant(to == int32 ? 0x1p31 : 0x1p63));
  return code.CreateSelect(fits, code.CreateFPToSI(x, type), lowest_integer(type));
}

/// Elsewhere LLVM would call a library for each element.
bool converts_halves(const Code& code) {
  return code.target().vector_bytes >= 32 &&
         code.target().features.find("+f16c") != std::string::npos;
}

Value* widen(Code& code, Value* x, DType from) {
  if (!runtime::is_narrow(from)) return x;
  if (from == float16 && converts_halves(code)) {
    return code.CreateFPExt(code.CreateBitCast(x, Code::with_lanes(code.getHalfTy(), lanes_of(x))),
                            code.type(float32, lanes_of(x)));
  }
  Value* bits = code.CreateIntCast(x, code.type(int32, lanes_of(x)), from == int8);
  if (!runtime::is_float(from)) return bits;
  FloatOps ops(code, code.type(float32, lanes_of(x)));
  return from == float16 ? math::from_float16(ops, bits) : math::from_bfloat16(ops, bits);
}

Value* narrow(Code& code, Value* x, DType to) {
  if (!runtime::is_narrow(to)) return x;
  if (to == float16 && converts_halves(code)) {
    // The fence keeps LLVM from merging this rounding with the op before it.
    Value* half = code.CreateFPTrunc(code.CreateArithmeticFence(x, x->getType()),
                                     Code::with_lanes(code.getHalfTy(), lanes_of(x)));
    return code.CreateBitCast(half, code.type(to, lanes_of(x)));
  }
  if (runtime::is_float(to)) {
    FloatOps ops(code, x->getType());
    x = to == float16 ? math::to_float16(ops, x) : math::to_bfloat16(ops, x);
  }
  return code.CreateTrunc(x, code.type(to, lanes_of(x)));
}

Value* unsigned_cast(Code& code, Value* x, DType to) {
  llvm::Type* type = code.type(to, lanes_of(x));
  if (runtime::is_float(to)) return code.CreateUIToFP(x, type);
  FloatOps ops(code, x->getType());
  Value* above = ops.less(ops.constant(-1), x);
  Value* fits = code.CreateAnd(above, ops.less(x, ops.constant(0x1p64)));
  return code.CreateSelect(fits, code.CreateFPToUI(x, type), lowest_integer(type));
}

Value* transcendental(Code& code, Op op, DType dtype, Operands operands) {
  FloatOps ops(code, operands[0]->getType());
  Value* x = operands[0];
  const auto by_sleef = [&] {
    return call_sleef(code, math::sleef_index(runtime::info(op).name), dtype, operands);
  };
  if (math::has_polynomial(op, dtype)) {
    Value* quick = dtype == float32 ? math::by_polynomial<float>(op, ops, x)
                                    : math::by_polynomial<double>(op, ops, x);
    return math::is_partial(op) ? ops.replace_nans(quick, by_sleef) : quick;
  }
  Value* result = by_sleef();
  if (op != Op::kPow) return result;
  Value* square = ops.mul(x, x);
  return ops.select(ops.equal(operands[1], ops.constant(2)), square, result);
}

template <class Scalar>
const Scalar* uniform_constant(Value* value) {
  auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  if (constant != nullptr && lanes_of(value) > 1) constant = constant->getSplatValue();
  return llvm::dyn_cast_or_null<Scalar>(constant);
}

Value* extremum(Code& code, Op op, Value* a, Value* b) {
  const bool greatest = op == Op::kMaximum;
  if (uniform_constant<llvm::ConstantFP>(a) != nullptr) std::swap(a, b);
  if (const auto* bound = uniform_constant<llvm::ConstantFP>(b);
      bound != nullptr && !bound->isNaN()) {
    // One comparison will do, as in relu. Only between the zeros does a tie matter.
    const bool wins_ties = bound->isZero() && bound->isNegative() != greatest;
    Value* low = greatest ? a : b;
    Value* high = greatest ? b : a;
    return code.CreateSelect(
        wins_ties ? code.CreateFCmpOLE(low, high) : code.CreateFCmpOLT(low, high), b, a);
  }
  FloatOps ops(code, a->getType());
  if (!greatest) return math::minimum(ops, a, b);
  return code.target().vector_bytes == 64 ? math::maximum<true>(ops, a, b)
                                          : math::maximum<false>(ops, a, b);
}

template <class T, class Formula, size_t... kOperand>
Value* apply(Code& code, Operands operands, std::index_sequence<kOperand...> /*operands*/) {
  FloatOps ops(code, operands[0]->getType());
  const auto result = Formula::of(math::Real<T, FloatOps, Value*>{&ops, operands[kOperand]}...);
  if constexpr (Formula::kInfo.is_test) {
    return result;
  } else {
    return result.value;
  }
}

template <class T>
Value* formula(Code& code, int64_t index, Operands operands) {
  static constexpr auto kEmitters = math::for_each_formula([]<class Formula>() {
    return +[](Code& to, Operands values) {
      return apply<T, Formula>(to, values, std::make_index_sequence<Formula::kInfo.arity>());
    };
  });
  return kEmitters[index](code, operands);
}

Value* float_op(Code& code, Op op, DType dtype, Operands operands) {
  Value* a = operands.front();
  Value* b = operands.back();
  FloatOps ops(code, a->getType());
  switch (op) {
    case Op::kNegate:
      return ops.negate(a);
    case Op::kAbs:
      return ops.abs(a);
    case Op::kFloor:
      return ops.floor(a);
    case Op::kCeil:
      return code.CreateUnaryIntrinsic(intrinsic::ceil, a);
    case Op::kSqrt:
      return ops.sqrt(a);
    case Op::kAdd:
      return ops.add(a, b);
    case Op::kSubtract:
      return ops.sub(a, b);
    case Op::kMultiply:
      return ops.mul(a, b);
    case Op::kDivide:
      return ops.div(a, b);
    case Op::kFloorDivide:
      return math::floor_divide(ops, a, b);
    case Op::kFloorMod:
      return math::floor_mod(ops, a, b);
    case Op::kMaximum:
    case Op::kMinimum:
      return extremum(code, op, a, b);
    case Op::kEqual:
      return ops.equal(a, b);
    case Op::kNotEqual:
      return code.CreateFCmpUNE(a, b);
    case Op::kLess:
      return ops.less(a, b);
    case Op::kLessEqual:
      return code.CreateFCmpOLE(a, b);
    default:
      return transcendental(code, op, dtype, operands);
  }
}

std::optional<unsigned> exact_log2(Value* value) {
  const auto* integer = uniform_constant<llvm::ConstantInt>(value);
  if (integer == nullptr || integer->isNegative() || !integer->getValue().isPowerOf2()) {
    return std::nullopt;
  }
  return integer->getValue().logBase2();
}

Value* truncated_quotient(Code& code, Value* a, Value* b) {
  if (lanes_of(a) == 1 || a->getType()->getScalarSizeInBits() > 32 ||
      llvm::isa<llvm::Constant>(b)) {
    return code.CreateSDiv(a, b);
  }
  // Vectors have no integer division, but a double holds any such quotient closely enough.
  llvm::Type* wide = code.type(float64, lanes_of(a));
  Value* dividend = code.CreateSIToFP(a, wide);
  return code.CreateFPToSI(code.CreateFDiv(dividend, code.CreateSIToFP(b, wide)), a->getType());
}

/// Every integer quotient and remainder. The processor never sees a divisor that would trap.
Value* divide(Code& code, Op op, Value* a, Value* b) {
  const auto number = [&](int64_t n) { return llvm::ConstantInt::getSigned(a->getType(), n); };
  if (const auto shift = exact_log2(b)) {
    if (op == Op::kFloorDivide) return code.CreateAShr(a, *shift);
    if (op == Op::kFloorMod) return code.CreateAnd(a, code.CreateSub(b, number(1)));
  }
  Value* by_zero = code.CreateIsNull(b);
  if (op == Op::kUnsignedDivide || op == Op::kUnsignedMod) {
    Value* divisor = code.CreateSelect(by_zero, number(1), b);
    if (op == Op::kUnsignedMod) return code.CreateURem(a, divisor);
    return code.CreateSelect(by_zero, number(0), code.CreateUDiv(a, divisor));
  }
  Value* special = code.CreateOr(by_zero, code.CreateICmpEQ(b, number(-1)));
  Value* divisor = code.CreateSelect(special, number(1), b);
  Value* truncated = truncated_quotient(code, a, divisor);
  Value* remainder = code.CreateSub(a, code.CreateMul(truncated, divisor));
  if (op == Op::kTruncMod) return remainder;
  Value* product = code.CreateMul(a, b);  // The quotient, where b is 0 or -1.
  Value* quotient = code.CreateSelect(special, product, truncated);
  if (op == Op::kTruncDivide) return quotient;
  Value* signs_differ = code.CreateIsNeg(code.CreateXor(remainder, b));
  Value* rounded_up = code.CreateAnd(code.CreateIsNotNull(remainder), signs_differ);
  if (op == Op::kFloorMod) {
    return code.CreateSelect(rounded_up, code.CreateAdd(remainder, b), remainder);
  }
  return code.CreateSub(quotient, code.CreateZExt(rounded_up, a->getType()));
}

Value* integer_pow(Code& code, Value* base, Value* exponent) {
  llvm::Type* wide = code.type(int64, lanes_of(base));
  const std::vector<Value*> operands = {code.CreateSExt(base, wide),
                                        code.CreateSExt(exponent, wide)};
  Value* power = call_by_parts(code, "dy2st_integer_pow", 1, operands);
  return code.CreateTrunc(power, base->getType());
}

Value* integer_op(Code& code, Op op, DType dtype, Value* a, Value* b) {
  const bool is_signed = dtype != bool_ && dtype != uint8;
  Value* top_bit = llvm::ConstantInt::get(b->getType(), b->getType()->getScalarSizeInBits() - 1);
  const auto unless_too_far = [&](Value* shifted) {
    return code.CreateSelect(code.CreateICmpULE(b, top_bit), shifted,
                             llvm::Constant::getNullValue(a->getType()));
  };
  switch (op) {
    case Op::kNegate:
      return code.CreateNeg(a);
    case Op::kAbs:
      return code.CreateBinaryIntrinsic(intrinsic::abs, a, code.getFalse());
    case Op::kNot:
      return code.CreateNot(a);
    case Op::kAdd:
      return code.CreateAdd(a, b);
    case Op::kSubtract:
      return code.CreateSub(a, b);
    case Op::kMultiply:
      return code.CreateMul(a, b);
    case Op::kFloorDivide:
    case Op::kFloorMod:
    case Op::kTruncDivide:
    case Op::kTruncMod:
    case Op::kUnsignedDivide:
    case Op::kUnsignedMod:
      return divide(code, op, a, b);
    case Op::kPow:
      return integer_pow(code, a, b);
    case Op::kMaximum:
      return code.CreateBinaryIntrinsic(is_signed ? intrinsic::smax : intrinsic::umax, a, b);
    case Op::kMinimum:
      return code.CreateBinaryIntrinsic(is_signed ? intrinsic::smin : intrinsic::umin, a, b);
    case Op::kAnd:
      return code.CreateAnd(a, b);
    case Op::kOr:
      return code.CreateOr(a, b);
    case Op::kXor:
      return code.CreateXor(a, b);
    case Op::kEqual:
      return code.CreateICmpEQ(a, b);
    case Op::kNotEqual:
      return code.CreateICmpNE(a, b);
    case Op::kLess:
      return is_signed ? code.CreateICmpSLT(a, b) : code.CreateICmpULT(a, b);
    case Op::kLessEqual:
      return is_signed ? code.CreateICmpSLE(a, b) : code.CreateICmpULE(a, b);
    case Op::kUnsignedLess:
      return code.CreateICmpULT(a, b);
    case Op::kShiftLeft:
      return unless_too_far(code.CreateShl(a, b));
    case Op::kShiftRight:
      return code.CreateAShr(a, code.CreateBinaryIntrinsic(intrinsic::umin, b, top_bit));
    case Op::kUnsignedShiftRight:
      return unless_too_far(code.CreateLShr(a, b));
    default:
      unsupported(op);
  }
}

/// Whether widening bytes would change nothing but the speed.
bool has_byte_form(Op op) {
  return (op >= Op::kAdd && op <= Op::kMultiply) || (op >= Op::kMaximum && op <= Op::kLessEqual) ||
         op == Op::kShiftLeft;
}

/// On widened operands.
Value* compute(Code& code, const ir::Operation& operation, Operands operands) {
  const DType from = runtime::widened(operation.operands[0]->type.dtype);
  const DType to = runtime::widened(operation.result()->type.dtype);
  switch (operation.op) {
    case Op::kCast:
      return cast(code, operands[0], from, to);
    case Op::kUnsignedCast:
      return unsigned_cast(code, operands[0], to);
    case Op::kSelect:
      return code.CreateSelect(operands[0], operands[1], operands[2]);
    case Op::kLibm:
      return call_libm(code, operation.attributes[0], from, operands);
    case Op::kFormula:
      return (from == float32 ? formula<float> : formula<double>)(code, operation.attributes[0],
                                                                  operands);
    case Op::kSleef:
      return call_sleef(code, operation.attributes[0], from, operands);
    default:
      return runtime::is_float(from)
                 ? float_op(code, operation.op, from, operands)
                 : integer_op(code, operation.op, from, operands.front(), operands.back());
  }
}

}  // namespace

Value* emit_elementwise(Code& code, const ir::Operation& operation, Operands operands) {
  int lanes = 1;
  for (const Value* operand : operands) lanes = std::max(lanes, lanes_of(operand));
  const DType dtype = operation.operands[0]->type.dtype;
  if (runtime::is_narrow(dtype) && !runtime::is_float(dtype) && has_byte_form(operation.op)) {
    return integer_op(code, operation.op, dtype, code.splat(operands[0], lanes),
                      code.splat(operands[1], lanes));
  }
  llvm::SmallVector<Value*, 3> wide;
  for (size_t i = 0; i < operands.size(); ++i) {
    wide.push_back(code.splat(widen(code, operands[i], operation.operands[i]->type.dtype), lanes));
  }
  return narrow(code, compute(code, operation, wide), operation.result()->type.dtype);
}

}  // namespace dy2st::codegen
