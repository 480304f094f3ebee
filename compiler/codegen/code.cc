#include "compiler/codegen/code.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/codegen/index.h"
#include "dy2st/dtype.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

/// Up to this step, wide loads and a shuffle beat a gather.
constexpr int64_t kMostShuffledStep = 4;

llvm::Align alignment_of(const llvm::Type* type) {
  return llvm::Align(type->getScalarSizeInBits() / 8);
}

std::vector<int> counting(int first, int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

/// How many lanes are active, if a constant mask says that the first few are; otherwise 0.
int known_prefix(Lanes lanes) {
  const auto* mask = llvm::dyn_cast_or_null<llvm::Constant>(lanes.mask);
  int active = 0;
  for (int lane = 0; mask != nullptr && lane < lanes.count; ++lane) {
    const llvm::Constant* bit = mask->getAggregateElement(lane);
    if (bit != nullptr && bit->isNullValue()) continue;
    if (bit == nullptr || !bit->isOneValue() || active++ != lane) return 0;
  }
  return active;
}

const llvm::Function* function_of(const llvm::Value* value) {
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(value)) return argument->getParent();
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  return instruction != nullptr ? instruction->getFunction() : nullptr;
}

llvm::DICompileUnit* start_line_table(llvm::Module& module) {
  module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  llvm::DIBuilder builder(module);
  llvm::DICompileUnit* unit =
      builder.createCompileUnit(llvm::dwarf::DW_LANG_C_plus_plus, builder.createFile("graph", ""),
                                "dy2st", true, "", 0, "", llvm::DICompileUnit::LineTablesOnly);
  builder.finalize();
  return unit;
}

}  // namespace

int lanes_of(const llvm::Value* value) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector != nullptr ? static_cast<int>(vector->getNumElements()) : 1;
}

Code::Code(llvm::Module& module, const Target& target)
    : llvm::IRBuilder<>(module.getContext()),
      module_(&module),
      target_(&target),
      unit_(start_line_table(module)) {}

llvm::Function* Code::begin_function(std::string_view name, llvm::FunctionType* type) {
  auto* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module_);
  const std::string vector_bits = std::to_string(8 * target_->vector_bytes);
  function->addFnAttr("min-legal-vector-width", vector_bits);
  function->addFnAttr("prefer-vector-width", vector_bits);
  function->setDoesNotThrow();
  llvm::DIBuilder builder(*module_, true, unit_);
  function->setSubprogram(builder.createFunction(
      unit_, name, "", unit_->getFile(), line_,
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), line_, llvm::DINode::FlagZero,
      llvm::DISubprogram::SPFlagDefinition | llvm::DISubprogram::SPFlagOptimized));
  builder.finalize();
  SetInsertPoint(llvm::BasicBlock::Create(getContext(), "entry", function));
  set_line(line_);
  return function;
}

void Code::set_line(size_t line) {
  line_ = line;
  SetCurrentDebugLocation(
      llvm::DILocation::get(getContext(), line, 0, GetInsertBlock()->getParent()->getSubprogram()));
}

llvm::BasicBlock* Code::new_block(const char* name) {
  return llvm::BasicBlock::Create(getContext(), name, GetInsertBlock()->getParent());
}

llvm::Type* Code::type(DType dtype, int lanes) {
  if (dtype >= float32) {
    return with_lanes(dtype == float32 ? getFloatTy() : getDoubleTy(), lanes);
  }
  return with_lanes(getIntNTy(dtype == bool_ ? 1 : 8 * runtime::size_of(dtype)), lanes);
}

llvm::Type* Code::in_memory(llvm::Type* type) {
  return type->isIntOrIntVectorTy(1) ? type->getWithNewType(getInt8Ty()) : type;
}

llvm::Type* Code::with_lanes(llvm::Type* type, int lanes) {
  llvm::Type* element = type->getScalarType();
  return lanes == 1 ? element : llvm::FixedVectorType::get(element, lanes);
}

llvm::Value* Code::splat(llvm::Value* value, int lanes) {
  return lanes_of(value) == lanes ? value : CreateVectorSplat(lanes, value);
}

llvm::Value* Code::lane_range(llvm::Value* vector, int first, int count) {
  if (count == lanes_of(vector)) return vector;
  return count == 1 ? CreateExtractElement(vector, first)
                    : CreateShuffleVector(vector, counting(first, count));
}

/// The parts have one type, and their number is a power of two.
llvm::Value* Code::concatenate(llvm::ArrayRef<llvm::Value*> parts) {
  if (parts.size() == 1) return parts[0];
  llvm::Value* low = concatenate(parts.take_front(parts.size() / 2));
  llvm::Value* high = concatenate(parts.drop_front(parts.size() / 2));
  if (lanes_of(low) == 1) return CreateInsertElement(splat(low, 2), high, 1);
  return CreateShuffleVector(low, high, counting(0, 2 * lanes_of(low)));
}

llvm::Value* Code::evaluate(const Index& index, int lanes) {
  const auto combine = [&](llvm::Instruction::BinaryOps op, llvm::Value* a, llvm::Value* b) {
    if (a == nullptr) return b;
    const int count = std::max(lanes_of(a), lanes_of(b));
    a = splat(a, count);
    return CreateBinOp(op, a, splat(b, count));
  };
  llvm::Value* sum = nullptr;
  for (const Index::Term& term : index.terms()) {
    llvm::Value* value = nullptr;
    for (llvm::Value* factor : term.factors) {
      if (factor == nullptr)
        factor = lanes == 1 ? getInt64(0) : CreateStepVector(type(int64, lanes));
      value = combine(llvm::Instruction::Mul, value, factor);
    }
    if (term.coefficient != 1) {
      value = combine(llvm::Instruction::Mul, value, getInt64(term.coefficient));
    }
    sum = combine(llvm::Instruction::Add, sum, value);
  }
  if (sum != nullptr && index.constant_term() == 0) return sum;
  return combine(llvm::Instruction::Add, sum, getInt64(index.constant_term()));
}

Index Code::least(const Index& a, const Index& b) {
  if (const auto difference = (a - b).constant()) return *difference < 0 ? a : b;
  llvm::Value* first = evaluate(a);
  return Index::of(CreateBinaryIntrinsic(llvm::Intrinsic::smin, first, evaluate(b)));
}

Index Code::divide_up(const Index& count, int64_t divisor) {
  return Index::of(CreateUDiv(evaluate(count + (divisor - 1)), getInt64(divisor)));
}

Lanes Code::first_lanes(int count, const Index& active) {
  if (count == 1 || active.constant() == count) return {count, nullptr};
  llvm::Value* limit = splat(CreateTrunc(evaluate(active), getInt32Ty()), count);
  return {count, CreateICmpSLT(CreateStepVector(type(int32, count)), limit)};
}

llvm::AllocaInst* Code::local(llvm::Type* type, int64_t count) {
  llvm::BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin())
      .CreateAlloca(count == 1 ? type : llvm::ArrayType::get(type, count));
}

llvm::AllocaInst* Code::variable(llvm::Value* initial) {
  auto& spare = retired_[{GetInsertBlock()->getParent(), initial->getType()}];
  if (spare.empty()) spare.push_back(local(initial->getType()));
  llvm::AllocaInst* cell = spare.back();
  spare.pop_back();
  CreateStore(initial, cell);
  return cell;
}

llvm::Value* Code::get(llvm::AllocaInst* variable) {
  return CreateLoad(variable->getAllocatedType(), variable);
}

llvm::Value* Code::retire(llvm::AllocaInst* variable) {
  retired_[{variable->getFunction(), variable->getAllocatedType()}].push_back(variable);
  return get(variable);
}

/// Of the first lane. The constant comes last, so that neighbouring accesses share the rest.
llvm::Value* Code::address(llvm::Type* element, llvm::Value* base, const Index& index) {
  element = in_memory(element->getScalarType());
  const Index varying =
      index - (Index::lane() * index.lane_step().value_or(0)) - index.constant_term();
  if (!varying.constant()) base = CreateGEP(element, base, evaluate(varying));
  return index.constant_term() == 0 ? base
                                    : CreateConstGEP1_64(element, base, index.constant_term());
}

llvm::Value* Code::load(llvm::Type* element, llvm::Value* base, const Index& index, Lanes lanes) {
  llvm::Value* value = load_lanes(in_memory(element), base, index, lanes);
  return element->isIntegerTy(1) ? CreateIsNotNull(value) : value;
}

llvm::Value* Code::load_lanes(llvm::Type* element, llvm::Value* base, const Index& index,
                              Lanes lanes) {
  const llvm::Align alignment = alignment_of(element);
  const std::optional<int64_t> step = index.lane_step();
  if (lanes.count == 1 || step == 0) {
    return CreateAlignedLoad(element, address(element, base, index), alignment);
  }
  llvm::Type* vector = with_lanes(element, lanes.count);
  llvm::Constant* zero = llvm::Constant::getNullValue(vector);
  if (step == 1) {
    llvm::Value* first = address(element, base, index);
    if (lanes.mask == nullptr) return CreateAlignedLoad(vector, first, alignment);
    return CreateMaskedLoad(vector, first, alignment, lanes.mask, zero);
  }
  if (step == -1) {
    const Index forward = index + (Index::lane() * 2) - (lanes.count - 1);
    if (lanes.mask != nullptr) lanes.mask = CreateVectorReverse(lanes.mask);
    return CreateVectorReverse(load_lanes(element, base, forward, lanes));
  }
  if (step > 1 && step <= kMostShuffledStep && !element->isIntegerTy(8)) {
    return load_strided(element, address(element, base, index), static_cast<int>(*step), lanes);
  }
  const auto gather = [&] {
    llvm::Value* addresses = CreateGEP(element, base, evaluate(index, lanes.count));
    return CreateMaskedGather(vector, addresses, alignment, lanes.mask, zero);
  };
  const std::optional<Index> stride = index.lane_stride();
  if (step || !stride) return gather();
  // A run-time stride is most often that of a broadcast that turns out to stretch nothing.
  llvm::AllocaInst* loaded = local(vector);
  const Index adjacent = index + (Index::lane() * (1 - *stride));
  branch(
      CreateICmpEQ(evaluate(*stride), getInt64(1)),
      [&] { CreateStore(load_lanes(element, base, adjacent, lanes), loaded); },
      [&] { CreateStore(gather(), loaded); });
  return get(loaded);
}

llvm::Value* Code::load_strided(llvm::Type* element, llvm::Value* first, int step, Lanes lanes) {
  const int wide = lanes.count * static_cast<int>(std::bit_ceil(static_cast<unsigned>(step)));
  std::vector<int> spread(wide, lanes.count);
  std::vector<int> picks;
  for (int lane = 0; lane < lanes.count; ++lane) {
    picks.push_back(lane * step);
    // The gap before an active lane is in bounds too, and fuller masks make cheaper loads.
    for (int i = std::max(0, picks.back() - step + 1); i <= picks.back(); ++i) spread[i] = lane;
  }
  llvm::Value* active = lanes.mask != nullptr ? lanes.mask : splat(getTrue(), lanes.count);
  llvm::Value* mask = CreateShuffleVector(active, splat(getFalse(), lanes.count), spread);
  return CreateShuffleVector(load_lanes(element, first, Index::lane(), {wide, mask}), picks);
}

void Code::store(llvm::Value* value, llvm::Value* base, const Index& index, Lanes lanes) {
  value = splat(CreateZExt(value, in_memory(value->getType())), lanes.count);
  llvm::Type* element = value->getType()->getScalarType();
  const llvm::Align alignment = alignment_of(element);
  const int64_t step = index.lane_step().value_or(0);
  if (lanes.count > 1 && step > 1 && step <= kMostShuffledStep && target_->vector_bytes == 64) {
    // A masked store of a wide vector beats a scatter.
    std::vector<int> spread(lanes.count * std::bit_ceil(static_cast<uint64_t>(step)), lanes.count);
    for (int lane = 0; lane < lanes.count; ++lane) spread[lane * step] = lane;
    llvm::Value* active = lanes.mask != nullptr ? lanes.mask : splat(getTrue(), lanes.count);
    llvm::Value* mask = CreateShuffleVector(active, splat(getFalse(), lanes.count), spread);
    llvm::Value* wide = CreateShuffleVector(value, value, spread);
    CreateMaskedStore(wide, address(element, base, index), alignment, mask);
  } else if (lanes.count > 1 && step != 1) {
    llvm::Value* offsets = splat(evaluate(index, lanes.count), lanes.count);
    CreateMaskedScatter(value, CreateGEP(element, base, offsets), alignment, lanes.mask);
  } else if (const int active = known_prefix(lanes); active > 0 && target_->vector_bytes < 64) {
    // Before AVX-512, a masked store can take as long as twenty plain ones.
    for (int done = 0; done < active;) {
      const auto count = static_cast<int>(std::bit_floor(static_cast<unsigned>(active - done)));
      CreateAlignedStore(lane_range(value, done, count), address(element, base, index + done),
                         alignment);
      done += count;
    }
  } else if (lanes.mask != nullptr) {
    CreateMaskedStore(value, address(element, base, index), alignment, lanes.mask);
  } else {
    CreateAlignedStore(value, address(element, base, index), alignment);
  }
}

void Code::copy(DType dtype, llvm::Value* to, llvm::Value* from, const Index& count) {
  if (count.constant() == 0) return;
  const size_t size = runtime::size_of(dtype);
  CreateMemCpy(to, llvm::Align(size), from, llvm::Align(size), evaluate(count * size));
}

void Code::branch(llvm::Value* condition, Block if_true, Block if_false) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) {
    if (const Block taken = known->isOne() ? if_true : if_false) taken();
    return;
  }
  llvm::BasicBlock* on_true = new_block("then");
  llvm::BasicBlock* on_false = new_block("else");
  llvm::BasicBlock* after = new_block("endif");
  CreateCondBr(condition, on_true, on_false);
  for (const auto& [block, body] : {std::pair(on_true, if_true), std::pair(on_false, if_false)}) {
    SetInsertPoint(block);
    if (body) body();
    CreateBr(after);
  }
  SetInsertPoint(after);
}

void Code::loop(const Index& begin, const Index& end, int64_t step, LoopBody body, int64_t unroll) {
  const Index span = end - begin;
  if (const auto length = span.constant(); length && *length <= unroll * step) {
    for (int64_t done = 0; done < *length; done += step) body(begin + done);
    return;
  }
  llvm::Value* length = evaluate(span);
  branch(CreateICmpSGT(length, getInt64(0)), [&] {
    llvm::BasicBlock* before = GetInsertBlock();
    llvm::BasicBlock* head = new_block("loop");
    CreateBr(head);
    SetInsertPoint(head);
    llvm::PHINode* done = CreatePHI(getInt64Ty(), 2);
    done->addIncoming(getInt64(0), before);
    body(begin + Index::of(done));
    llvm::Value* next = CreateNSWAdd(done, getInt64(step));
    done->addIncoming(next, GetInsertBlock());
    llvm::BasicBlock* after = new_block("endloop");
    CreateCondBr(CreateICmpSLT(next, length), head, after);
    SetInsertPoint(after);
  });
}

void Code::parallel(const Index& count, llvm::Value* threaded, RangeBody body) {
  llvm::BasicBlock* caller = GetInsertBlock();
  llvm::Function* task = begin_function(
      "task",
      llvm::FunctionType::get(getVoidTy(), {getPtrTy(), getInt64Ty(), getInt64Ty()}, false));
  task->setLinkage(llvm::Function::InternalLinkage);
  body(Index::of(task->getArg(1)), Index::of(task->getArg(2)));
  CreateRetVoid();

  SetInsertPoint(caller);
  set_line(line_);  // In the caller's scope again.
  llvm::Value* context = pass_captures(*task);
  llvm::Value* tasks = evaluate(count);
  branch(
      threaded, [&] { call("dy2st_parallel_for", getVoidTy(), {task, context, tasks}); },
      [&] { CreateCall(task, {context, getInt64(0), tasks}); });
}

/// The task was written as if it could see its caller's values. This passes them in a struct.
llvm::Value* Code::pass_captures(llvm::Function& task) {
  llvm::MapVector<llvm::Value*, std::vector<llvm::Use*>> captures;
  for (llvm::Instruction& instruction : llvm::instructions(task)) {
    for (llvm::Use& use : instruction.operands()) {
      const llvm::Function* owner = function_of(use.get());
      if (owner != nullptr && owner != &task) captures[use.get()].push_back(&use);
    }
  }
  std::vector<llvm::Type*> fields;
  for (const auto& [value, uses] : captures) fields.push_back(value->getType());
  auto* layout = llvm::StructType::get(getContext(), fields);
  llvm::Value* context = local(layout);
  llvm::IRBuilder<> prologue(&task.getEntryBlock(), task.getEntryBlock().begin());
  unsigned field = 0;
  for (const auto& [value, uses] : captures) {
    CreateStore(value, CreateStructGEP(layout, context, field));
    llvm::Value* passed = prologue.CreateLoad(
        value->getType(), prologue.CreateStructGEP(layout, task.getArg(0), field++));
    for (llvm::Use* use : uses) use->set(passed);
  }
  return context;
}

llvm::CallInst* Code::call(std::string_view name, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> arguments) {
  std::vector<llvm::Type*> parameters;
  for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
  auto* type = llvm::FunctionType::get(result, parameters, false);
  llvm::CallInst* call = CreateCall(module_->getOrInsertFunction(name, type), arguments);
  call->setDoesNotThrow();
  return call;
}

}  // namespace dy2st::codegen
