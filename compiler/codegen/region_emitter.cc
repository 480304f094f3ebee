#include "compiler/codegen/region_emitter.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "compiler/codegen/band_emitter.h"
#include "compiler/codegen/destinations.h"
#include "compiler/codegen/elements.h"
#include "compiler/codegen/kernel_names.h"
#include "compiler/codegen/library_calls.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {
namespace {

using ValueSet = absl::flat_hash_set<const ir::Value*>;

/// The LLVM values that stand for a tensor where paths meet.
std::vector<llvm::Value**> merged_parts(Tensor& tensor) {
  std::vector<llvm::Value**> parts;
  parts.reserve(tensor.elements.size() + tensor.extents.size() + 1);
  for (llvm::Value*& element : tensor.elements) parts.push_back(&element);
  for (llvm::Value*& extent : tensor.extents) parts.push_back(&extent);
  if (tensor.slot) parts.push_back(&tensor.data);
  return parts;
}

}  // namespace

void RegionEmitter::emit_steps(const Schedule& schedule) {
  const size_t outer_line = code_->line();
  for (const Step& step : schedule.steps) {
    interface_->kernels.push_back(describe(step, frame_->placements()));
    code_->set_line(interface_->kernels.size());
    emit_step(step);
    for (const ir::Value* value : step.dying) frame_->release(value);
  }
  code_->set_line(outer_line);
}

void RegionEmitter::emit_step(const Step& step) {
  const ir::Operation* operation = step.operation;
  if (operation == nullptr) {
    emit_band(*frame_, step.band, choose_destinations(*frame_, step));
  } else if (operation->kind == ir::Kind::kCheck) {
    emit_check(*operation);
  } else if (operation->kind == ir::Kind::kCond) {
    emit_cond(step);
  } else if (operation->kind == ir::Kind::kWhile) {
    emit_while(step);
  } else if (is_pointwise(*operation)) {
    (*frame_)[operation->result()].elements = Elements(*frame_).compute_all(operation->result());
  } else if (operation->kind == ir::Kind::kCall) {
    emit_host_call(*frame_, *operation);
  } else if (is_routine(*operation)) {
    emit_routine(*frame_, *operation);
  } else if (is_append(*operation)) {
    emit_append(*frame_, *operation, step.dying);
  } else {
    emit_sum_by_shape(*frame_, *operation);
  }
}

void RegionEmitter::emit_check(const ir::Operation& check) {
  std::vector<llvm::Value*> details;
  for (const ir::Value* detail : std::span(check.operands).subspan(1)) {
    details.push_back((*frame_)[detail].elements[0]);
  }
  interface_->checks.push_back({check.attributes[0], details.size()});
  frame_->require((*frame_)[check.operands[0]].elements[0],
                  static_cast<int32_t>(interface_->checks.size()),
                  [&] { frame_->store_elements(details, words_); });
}

std::vector<Tensor> RegionEmitter::emit_nested(const Schedule& schedule,
                                               std::span<const ir::Value* const> given,
                                               const ir::Operation& parent) {
  frame_->enter_region();
  const ValueSet read(schedule.live_in.begin(), schedule.live_in.end());
  for (const ir::Value* value : given) {
    (*frame_)[value].owner = frame_->depth();
    if (!read.contains(value)) frame_->release(value);
  }
  emit_steps(schedule);
  const auto yields = std::span(schedule.region->yields).last(parent.results.size());
  std::vector<Tensor> tensors;
  tensors.reserve(yields.size());
  for (size_t i = 0; i < yields.size(); ++i) {
    tensors.push_back(frame_->take(yields[i], parent.result(i)->type, true));
  }
  for (const ir::Value* value : yields) frame_->release(frame_->placements().storage_of(value));
  frame_->leave_region();
  return tensors;
}

void RegionEmitter::emit_cond(const Step& step) {
  const ir::Operation& cond = *step.operation;
  // Tensors that die here belong to whichever branch runs.
  std::vector<const ir::Value*> given;
  std::vector<Tensor> before;
  for (const ir::Value* value : step.dying) {
    if (!frame_->owns(value)) continue;
    given.push_back(value);
    before.push_back((*frame_)[value]);
  }
  llvm::BasicBlock* if_true = code_->new_block("cond.true");
  llvm::BasicBlock* if_false = code_->new_block("cond.false");
  code_->CreateCondBr((*frame_)[cond.operands[0]].elements[0], if_true, if_false);

  code_->SetInsertPoint(if_true);
  std::vector<Tensor> first = emit_nested(step.regions[0], given, cond);
  llvm::BasicBlock* first_end = code_->GetInsertBlock();
  for (const Tensor& tensor : first) {
    if (tensor.slot) frame_->buffers().release(*tensor.slot);
  }
  for (size_t i = 0; i < given.size(); ++i) {
    frame_->buffers().claim(*before[i].slot);
    (*frame_)[given[i]] = before[i];
  }

  code_->SetInsertPoint(if_false);
  std::vector<Tensor> second = emit_nested(step.regions[1], given, cond);
  frame_->move_to_slots(second, first);
  llvm::BasicBlock* second_end = code_->GetInsertBlock();

  llvm::BasicBlock* after = code_->new_block("cond.end");
  for (llvm::BasicBlock* end : {first_end, second_end}) {
    code_->SetInsertPoint(end);
    code_->CreateBr(after);
  }
  code_->SetInsertPoint(after);
  std::vector<Tensor> results = make_phis(first);
  add_incoming(results, first, first_end);
  add_incoming(results, second, second_end);
  bind_results(cond, std::move(results));
}

void RegionEmitter::emit_while(const Step& step) {
  const ir::Operation& loop = *step.operation;
  const Schedule& body = step.regions[0];
  ValueSet movable(step.dying.begin(), step.dying.end());
  for (const ir::Value* value : body.live_in) movable.erase(value);
  std::vector<Tensor> initial;
  for (size_t i = 0; i < loop.operands.size(); ++i) {
    const bool dying = movable.contains(frame_->placements().storage_of(loop.operands[i]));
    initial.push_back(frame_->take(loop.operands[i], loop.result(i)->type, dying));
  }
  for (const ir::Value* value : step.dying) {
    if (movable.contains(value)) frame_->release(value);
  }

  llvm::BasicBlock* before = code_->GetInsertBlock();
  llvm::BasicBlock* head = code_->new_block("while.body");
  code_->CreateBr(head);
  code_->SetInsertPoint(head);
  std::vector<Tensor> state = make_phis(initial);
  add_incoming(state, initial, before);
  std::vector<const ir::Value*> arguments;
  for (const auto& argument : body.region->arguments) {
    (*frame_)[argument.get()] = state[arguments.size()];
    arguments.push_back(argument.get());
  }

  std::vector<Tensor> next = emit_nested(body, arguments, loop);
  frame_->move_to_slots(next, state);
  add_incoming(state, next, code_->GetInsertBlock());
  llvm::BasicBlock* after = code_->new_block("while.end");
  code_->CreateCondBr((*frame_)[body.region->yields[0]].elements[0], head, after);
  code_->SetInsertPoint(after);
  bind_results(loop, std::move(next));
}

std::vector<Tensor> RegionEmitter::make_phis(std::span<const Tensor> like) {
  std::vector<Tensor> phis(like.begin(), like.end());
  for (Tensor& tensor : phis) {
    for (llvm::Value** part : merged_parts(tensor)) *part = code_->CreatePHI((*part)->getType(), 2);
  }
  return phis;
}

void RegionEmitter::add_incoming(std::span<Tensor> phis, std::span<Tensor> tensors,
                                 llvm::BasicBlock* from) {
  for (size_t i = 0; i < phis.size(); ++i) {
    const std::vector<llvm::Value**> merged = merged_parts(phis[i]);
    const std::vector<llvm::Value**> incoming = merged_parts(tensors[i]);
    for (size_t part = 0; part < merged.size(); ++part) {
      llvm::cast<llvm::PHINode>(*merged[part])->addIncoming(*incoming[part], from);
    }
  }
}

void RegionEmitter::bind_results(const ir::Operation& operation, std::vector<Tensor> tensors) {
  for (size_t i = 0; i < tensors.size(); ++i) {
    tensors[i].owner = frame_->depth();
    (*frame_)[operation.result(i)] = std::move(tensors[i]);
  }
}

}  // namespace dy2st::codegen
