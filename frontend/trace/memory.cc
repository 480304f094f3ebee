#include "frontend/trace/memory.h"

#include <pthread.h>

#include <algorithm>
#include <ranges>

namespace dy2st::trace {
namespace {

uintptr_t key(const void* address) { return reinterpret_cast<uintptr_t>(address); }

bool contains(const void* first, size_t size, const void* address) {
  return key(address) - key(first) < size;
}

bool is_on_stack(const void* address) {
  struct Stack {
    void* first = nullptr;
    size_t size = 0;
  };
  thread_local const Stack stack = [] {
    Stack found;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &found.first, &found.size);
      pthread_attr_destroy(&attributes);
    }
    return found;
  }();
  return contains(stack.first, stack.size, address);
}

}  // namespace

SlotId Memory::find(const void* address) const {
  const auto it = entries_.find(key(address));
  return it == entries_.end() ? 0 : it->second;
}

SlotId Memory::add(const void* address, Kind kind, Serial birth) {
  const SlotId id = flow_.add_slot(Slot::Role::kEntry, address, birth);
  Slot& slot = flow_.slot(id);
  slot.kind = kind;
  slot.state.known = true;
  slot.state.bits = load(address, kind).bits();
  entries_[key(address)] = id;
  return id;
}

void Memory::erase(SlotId entry) {
  entries_.erase(key(flow_.slot(entry).owner));
  flow_.free_slot(entry);
}

Memory::Entries Memory::all() const {
  Entries found;
  for (const auto& [address, entry] : entries_) found.push_back(entry);
  return found;
}

Memory::Entries Memory::overlapping(const void* first, size_t size) const {
  Entries found;
  if (size == 0) return found;
  for (auto it = entries_.lower_bound(key(first) - (sizeof(uint64_t) - 1));
       it != entries_.end() && it->first < key(first) + size; ++it) {
    if (it->first + size_of(flow_.slot(it->second).kind) > key(first)) found.push_back(it->second);
  }
  return found;
}

Memory::Entries Memory::within(const LocalObject& object, bool references) const {
  if (empty()) return {};
  Entries found = overlapping(object.address, object.size);
  // Walking a container of containers is slow, and most entries are locals.
  const auto is_local = [&](SlotId entry) { return is_on_stack(flow_.slot(entry).owner); };
  if (!object.layout->has_references && is_local(entries_.begin()->second) &&
      is_local(entries_.rbegin()->second)) {
    return found;
  }
  for_each_block(*object.layout, object.address, references, [&](std::byte* first, size_t size) {
    const Entries more = overlapping(first, size);
    found.insert(found.end(), more.begin(), more.end());
  });
  return found;
}

Memory::Entries Memory::on_heap(unsigned kinds) const {
  Entries found;
  if (kinds == 0) return found;
  for (const auto& [address, entry] : entries_) {
    const Slot& slot = flow_.slot(entry);
    if ((bit_of(slot) & kinds) != 0 && slot.birth == 0 && !is_on_stack(slot.owner)) {
      found.push_back(entry);
    }
  }
  return found;
}

const LocalObject* Memory::owner_of(const void* address) const {
  for (const LocalObject& local : std::views::reverse(locals)) {
    if (contains(local.address, local.size, address)) return &local;
  }
  if (is_on_stack(address)) return nullptr;
  for (const LocalObject& local : std::views::reverse(locals)) {
    if (any_block(*local.layout, local.address, false,
                  [&](std::byte* first, size_t size) { return contains(first, size, address); })) {
      return &local;
    }
  }
  return nullptr;
}

Serial Memory::birth_of(const void* address) const {
  for (const LocalObject& stand_in : stand_ins) {
    if (contains(stand_in.address, stand_in.size, address)) return stand_in.birth;
  }
  const LocalObject* owner = owner_of(address);
  if (owner == nullptr) return 0;
  // A destructor with effects can show older objects to the world, even after a failure.
  const bool is_shown =
      std::any_of(owner, locals.data() + locals.size(),
                  [](const LocalObject& local) { return local.layout->has_effects; });
  return is_shown ? 0 : owner->birth;
}

bool Memory::has_effects() const {
  return std::ranges::any_of(locals,
                             [](const LocalObject& local) { return local.layout->has_effects; });
}

bool Memory::is_untracked(const void* address, const void* call_frame) const {
  return is_on_stack(address) && key(address) < key(call_frame) && owner_of(address) == nullptr;
}

bool Memory::is_unreachable(const void* address) const {
  return std::ranges::any_of(locals, [&](const LocalObject& local) {
    return local.address == address && local.layout->form == Layout::Form::kPlain;
  });
}

bool Memory::outlives_call(const void* address, const void* call_frame) const {
  return is_on_stack(address) ? key(address) > key(call_frame) : owner_of(address) == nullptr;
}

}  // namespace dy2st::trace
