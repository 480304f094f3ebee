#include "compiler/codegen/generate.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "compiler/codegen/code.h"
#include "compiler/codegen/frame.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/placement.h"
#include "compiler/codegen/region_emitter.h"
#include "compiler/codegen/schedule.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

/// The parameters of an Entry.
enum Parameter : uint8_t { kArguments, kResults, kWords, kWorkspace, kRun, kParameterCount };

class FunctionEmitter {
 public:
  FunctionEmitter(const ir::Graph& graph, const Target& target, llvm::Module& module)
      : graph_(&graph),
        placements_(graph),
        code_(module, target),
        function_(code_.begin_function(
            kEntryName, llvm::FunctionType::get(
                            code_.getInt32Ty(),
                            std::vector<llvm::Type*>(kParameterCount, code_.getPtrTy()), false))),
        frame_(code_, placements_, function_->getArg(kRun)) {}

  Interface emit() {
    llvm::BasicBlock* entry = code_.GetInsertBlock();
    llvm::BasicBlock* body = code_.new_block("body");
    code_.SetInsertPoint(body);
    bind_arguments();
    interface_.kernels.push_back({"graph"});
    RegionEmitter(frame_, function_->getArg(kWords), interface_)
        .emit_steps(schedule(graph_->body, placements_));
    for (const ir::Value* value : graph_->body.yields) return_result(value);
    code_.CreateRet(code_.getInt32(kFinished));

    // Only now is it known what buffers there are.
    code_.SetInsertPoint(entry);
    fill_slots();
    code_.CreateBr(body);
    for (const Check& check : interface_.checks) {
      interface_.words = std::max(interface_.words, check.details);
    }
    return interface_;
  }

 private:
  llvm::Value* pointer_slot(Parameter table, size_t index) {
    return code_.CreateConstGEP1_64(code_.getPtrTy(), function_->getArg(table), index);
  }

  llvm::Value* pointer(Parameter table, size_t index) {
    return code_.CreateLoad(code_.getPtrTy(), pointer_slot(table, index));
  }

  void bind_arguments() {
    for (const auto& argument : graph_->body.arguments) {
      const size_t index = interface_.arguments++;
      const ir::Type& type = argument->type;
      Tensor& tensor = frame_[argument.get()];
      llvm::Value* data = pointer(kArguments, 2 * index);
      if (is_tiny(type)) {
        tensor.elements = frame_.load_elements(type, data);
        continue;
      }
      tensor.data = data;
      tensor.is_graph_argument = true;
      if (type.is_static()) continue;
      tensor.extents =
          frame_.load_elements({int64, {type.rank()}}, pointer(kArguments, (2 * index) + 1));
    }
  }

  void return_result(const ir::Value* value) {
    const size_t index = interface_.results.size();
    interface_.results.push_back(value->type);
    if (is_tiny(value->type)) {
      frame_.store_elements(frame_[value].elements, pointer(kResults, index));
      return;
    }
    const Indices extents = frame_.extents(value);
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      if (runtime::is_constant(value->type.extents[axis])) continue;
      code_.store(code_.evaluate(extents[axis]), function_->getArg(kWords),
                  static_cast<int64_t>(interface_.words++));
    }
    const ir::Value* storage = placements_.storage_of(value);
    if (placements_.is_inlined(storage)) {  // It is undefined.
      if (value->type.is_static()) return;
      code_.CreateStore(frame_.allocate(value->type, extents).data, pointer_slot(kResults, index));
      return;
    }
    // A tiny tensor's memory would be on the stack, which ends with the function.
    llvm::Value* data =
        is_tiny(storage->type) ? frame_.take(value, value->type, false).data : frame_.data(storage);
    code_.CreateStore(data, pointer_slot(kResults, index));
    if (frame_.can_donate(storage, value->type) && value->type.is_static()) {
      result_of_slot_.emplace(*frame_[storage].slot, index);
    }
  }

  /// The slot in which a result ends starts with the caller's array for it.
  void fill_slots() {
    absl::btree_set<Slot> external;
    for (const auto& [slot, result] : result_of_slot_) external.insert(slot);
    const BufferPlan::Layout layout = frame_.buffers().lay_out(external);
    interface_.workspace_bytes = layout.bytes;
    for (Slot slot = 0; slot < frame_.buffers().size(); ++slot) {
      llvm::Value* buffer = llvm::ConstantPointerNull::get(code_.getPtrTy());
      if (external.contains(slot)) {
        buffer = pointer(kResults, result_of_slot_[slot]);
      } else if (layout.offsets.contains(slot)) {
        buffer = code_.address(code_.getInt8Ty(), function_->getArg(kWorkspace),
                               layout.offsets.at(slot));
      }
      code_.CreateStore(buffer, frame_.slot_variable(slot));
    }
  }

  const ir::Graph* graph_;
  Placements placements_;
  Interface interface_;
  Code code_;
  llvm::Function* function_;
  Frame frame_;
  absl::btree_map<Slot, size_t> result_of_slot_;
};

}  // namespace

Interface generate(const ir::Graph& graph, const Target& target, llvm::Module& module) {
  return FunctionEmitter(graph, target, module).emit();
}

}  // namespace dy2st::codegen
