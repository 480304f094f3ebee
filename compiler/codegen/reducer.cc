#include "compiler/codegen/reducer.h"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "compiler/codegen/code.h"
#include "compiler/codegen/index.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/ir/graph.h"
#include "dy2st/dtype.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

using llvm::Value;

DType position_dtype(const ir::Operation& operation) {
  const int64_t terms = term_count(operation);
  return terms != runtime::kDynamic && terms <= std::numeric_limits<int32_t>::max() ? int32 : int64;
}

}  // namespace

Reducer::Reducer(Code& code, const ir::Operation& operation)
    : code_(&code),
      op_(operation.op),
      dtype_(operation.operands[0]->type.dtype),
      position_dtype_(position_dtype(operation)) {}

llvm::Type* Reducer::key_type(int lanes) const {
  if (dtype_ == bool_ && !finds_position()) return code_->type(bool_, lanes);
  return code_->type(runtime::size_of(dtype_) == 8 ? int64 : int32, lanes);
}

/// Makes the bits of floats order as signed integers do. It is its own inverse.
Value* Reducer::flip_negatives(Value* bits) const {
  Value* sign = code_->CreateAShr(bits, bits->getType()->getScalarSizeInBits() - 1);
  return code_->CreateXor(bits, code_->CreateLShr(sign, 1));
}

/// How many NaNs there are of each sign.
Value* Reducer::nan_count(int lanes) const {
  return llvm::ConstantInt::get(key_type(lanes),
                                (uint64_t{1} << (dtype_ == float32 ? 23 : 52)) - 1);
}

/// The term that should win has the greatest key.
Value* Reducer::key_of(Value* term) const {
  const int lanes = lanes_of(term);
  llvm::Type* type = key_type(lanes);
  if (!runtime::is_float(dtype_)) {
    return code_->CreateZExt(minimizes() ? code_->CreateNot(term) : term, type);
  }
  if (minimizes()) term = code_->CreateFNeg(term);
  if (!finds_position()) {
    // Negative NaNs are below -infinity, so this wraps them round to the top.
    return code_->CreateSub(flip_negatives(code_->CreateBitCast(term, type)), nan_count(lanes));
  }
  // Here the two zeros tie, and so do all NaNs.
  Value* plus_zero = code_->CreateFAdd(term, llvm::Constant::getNullValue(term->getType()));
  Value* key = flip_negatives(code_->CreateBitCast(plus_zero, type));
  Value* highest =
      llvm::ConstantInt::get(type, llvm::APInt::getSignedMaxValue(type->getScalarSizeInBits()));
  return code_->CreateSelect(code_->CreateFCmpUNO(term, term), highest, key);
}

Value* Reducer::term_of(Value* key) const {
  if (!runtime::is_float(dtype_)) return minimizes() ? code_->CreateNot(key) : key;
  const int lanes = lanes_of(key);
  Value* bits = flip_negatives(code_->CreateAdd(key, nan_count(lanes)));
  Value* term = code_->CreateBitCast(bits, code_->type(dtype_, lanes));
  return minimizes() ? code_->CreateFNeg(term) : term;
}

Partial Reducer::empty(int lanes) const {
  if (sums()) return {llvm::Constant::getNullValue(code_->type(dtype_, lanes))};
  llvm::Type* type = key_type(lanes);
  const unsigned bits = type->getScalarSizeInBits();
  Partial partial = {llvm::ConstantInt::get(
      type, bits == 1 ? llvm::APInt::getZero(1) : llvm::APInt::getSignedMinValue(bits))};
  // If no term beats the lowest key then all have it, and the first is the answer.
  if (finds_position()) {
    partial.push_back(llvm::Constant::getNullValue(code_->type(position_dtype_, lanes)));
  }
  return partial;
}

Partial Reducer::select(Value* condition, const Partial& a, const Partial& b) const {
  Partial chosen;
  for (size_t i = 0; i < a.size(); ++i)
    chosen.push_back(code_->CreateSelect(condition, a[i], b[i]));
  return chosen;
}

Partial Reducer::add(const Partial& partial, llvm::ArrayRef<Value*> factors, const Index& position,
                     Lanes lanes) const {
  Value* term = code_->splat(factors[0], lanes.count);
  Partial next;
  if (factors.size() == 2) {
    Value* other = code_->splat(factors[1], lanes.count);
    next = runtime::is_float(dtype_) ? Partial{code_->CreateFMA(term, other, partial[0])}
                                     : combine(partial, {code_->CreateMul(term, other)});
  } else if (finds_position()) {
    const int64_t step = position.lane_step().value_or(0);
    llvm::Type* type = code_->type(position_dtype_, lanes.count);
    Value* first = code_->CreateTrunc(code_->evaluate(position - (Index::lane() * step)),
                                      type->getScalarType());
    Value* where = code_->splat(first, lanes.count);
    if (step != 0 && lanes.count > 1)
      where = code_->CreateAdd(where, code_->CreateStepVector(type));
    Value* key = key_of(term);
    next = select(code_->CreateICmpSGT(key, partial[0]), {key, where}, partial);
  } else {
    next = combine(partial, {sums() ? term : key_of(term)});
  }
  return lanes.mask != nullptr ? select(lanes.mask, next, partial) : next;
}

Partial Reducer::combine(const Partial& a, const Partial& b) const {
  if (sums()) {
    return {runtime::is_float(dtype_) ? code_->CreateFAdd(a[0], b[0])
                                      : code_->CreateAdd(a[0], b[0])};
  }
  if (!finds_position()) {
    return {dtype_ == bool_ ? code_->CreateOr(a[0], b[0])
                            : code_->CreateBinaryIntrinsic(llvm::Intrinsic::smax, a[0], b[0])};
  }
  Value* earlier = code_->CreateICmpSLT(a[1], b[1]);
  Value* wins_tie = code_->CreateAnd(code_->CreateICmpEQ(a[0], b[0]), earlier);
  return select(code_->CreateOr(code_->CreateICmpSGT(a[0], b[0]), wins_tie), a, b);
}

/// `a` and then `b`, if there is one, hold rows of `width` lanes. Halves the width of each.
Partial Reducer::fold_once(const Partial& a, const Partial* b, int width) const {
  const int lanes = lanes_of(a[0]) * (b != nullptr ? 2 : 1);
  const auto half = [&](int offset) {
    std::vector<int> picks;
    for (int lane = 0; lane < lanes; ++lane) {
      if (lane % width < width / 2) picks.push_back(lane + offset);
    }
    Partial part;
    for (size_t i = 0; i < a.size(); ++i) {
      part.push_back(lanes == 2
                         ? code_->CreateExtractElement(a[i], offset)
                         : code_->CreateShuffleVector(a[i], b != nullptr ? (*b)[i] : a[i], picks));
    }
    return part;
  };
  const Partial low = half(0);
  return combine(low, half(width / 2));
}

Partial Reducer::fold(std::vector<Partial> rows) const {
  if (rows.size() == 1 && lanes_of(rows[0][0]) > 1 &&
      rows[0][0]->getType()->isIntOrIntVectorTy(1)) {
    return {code_->CreateOrReduce(rows[0][0])};
  }
  // Rows are folded in pairs, so that every instruction works on full vectors.
  for (int width = lanes_of(rows[0][0]); width > 1; width /= 2) {
    std::vector<Partial> folded;
    for (size_t i = 0; i < rows.size(); i += 2) {
      folded.push_back(fold_once(rows[i], rows.size() > 1 ? &rows[i + 1] : nullptr, width));
    }
    rows = std::move(folded);
  }
  Partial joined;
  for (size_t i = 0; i < rows[0].size(); ++i) {
    std::vector<Value*> parts;
    parts.reserve(rows.size());
    for (const Partial& row : rows) parts.push_back(row[i]);
    joined.push_back(code_->concatenate(parts));
  }
  return joined;
}

Partial Reducer::widen(Partial block) const {
  if (sums() && dtype_ == float32) {
    block[0] = code_->CreateFPExt(block[0], code_->type(float64, lanes_of(block[0])));
  }
  return block;
}

Value* Reducer::finish(const Partial& partial) const {
  const int lanes = lanes_of(partial[0]);
  if (finds_position()) return code_->CreateSExt(partial[1], code_->type(int64, lanes));
  if (!sums()) return term_of(partial[0]);
  if (!runtime::is_float(dtype_)) return partial[0];
  // The additions of +0 that were left out, of idle lanes and of a lone block, could only have
  // turned the -0 of a product that underflowed into +0.
  Value* sum = partial[0];
  if (op_ == ir::Op::kMatmul) {
    sum = code_->CreateFAdd(sum, llvm::Constant::getNullValue(sum->getType()));
  }
  return code_->CreateFPCast(sum, code_->type(dtype_, lanes));
}

void Reducer::combine_atomically(const Partial& partial, Value* cell) const {
  Value* value = code_->CreateZExt(partial[0], code_->in_memory(partial[0]->getType()));
  code_->CreateAtomicRMW(sums() ? llvm::AtomicRMWInst::Add : llvm::AtomicRMWInst::Max, cell, value,
                         llvm::MaybeAlign(), llvm::AtomicOrdering::Monotonic);
}

}  // namespace dy2st::codegen
