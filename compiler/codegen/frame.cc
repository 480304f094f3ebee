#include "compiler/codegen/frame.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "compiler/codegen/abi.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/ir/graph.h"
#include "compiler/ir/walk.h"
#include "llvm/IR/MDBuilder.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

int64_t slot_bytes(const ir::Type& type) {
  if (!type.is_static()) return runtime::kDynamic;
  return type.numel() * static_cast<int64_t>(runtime::size_of(type.dtype));
}

}  // namespace

Index Frame::extent(const Extent& extent) const {
  if (extent.is_static()) return extent.size;
  if (ir::is_undefined(extent.origin)) return 0;
  const Tensor& origin = tensors_.at(extent.origin);
  return Index::of(origin.elements.empty() ? origin.extents[extent.axis] : origin.elements[0]);
}

Indices Frame::extents(const Shape& shape) const {
  Indices indices;
  for (const Extent& each : shape) indices.push_back(extent(each));
  return indices;
}

bool Frame::owns(const ir::Value* value) const {
  const auto found = tensors_.find(value);
  return found != tensors_.end() && found->second.slot && found->second.owner == depth_;
}

void Frame::release(const ir::Value* value) {
  if (owns(value)) buffers_.release(*std::exchange(tensors_[value].slot, std::nullopt));
}

bool Frame::can_donate(const ir::Value* donor, const ir::Type& type) const {
  return owns(donor) && slot_bytes(donor->type) == slot_bytes(type) &&
         runtime::size_of(donor->type.dtype) == runtime::size_of(type.dtype);
}

Tensor Frame::in_slot(Slot slot, const ir::Type& type, const Indices& extents) const {
  Tensor tensor;
  tensor.slot = slot;
  tensor.owner = depth_;
  if (!type.is_static()) {
    for (const Index& each : extents) tensor.extents.push_back(code_->evaluate(each));
  }
  return tensor;
}

Slot Frame::slot_for(const ir::Type& type, const ir::Value* donor) {
  return donor != nullptr ? *std::exchange(tensors_[donor].slot, std::nullopt)
                          : buffers_.acquire(slot_bytes(type));
}

Tensor Frame::extend(const ir::Value* storage, const Index& start, const Index& kept,
                     const ir::Type& to, const Indices& extents, bool dying) {
  llvm::Value* source = code_->address(code_->type(to.dtype), data(storage), start);
  const Slot slot = slot_for(to, dying && can_donate(storage, to) ? storage : nullptr);
  Tensor tensor = in_slot(slot, to, extents);
  tensor.data = reserve(slot, to.dtype, tensor.extents, source, kept);
  return tensor;
}

Tensor Frame::allocate(const ir::Type& type, const Indices& extents, const ir::Value* donor) {
  const Slot slot = slot_for(type, donor);
  Tensor tensor = in_slot(slot, type, extents);
  tensor.data = type.is_static() ? code_->get(slot_variable(slot))
                                 : reserve(slot, type.dtype, tensor.extents);
  return tensor;
}

llvm::Value* Frame::reserve(Slot slot, DType dtype, std::span<llvm::Value* const> extents,
                            llvm::Value* source, const Index& kept) {
  Code& code = *code_;
  llvm::Value* list = code.local(code.getInt64Ty(), std::ssize(extents));
  store_elements(extents, list);
  llvm::Value* buffer = code.call(
      "dy2st_reserve", code.getPtrTy(),
      {run_, code.get(slot_variable(slot)), code.getInt64(static_cast<int64_t>(dtype)), list,
       code.getInt64(extents.size()), source != nullptr ? source : list, code.evaluate(kept)});
  require(code.CreateIsNotNull(buffer), kThrown);
  code.CreateStore(buffer, slot_variable(slot));
  return buffer;
}

Tensor Frame::take(const ir::Value* value, const ir::Type& to, bool dying) {
  if (is_tiny(to)) return tensors_.at(value);
  const Indices shape = extents(value);
  const ir::Value* storage = placements_->storage_of(value);
  if (placements_->is_inlined(storage)) return allocate(to, shape);  // It is undefined.

  const Tensor& source = tensors_.at(storage);
  const bool moves = dying && can_donate(storage, to);
  if (moves || source.is_graph_argument) {
    Tensor tensor = in_slot(slot_for(to, moves ? storage : nullptr), to, shape);
    tensor.data = source.data;
    return tensor;
  }
  Tensor copy = allocate(to, shape);
  code_->copy(to.dtype, copy.data, data(storage), product(shape));
  return copy;
}

Tensor Frame::take_writable(const ir::Value* value, const ir::Type& to, bool dying) {
  const Indices shape = extents(value);
  const ir::Value* storage = placements_->storage_of(value);
  llvm::Value* source = data(storage);
  Tensor tensor = allocate(to, shape, dying && can_donate(storage, to) ? storage : nullptr);
  code_->branch(code_->CreateICmpNE(tensor.data, source),
                [&] { code_->copy(to.dtype, tensor.data, source, product(shape)); });
  return tensor;
}

void Frame::move_to_slots(std::span<Tensor> tensors, std::span<const Tensor> counterparts) {
  for (size_t i = 0; i < tensors.size(); ++i) {
    const std::optional<Slot> to = counterparts[i].slot;
    if (tensors[i].slot == to) continue;
    const Slot from = *tensors[i].slot;
    const auto displaced = std::ranges::find(tensors, to, &Tensor::slot);
    if (displaced != tensors.end()) {
      displaced->slot = from;
    } else {
      buffers_.claim(*to);
      buffers_.release(from);
    }
    tensors[i].slot = to;
    buffers_.link(from, *to);
    llvm::Value* moved = code_->get(slot_variable(from));
    code_->CreateStore(code_->get(slot_variable(*to)), slot_variable(from));
    code_->CreateStore(moved, slot_variable(*to));
  }
}

llvm::Value* Frame::data(const ir::Value* value) {
  const Tensor& tensor = tensors_.at(value);
  if (!is_tiny(value->type)) return tensor.data;
  llvm::Value* buffer = tiny_buffer(value->type);
  store_elements(tensor.elements, buffer);
  return buffer;
}

llvm::Value* Frame::tiny_buffer(const ir::Type& type) {
  return code_->local(code_->in_memory(code_->type(type.dtype)),
                      std::max<int64_t>(type.numel(), 1));
}

std::vector<llvm::Value*> Frame::load_elements(const ir::Type& type, llvm::Value* data) {
  std::vector<llvm::Value*> elements(type.numel());
  for (int64_t i = 0; i < type.numel(); ++i) {
    elements[i] = code_->load(code_->type(type.dtype), data, i);
  }
  return elements;
}

void Frame::store_elements(std::span<llvm::Value* const> elements, llvm::Value* data) {
  for (int64_t i = 0; i < std::ssize(elements); ++i) code_->store(elements[i], data, i);
}

void Frame::require(llvm::Value* ok, int32_t status, Code::Block report) {
  llvm::BasicBlock* failed = code_->new_block("failed");
  llvm::BasicBlock* passed = code_->new_block("passed");
  code_->CreateCondBr(ok, passed, failed,
                      llvm::MDBuilder(code_->getContext()).createLikelyBranchWeights());
  code_->SetInsertPoint(failed);
  if (report) report();
  code_->CreateRet(llvm::ConstantInt::getSigned(code_->getInt32Ty(), status));
  code_->SetInsertPoint(passed);
}

llvm::Value* Frame::next_sweep_is_backward() {
  llvm::Value* backward = code_->get(backward_);
  code_->CreateStore(code_->CreateNot(backward), backward_);
  return backward;
}

llvm::AllocaInst* Frame::slot_variable(Slot slot) {
  while (slot_variables_.size() <= slot) slot_variables_.push_back(code_->local(code_->getPtrTy()));
  return slot_variables_[slot];
}

}  // namespace dy2st::codegen
