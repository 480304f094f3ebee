// Memory for tensors, planned while the code is generated.
//
// A slot is a variable of the generated function that points to a buffer. Slots of one size always
// hold different buffers, so moving a tensor to another slot, as a loop or a branch must, only
// swaps two pointers. Buffers of a fixed size are parts of one workspace, or the caller's arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"

namespace dy2st::codegen {

using Slot = size_t;

class BufferPlan {
 public:
  /// `bytes` is kDynamic for the slots whose buffers come from the Run.
  Slot acquire(int64_t bytes);
  /// Takes a particular slot, which is free.
  void claim(Slot slot);
  void release(Slot slot);
  /// Records that the code may swap the buffers of two slots.
  void link(Slot a, Slot b);

  size_t size() const { return slots_.size(); }
  int64_t bytes(Slot slot) const { return slots_[slot].bytes; }

  struct Layout {
    absl::flat_hash_map<Slot, int64_t> offsets;
    int64_t bytes = 0;
  };
  /// Places the buffers of fixed size, other than the `external` ones, in a workspace. Those that
  /// are never needed at the same time overlap.
  Layout lay_out(const absl::btree_set<Slot>& external);

 private:
  struct Record {
    int64_t bytes;
    /// Towards the oldest of all the slots with which this one is linked.
    Slot parent;
    int64_t first_use;
    int64_t last_use;
  };

  Slot family(Slot slot);

  std::vector<Record> slots_;
  absl::flat_hash_map<int64_t, absl::btree_set<Slot>> free_;
  int64_t time_ = 0;
};

}  // namespace dy2st::codegen
