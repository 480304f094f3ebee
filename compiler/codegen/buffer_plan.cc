#include "compiler/codegen/buffer_plan.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "dy2st/error.h"
#include "runtime/buffer.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

constexpr auto kLine = static_cast<int64_t>(runtime::Buffer::kAlignment);
constexpr int64_t kPage = 4096;
constexpr int64_t kInUse = std::numeric_limits<int64_t>::max();
constexpr int64_t kMostBytes = int64_t{1} << 61;

/// Buffers that are whole pages apart would compete for the same sets of the cache.
int64_t padded(int64_t bytes) {
  const int64_t lines = (bytes + kLine - 1) / kLine * kLine;
  return lines % kPage == 0 ? lines + (5 * kLine) : lines;
}

}  // namespace

Slot BufferPlan::acquire(int64_t bytes) {
  const absl::btree_set<Slot>& free = free_[bytes];
  const Slot slot = free.empty() ? slots_.size() : *free.begin();
  if (slot == slots_.size()) slots_.push_back({bytes, slot, ++time_, kInUse});
  claim(slot);
  return slot;
}

void BufferPlan::claim(Slot slot) {
  free_[bytes(slot)].erase(slot);
  slots_[slot].last_use = kInUse;
}

void BufferPlan::release(Slot slot) {
  free_[bytes(slot)].insert(slot);
  slots_[slot].last_use = ++time_;
}

void BufferPlan::link(Slot a, Slot b) {
  const Slot first = family(a);
  const Slot second = family(b);
  slots_[std::max(first, second)].parent = std::min(first, second);
}

Slot BufferPlan::family(Slot slot) {
  while (slots_[slot].parent != slot) {
    slot = slots_[slot].parent = slots_[slots_[slot].parent].parent;
  }
  return slot;
}

BufferPlan::Layout BufferPlan::lay_out(const absl::btree_set<Slot>& external) {
  // A buffer may be in any slot of its family, so it is needed for as long as any of them is.
  std::vector<Slot> order;
  for (Slot slot = 0; slot < slots_.size(); ++slot) {
    Record& head = slots_[family(slot)];
    head.last_use = std::max(head.last_use, slots_[slot].last_use);
    if (bytes(slot) != runtime::kDynamic && !external.contains(slot)) order.push_back(slot);
  }
  std::ranges::sort(order, {}, [&](Slot slot) { return std::pair(family(slot), slot); });

  Layout layout;
  absl::btree_map<int64_t, Slot> live;  // By offset.
  for (const Slot slot : order) {
    const int64_t now = slots_[family(slot)].first_use;
    absl::erase_if(live,
                   [&](const auto& old) { return slots_[family(old.second)].last_use < now; });
    if (bytes(slot) > kMostBytes || layout.bytes > kMostBytes) {
      throw Error("out of memory: the graph's tensors are too large");
    }
    const int64_t size = padded(bytes(slot));
    int64_t offset = 0;
    for (const auto& [start, other] : live) {
      if (offset + size <= start) break;
      offset = start + padded(bytes(other));
    }
    live.emplace(offset, slot);
    layout.offsets.emplace(slot, offset);
    layout.bytes = std::max(layout.bytes, offset + size);
  }
  return layout;
}

}  // namespace dy2st::codegen
