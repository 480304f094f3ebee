// The steps of a region, with its branches and loops as native control flow.
#pragma once

#include <span>
#include <vector>

#include "compiler/codegen/abi.h"
#include "compiler/codegen/frame.h"
#include "compiler/codegen/schedule.h"

namespace dy2st::codegen {

class RegionEmitter {
 public:
  /// A failed check writes its details to `words`, and is described in `interface`, as each step
  /// is.
  RegionEmitter(Frame& frame, llvm::Value* words, Interface& interface)
      : frame_(&frame), code_(&frame.code()), words_(words), interface_(&interface) {}

  void emit_steps(const Schedule& schedule);

 private:
  void emit_step(const Step& step);
  void emit_check(const ir::Operation& check);
  void emit_cond(const Step& step);
  void emit_while(const Step& step);
  /// Runs a nested region that owns `given`, and returns its last yields, one for each result.
  std::vector<Tensor> emit_nested(const Schedule& schedule, std::span<const ir::Value* const> given,
                                  const ir::Operation& parent);
  std::vector<Tensor> make_phis(std::span<const Tensor> like);
  void add_incoming(std::span<Tensor> phis, std::span<Tensor> tensors, llvm::BasicBlock* from);
  void bind_results(const ir::Operation& operation, std::vector<Tensor> tensors);

  Frame* frame_;
  Code* code_;
  llvm::Value* words_;
  Interface* interface_;
};

}  // namespace dy2st::codegen
