// Host numbers, staged by address. An entry stands in for the memory until the graph runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/inlined_vector.h"
#include "frontend/trace/flow.h"
#include "frontend/trace/layout.h"

namespace dy2st::trace {

/// A live variable, parameter or temporary of a staged copy.
struct LocalObject {
  std::byte* address;
  size_t size;
  const Layout* layout;
  Serial birth = 0;
  bool is_outermost = false;  // It dies only as its function returns.
};

class Memory {
 public:
  using Entries = absl::InlinedVector<SlotId, 8>;

  explicit Memory(Flow& flow) : flow_(flow) {}

  bool empty() const { return entries_.empty(); }
  SlotId find(const void* address) const;
  /// A new entry that holds what memory does.
  SlotId add(const void* address, Kind kind, Serial birth);
  void erase(SlotId entry);

  Entries all() const;
  Entries overlapping(const void* first, size_t size) const;
  /// The entries in an object, in what it owns and, if asked, in what it refers to.
  Entries within(const LocalObject& object, bool references) const;
  /// The entries of these kinds that a container of unknown layout could own.
  Entries on_heap(unsigned kinds) const;

  /// The local that holds or owns the address; null if there is none.
  const LocalObject* owner_of(const void* address) const;
  /// Whether any local's destructor has effects.
  bool has_effects() const;
  /// Whether the address is on the call's own stack, in something whose end nothing will report.
  bool is_untracked(const void* address, const void* call_frame) const;
  /// When its owner was born; 0 if code outside the call could see it.
  Serial birth_of(const void* address) const;
  /// Whether the address is that of a local number that no pointer can lead to. The rewriter
  /// describes those as plain bytes.
  bool is_unreachable(const void* address) const;
  /// Whether what is at the address will outlive a call whose stack starts at `call_frame`.
  bool outlives_call(const void* address, const void* call_frame) const;

  std::vector<LocalObject> locals;
  /// Copies of lists' elements, which end in no particular order.
  std::vector<LocalObject> stand_ins;

 private:
  Flow& flow_;
  absl::btree_map<uintptr_t, SlotId> entries_;
};

}  // namespace dy2st::trace
