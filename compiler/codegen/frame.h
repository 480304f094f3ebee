// Where each of the graph's values is, at the point that the generated code has reached.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "compiler/codegen/buffer_plan.h"
#include "compiler/codegen/code.h"
#include "compiler/codegen/index.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/placement.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {

struct Tensor {
  /// Of a tiny tensor.
  std::vector<llvm::Value*> elements;
  /// Of any other: its row-major elements. They are in its slot's buffer, or still in an argument
  /// of the graph; a tensor is thus never copied until it is written.
  llvm::Value* data = nullptr;
  /// If its type has any that are known only at run time.
  std::vector<llvm::Value*> extents;
  std::optional<Slot> slot;
  /// How deep the region is that may reuse the slot, once it has read the tensor for the last time.
  int owner = 0;
  bool is_graph_argument = false;
};

class Frame {
 public:
  Frame(Code& code, const Placements& placements, llvm::Value* run)
      : code_(&code),
        placements_(&placements),
        run_(run),
        backward_(code.variable(code.getFalse())) {}

  Code& code() const { return *code_; }
  const Placements& placements() const { return *placements_; }
  llvm::Value* run() const { return run_; }
  BufferPlan& buffers() { return buffers_; }

  Tensor& operator[](const ir::Value* value) { return tensors_[value]; }
  bool has(const ir::Value* value) const { return tensors_.contains(value); }
  Index extent(const Extent& extent) const;
  Indices extents(const Shape& shape) const;
  Indices extents(const ir::Value* value) const { return extents(placements_->shapes().of(value)); }

  int depth() const { return depth_; }
  void enter_region() { ++depth_; }
  void leave_region() { --depth_; }
  bool owns(const ir::Value* value) const;
  /// Frees the value's slot, if the current region owns it.
  void release(const ir::Value* value);

  /// Uninitialised, in a slot of its own or else in that of `donor`, which gives it up.
  Tensor allocate(const ir::Type& type, const Indices& extents, const ir::Value* donor = nullptr);
  /// Whether `donor` has a slot that a tensor of this type could take over.
  bool can_donate(const ir::Value* donor, const ir::Type& type) const;
  /// The value as a tensor of type `to` that the current region owns. It is not copied if it is
  /// `dying` or an argument of the graph.
  Tensor take(const ir::Value* value, const ir::Type& to, bool dying);
  /// The same, but in its own buffer, where it may be written.
  Tensor take_writable(const ir::Value* value, const ir::Type& to, bool dying);
  /// A tensor that starts with `kept` elements of `storage` from `start` on, in the same buffer if
  /// that is `dying`.
  Tensor extend(const ir::Value* storage, const Index& start, const Index& kept, const ir::Type& to,
                const Indices& extents, bool dying);
  /// Puts each tensor in the slot of its counterpart.
  void move_to_slots(std::span<Tensor> tensors, std::span<const Tensor> counterparts);

  /// A pointer to the elements of a value that is not inlined.
  llvm::Value* data(const ir::Value* value);
  /// Stack memory for a tiny tensor, and its elements once they are there.
  llvm::Value* tiny_buffer(const ir::Type& type);
  std::vector<llvm::Value*> load_elements(const ir::Type& type, llvm::Value* data);
  void store_elements(std::span<llvm::Value* const> elements, llvm::Value* data);

  /// Unless `ok`, runs `report` and returns `status` from the function.
  void require(llvm::Value* ok, int32_t status, Code::Block report = {});

  llvm::AllocaInst* slot_variable(Slot slot);
  /// Whether the next sweep over more than a cache holds should run backward. They alternate, so
  /// that each starts with what the one before left in the cache.
  llvm::Value* next_sweep_is_backward();

 private:
  Tensor in_slot(Slot slot, const ir::Type& type, const Indices& extents) const;
  Slot slot_for(const ir::Type& type, const ir::Value* donor);
  /// The buffer starts with the first `kept` elements at `source`.
  llvm::Value* reserve(Slot slot, DType dtype, std::span<llvm::Value* const> extents,
                       llvm::Value* source = nullptr, const Index& kept = 0);

  Code* code_;
  const Placements* placements_;
  llvm::Value* run_;
  llvm::AllocaInst* backward_;
  BufferPlan buffers_;
  std::vector<llvm::AllocaInst*> slot_variables_;
  absl::node_hash_map<const ir::Value*, Tensor> tensors_;
  int depth_ = 0;
};

}  // namespace dy2st::codegen
