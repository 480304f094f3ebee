#include <algorithm>
#include <utility>

#include "frontend/trace/flow.h"

namespace dy2st::trace {
namespace {

int64_t tag_of(const Slot& slot, Var var) {
  return var == 0 ? 0 : std::ranges::find(slot.vars, var) - slot.vars.begin() + 1;
}

void forget_vars(Slot& slot) {
  if (slot.base) slot.base.reset();
  slot.base_var = 0;
  slot.base_was_read = false;
  while (!slot.vars.empty()) slot.vars.pop_back();  // Quicker than `clear`, for one or none.
  slot.tag = 0;
}

/// In place: a temporary would be copied in wider pieces than it was written in, which stalls.
void set_tensor_state(State& state, Var var, bool is_present, Site site) {
  state.var = var;
  state.presence = is_present ? Presence::kPresent : Presence::kAbsent;
  state.known = state.may_borrow = state.has_wrapped = false;
  state.clash = 0;
  state.origin = kAnySerial;
  state.bits = 0;
  state.site.file = site.file;
  state.site.line = site.line;
}

void set_base(Slot& slot, runtime::ArrayPtr base, Site site) {
  set_tensor_state(slot.state, 0, base != nullptr, site);
  if (!base) return;
  slot.state.may_borrow = base->is_borrowed();
  slot.base = std::move(base);
}

}  // namespace

SlotId Flow::add_slot(Slot::Role role, const void* owner, Serial birth) {
  if (free_.empty()) [[unlikely]] {
    free_.push_back(static_cast<SlotId>(slots_.size()));
    slots_.emplace_back();
  }
  const SlotId id = free_.back();
  free_.pop_back();
  Slot& slot = slots_[id];
  slot.role = role;
  slot.owner = owner;
  slot.birth = slot.saved = birth;
  slot.is_shared = slot.is_list = false;
  slot.name = nullptr;
  slot.written = 0;
  slot.optional = nullptr;
  set_tensor_state(slot.state, 0, true, {});
  return id;
}

[[gnu::flatten]] SlotId Flow::add_tensor(const void* owner, runtime::ArrayPtr base, Site site) {
  const SlotId id = add_slot(Slot::Role::kTensor, owner, serial_);
  set_base(slots_[id], std::move(base), site);
  return id;
}

void Flow::free_slot(SlotId id) {
  Slot& slot = slots_[id];
  slot.role = Slot::Role::kFree;
  ++slot.generation;
  forget_vars(slot);
  free_.push_back(id);
}

void Flow::save_for_constructs(SlotId id) {
  Slot& slot = slots_[id];
  for (size_t depth = depth_; depth > 0 && constructs_[depth - 1].serial > slot.saved; --depth) {
    constructs_[depth - 1].saved.push_back({id, slot.generation, slot.state, slot.state});
  }
  slot.saved = serial_;
}

int64_t Flow::home_of(const Slot& slot) const {
  int64_t home = 0;
  for (size_t depth = 0; depth < depth_ && constructs_[depth].serial <= slot.birth; ++depth) {
    if (constructs_[depth].form == Construct::Form::kLoop) ++home;
  }
  return home;
}

Var Flow::var_for(Slot& slot, const runtime::Type& type) {
  for (const Var var : slot.vars) {
    if (tape_.type(var) == type) return var;
  }
  return slot.vars.emplace_back(tape_.new_var(type));
}

const runtime::Type& Flow::type_in(const Slot& slot, const State& state) const {
  return state.var != 0 ? tape_.type(state.var) : slot.base->type();
}

Var Flow::base_var_of(SlotId id) {
  Slot& slot = slots_[id];
  if (slot.base_var == 0) {
    slot.base_var = var_for(slot, slot.base->type());
    tape_.input(slot.base_var, slot.base, home_of(slot));
  }
  return slot.base_var;
}

void Flow::ensure_tag(SlotId id) {
  if (slots_[id].tag != 0) return;
  const Var current = slots_[id].state.presence == Presence::kPresent ? var_of(id) : 0;
  Slot& slot = slots_[id];
  slot.tag = tape_.new_var({int32, {}});
  tape_.constant(slot.tag, tag_of(slot, current), home_of(slot));
}

void Flow::assume(SlotId id, Presence presence) {
  save(id);
  slots_[id].state.presence = presence;
}

Var Flow::begin_write(SlotId id, const runtime::Type* type, Site site) {
  save(id);
  Slot& slot = slots_[id];
  Var var = 0;
  if (is_private(slot.birth)) {
    if (type != nullptr) var = tape_.new_var(*type);
    forget_vars(slot);
    if (var != 0) slot.vars.push_back(var);
  } else {
    const Var current = slot.state.presence == Presence::kPresent ? var_of(id) : 0;
    if (type != nullptr) var = var_for(slot, *type);
    if (var != current || slot.state.presence == Presence::kUnset) ensure_tag(id);
    if (slot.tag != 0) tape_.constant(slot.tag, tag_of(slot, var), kHere);
  }
  set_tensor_state(slot.state, var, var != 0, site);
  return var;
}

void Flow::steal(SlotId to, SlotId from) {
  save(to);
  save(from);
  Slot& target = slots_[to];
  Slot& source = slots_[from];
  target.state = std::exchange(source.state, {.presence = Presence::kAbsent, .site = {}});
  target.base = std::move(source.base);
  target.base_var = source.base_var;
  target.vars = source.vars;
  target.tag = source.tag;
  forget_vars(source);
}

void Flow::share_base(SlotId to, runtime::ArrayPtr base, Site site) {
  save(to);
  Slot& slot = slots_[to];
  forget_vars(slot);
  set_base(slot, std::move(base), site);
}

Var Flow::begin_number_write(SlotId id) {
  save(id);
  Slot& slot = slots_[id];
  if (slot.vars.empty()) {
    slot.vars.push_back(tape_.new_var({graph_dtype(slot.kind), {}}));
    if (slot.state.known && !is_private(slot.birth)) {
      tape_.constant(slot.vars[0], graph_bits({slot.kind, slot.state.bits}), home_of(slot));
    }
  }
  return slot.vars[0];
}

void Flow::unset(SlotId id, size_t depth) {
  Slot& slot = slots_[id];
  ++slot.generation;
  forget_vars(slot);
  slot.birth = slot.saved = constructs_[depth].serial - 1;
  slot.state = {.presence = Presence::kUnset, .site = {}};
}

State Flow::join(SlotId id, const State& a, const State& b) {
  if (a.presence == Presence::kUnset || b.clash != 0) return b;
  if (b.presence == Presence::kUnset || a.clash != 0) return a;
  const Slot& slot = slots_[id];
  if (slot.role != Slot::Role::kTensor) {
    if (a.known && b.known && a.bits == b.bits) return a;
    const bool same_origin = !a.known && !b.known && a.origin == b.origin;
    return {.var = slot.vars.empty() ? 0 : slot.vars[0],
            .origin = same_origin ? a.origin : kAnySerial,
            .site = b.site};
  }
  State joined = b.presence == Presence::kAbsent ? a : b;
  joined.may_borrow = a.may_borrow || b.may_borrow;
  if (a.presence != b.presence) joined.presence = Presence::kMaybe;
  if (a.presence != Presence::kAbsent && b.presence != Presence::kAbsent) {
    joined.var = std::max(a.var, b.var);
    const runtime::Type& first = type_in(slot, a);
    const runtime::Type& second = type_in(slot, b);
    if (first.dtype != second.dtype || first.rank() != second.rank()) {
      clashes_.push_back({first, a.site, second, b.site});
      joined.clash = static_cast<uint32_t>(clashes_.size());
    } else if (first != second) {
      joined.var = var_for(slots_[id], runtime::common_type(first, second));
      tape_.feed(joined.var, var_in(id, a));
      tape_.feed(joined.var, var_in(id, b));
      note_open_size();
    }
  }
  if (joined.presence == Presence::kMaybe && joined.var == 0) joined.var = slot.base_var;
  return joined;
}

bool Flow::find_widenings(std::vector<Widening>& widenings) {
  const size_t known = widenings.size();
  for (const Construct::Saved& saved : top().saved) {
    if (!is_current(saved)) continue;
    const State& head = saved.merged;
    const State joined = join(saved.slot, head, slots_[saved.slot].state);
    const Slot& slot = slots_[saved.slot];
    const bool lost_base = slot.base_was_read && head.var == 0 && joined.var != 0;
    const bool changes_extents = slot.role == Slot::Role::kTensor && joined.clash == 0 &&
                                 head.presence >= Presence::kPresent &&
                                 type_in(slot, joined) != type_in(slot, head);
    if (!lost_base && !changes_extents && joined.known == head.known &&
        joined.presence == head.presence && (joined.clash != 0) == (head.clash != 0) &&
        joined.may_borrow == head.may_borrow) {
      continue;
    }
    widenings.push_back({saved.slot, saved.generation, joined,
                         slot.role == Slot::Role::kTensor ? type_in(slot, joined) : runtime::Type{},
                         changes_extents});
    if (changes_extents) {
      widenings.back().grows_from_one = std::ranges::equal(
          type_in(slot, head).extents, type_in(slot, joined).extents,
          [](int64_t before, int64_t after) { return before == after || before == 1; });
    }
  }
  return widenings.size() > known;
}

void Flow::widen(const Widening& widening) {
  Slot& slot = slots_[widening.slot];
  if (slot.generation != widening.generation) return;
  State state = widening.state;
  if (slot.role == Slot::Role::kTensor) {
    save(widening.slot);
    ensure_tag(widening.slot);
    state.var = var_for(slot, widening.type);
    if (widening.changes_extents) {
      tape_.feed(state.var, var_of(widening.slot));
      note_open_size();
    }
  } else {
    state.var = begin_number_write(widening.slot);
    state.origin = slot.state.known ? top().serial : slot.state.origin;
  }
  slot.state = state;
  for (Construct::Saved& saved : top().saved) {
    if (saved.slot == widening.slot && is_current(saved)) saved.merged = state;
  }
}

}  // namespace dy2st::trace
