// Host numbers in flight and in memory.
#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "frontend/trace/tracer.h"

namespace dy2st::trace {

using Role = Slot::Role;

Number Tracer::unknown(Kind kind, Var var, Serial origin) {
  Number number(kind, 0);
  number.slot_ = flow.add_slot(Role::kNumber, &number, flow.now());
  Slot& slot = flow.slot(number.slot_);
  slot.kind = kind;
  slot.state.var = var;
  slot.state.origin = origin;
  return number;
}

Number Tracer::unknown_copy(Kind kind, Var var, Serial origin) {
  const Var copy = tape.new_var(tape.type(var));
  tape.append(Code::kCopy, {}, copy, {&var, 1});
  return unknown(kind, copy, origin);
}

void Tracer::follow(Number& number, const Number& other) {
  number.slot_ = flow.add_slot(Role::kNumber, &number, flow.now());
  flow.slot(number.slot_).kind = other.kind();
  flow.slot(number.slot_).state = flow.slot(other.slot_).state;
}

void Tracer::release(Number& number) { flow.free_slot(std::exchange(number.slot_, 0)); }

Var Tracer::var_of(const Number& number) {
  if (!number.known()) return flow.slot(number.slot_).state.var;
  const Var var = tape.new_var({graph_dtype(number.kind()), {}});
  assign(var, number);
  return var;
}

void Tracer::assign(Var var, const Number& number) {
  if (number.known()) return tape.constant(var, graph_bits(number), kHere);
  tape.append(Code::kCopy, {}, var, {{var_of(number)}});
}

Serial Tracer::origin_of(const Number& number) const {
  return number.known() ? 0 : flow.slot(number.slot_).state.origin;
}

SlotId Tracer::exact_entry(const void* address, Kind kind, bool for_writing) {
  if (memory.empty()) return 0;
  const Memory::Entries entries = memory.overlapping(address, size_of(kind));
  if (entries.size() == 1 && flow.slot(entries[0]).owner == address &&
      flow.slot(entries[0]).kind == kind && !flow.slot(entries[0]).is_list) {
    return entries[0];
  }
  publish(entries, for_writing, "using a number's bytes as another type");
  return 0;
}

Number Tracer::read(const void* address, Kind kind) {
  if (lists.guards_reads()) lists.before_reading(address);
  const SlotId entry = exact_entry(address, kind, false);
  return entry != 0 ? read_entry(entry) : load(address, kind);
}

Number Tracer::read_entry(SlotId entry) {
  const Kind kind = flow.slot(entry).kind;
  const State state = flow.slot(entry).state;
  if (state.known || state.var == 0) return {kind, state.bits};
  Number number = unknown_copy(kind, state.var, state.origin);
  if (state.has_wrapped) mark_wrapped(number);
  return number;
}

void Tracer::refuse_alias() {
  refuse(absl::StrCat(to_string(site()),
                      ": memory is written while a tensor condition decides which tensors are "
                      "over it\n  fix: call copy() on the tensor from from_memory"));
}

void Tracer::before_writing(const void* first, size_t size, std::string_view what) {
  if (!tape.borrows(static_cast<const std::byte*>(first), size)) return;
  for (SlotId id = 1; id < flow.slot_count(); ++id) {
    const Slot& slot = flow.slot(id);
    if (slot.role == Role::kTensor && slot.state.may_borrow && slot.state.var != 0) refuse_alias();
  }
  need_host({Need::Reason::kEffect, std::string(what)});
}

void Tracer::write(void* address, const Number& value) {
  poll();
  if (value.known() && is_quiet()) return store(address, value);
  if (lists.empty()) return write_memory(address, value);
  lists.before_writing(address);
  write_memory(address, value);
  lists.after_writing({address});
}

void Tracer::write_memory(void* address, const Number& value) {
  before_writing(address, size_of(value.kind()), "writing memory that a tensor reads");
  const SlotId entry = exact_entry(address, value.kind(), true);
  const Serial birth = entry != 0 ? flow.slot(entry).birth : memory.birth_of(address);
  if (value.known() && flow.is_private(birth)) {
    return entry != 0 ? write_back_entry(entry, value) : store(address, value);
  }
  if (entry == 0 && birth == 0 && memory.is_untracked(address, call_frame_)) {
    need_host({Need::Reason::kValue, "writing a number in a temporary", origin_of(value)});
    return store(address, value);
  }
  write_entry(entry != 0 ? entry : memory.add(address, value.kind(), birth), value);
  settle_for(*frame);
}

void Tracer::write_entry(SlotId entry, const Number& value) {
  const Var var = flow.begin_number_write(entry);
  assign(var, value);
  Slot& slot = flow.slot(entry);
  slot.state = {.var = var,
                .known = value.known(),
                .has_wrapped = has_wrapped(value),
                .origin = origin_of(value),
                .bits = value.bits(),
                .site = {}};
  slot.written = ++writes;
}

SlotId Tracer::entry_at(void* address, Kind kind) {
  const SlotId entry = exact_entry(address, kind, true);
  return entry != 0 ? entry : memory.add(address, kind, memory.birth_of(address));
}

void Tracer::publish(const Memory::Entries& entries, bool for_writing, std::string_view what) {
  for (const SlotId entry : entries) {
    const Slot& slot = flow.slot(entry);
    if (slot.role != Role::kEntry) continue;
    const State& state = slot.state;
    if (slot.is_list) {
      const bool is_private = flow.is_private(slot.birth);
      if (lists.is_staged(slot.owner) || (for_writing && !is_private)) {
        return need_host({Need::Reason::kValue, std::string(what), kSizeOrigin});
      }
      if (is_private) memory.erase(entry);
    } else if (state.known && flow.is_private(slot.birth)) {
      write_back_entry(entry, {slot.kind, state.bits});
    } else if (for_writing || !state.known || load(slot.owner, slot.kind).bits() != state.bits) {
      return need_host(
          {Need::Reason::kValue, std::string(what), state.known ? kAnySerial : state.origin});
    }
  }
}

void Tracer::publish(const LocalObject& object, bool for_writing, const char* what) {
  if (lists.guards_reads()) lists.before_reading(object.address);
  if (memory.empty()) return;
  publish(memory.within(object, true), for_writing, what);
  publish(memory.on_heap(object.layout->hidden_kinds), for_writing, what);
}

void Tracer::publish_kinds(unsigned kinds, const char* what) {
  if (lists.may_have_replaced(kinds)) kinds |= staged::kListBit;
  Memory::Entries entries = memory.all();
  entries.erase(std::ranges::remove_if(entries,
                                       [&](SlotId entry) {
                                         const Slot& slot = flow.slot(entry);
                                         return (bit_of(slot) & kinds) == 0 ||
                                                memory.is_unreachable(slot.owner);
                                       })
                    .begin(),
                entries.end());
  publish(entries, false, what);
}

void Tracer::watch(const LocalObject& object, bool for_writing, const char* what) {
  publish(object, for_writing, what);
  if (!std::exchange(frame->watching, true)) unwatch(frame);
  watches_.push_back({frame, object, for_writing, what});
}

void Tracer::modify_now(const LocalObject& target, const char* what) {
  poll();
  if (!lists.empty()) lists.before_writing(target.address);
  // What it refers to may be anywhere.
  const Serial birth = target.layout->has_references ? 0 : memory.birth_of(target.address);
  if (!flow.is_private(birth)) need_host({Need::Reason::kEffect, what});
  if (tape.borrows()) {
    if (target.size == 0 || target.layout->hidden_kinds != 0) settle(what);
    before_writing(target.address, target.size, what);
    for_each_block(*target.layout, target.address, true,
                   [&](std::byte* first, size_t size) { before_writing(first, size, what); });
  }
  publish(target, true, what);
}

void Tracer::modify(const LocalObject& target, const char* what) {
  modify_now(target, what);
  watch(target, true, what);
  // The rest of the statement comes before the write, and must not leave a failure pending.
  if (target.layout->has_references || memory.birth_of(target.address) == 0)
    frame->modifying = true;
}

bool Tracer::will_modify(const void* address) const {
  return frame->watching && std::ranges::any_of(watches_, [&](const Watch& watch) {
           const auto holds = [&](std::byte* first, size_t size) {
             return static_cast<size_t>(static_cast<const std::byte*>(address) - first) < size;
           };
           const LocalObject& object = watch.object;
           // What is written through an iterator may be anywhere.
           return watch.frame == frame && watch.for_writing &&
                  (object.size == 0 || holds(object.address, object.size) ||
                   any_block(*object.layout, object.address, true, holds));
         });
}

void Tracer::unwatch(const void* frame_or_object) {
  std::erase_if(watches_, [&](const Watch& watch) {
    return watch.frame == frame_or_object || watch.object.address == frame_or_object;
  });
}

void Tracer::publish_watched(const staged::Frame& caller) {
  if (caller.watched_kinds != 0)
    publish_kinds(caller.watched_kinds, "a number that a call changed");
  for (size_t i = 0; caller.watching && i < watches_.size(); ++i) {
    const Watch watch = watches_[i];
    if (watch.frame == &caller) publish(watch.object, watch.for_writing, watch.what.c_str());
  }
}

void Tracer::erase_entries(const Memory::Entries& entries) {
  for (const SlotId entry : entries) {
    if (flow.slot(entry).role == Role::kEntry) memory.erase(entry);
  }
}

SlotId Tracer::engage(void* flag, const Layout& optional) {
  const SlotId entry = entry_at(flag, Kind::kBool);
  Slot& slot = flow.slot(entry);
  if (slot.optional != nullptr) return entry;
  slot.optional = &optional;
  slot.was_engaged = load(flag, Kind::kBool).as<bool>();
  if (slot.was_engaged) return entry;
  std::byte* payload = static_cast<std::byte*>(flag) - optional.size;
  std::memset(payload, 0, optional.size);
  store(flag, Number::of(true));
  const Serial birth = slot.birth;
  for (const Leaf& leaf : leaves_of(optional.parts[0], payload)) {
    if (leaf.layout->form != Layout::Form::kTensor) continue;
    Slot& tensor = flow.slot(writable_slot(*reinterpret_cast<Handle*>(leaf.address)));
    tensor.birth = tensor.saved = birth;
  }
  return entry;
}

void Tracer::receive(staged::Carry* carry, int index, std::byte* object) {
  if (carry == nullptr || carry->items.empty()) return;
  // No write may run the graph before all of them are in place.
  for (const staged::Carry::Item& item : carry->items) {
    if (item.index != index) continue;
    void* address = object + item.offset;
    if (item.list) {
      lists.receive(item.list, address);
      continue;
    }
    write_entry(item.optional != nullptr ? engage(address, *item.optional)
                                         : entry_at(address, item.number.kind()),
                item.number);
  }
  std::erase_if(carry->items, [&](const auto& item) { return item.index == index; });
}

void Tracer::send(staged::Carry::Place place, const std::byte* first, size_t size,
                  std::string_view what) {
  const Memory::Entries entries = memory.overlapping(first, size);
  const auto is_stuck = [&](SlotId entry) {
    const Slot& slot = flow.slot(entry);
    return slot.is_list && lists.is_staged(slot.owner) && !lists.can_start(*lists.at(slot.owner));
  };

  if (place.carry == nullptr || place.carry->on_host || std::ranges::any_of(entries, is_stuck))
    return publish(entries, false, what);
  for (const SlotId entry : entries) {
    const size_t offset = static_cast<const std::byte*>(flow.slot(entry).owner) - first;
    if (const void* container = flow.slot(entry).owner; flow.slot(entry).is_list) {
      if (!lists.is_staged(container)) continue;
      place.carry->items.push_back(
          {place.index, place.offset + offset, {}, nullptr, lists.send(container)});
      continue;
    }
    const Layout* optional = flow.slot(entry).optional;
    place.carry->items.push_back({place.index, place.offset + offset, read_entry(entry), optional});
  }
}

}  // namespace dy2st::trace

namespace dy2st::staged {

void Number::follow(const Number& other) { trace::Tracer::current().follow(*this, other); }
void Number::release() noexcept { trace::Tracer::current().release(*this); }

}  // namespace dy2st::staged
