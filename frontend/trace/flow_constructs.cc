#include <algorithm>

#include "frontend/trace/flow.h"

namespace dy2st::trace {

using Form = Construct::Form;

const Construct* Flow::region() const {
  for (size_t depth = depth_; depth > 1; --depth) {
    if (constructs_[depth - 1].is_region()) return &constructs_[depth - 1];
  }
  return nullptr;
}

bool Flow::is_in_loop_since(Serial birth) const {
  for (size_t depth = depth_; depth > 0 && constructs_[depth - 1].serial > birth; --depth) {
    if (constructs_[depth - 1].form == Form::kLoop) return true;
  }
  return false;
}

bool Flow::is_by_size(size_t depth) const {
  for (; depth < depth_; ++depth) {
    const Construct& construct = constructs_[depth];
    if (construct.form == Form::kLoop || (construct.is_region() && !construct.is_by_size))
      return false;
  }
  return true;
}

int Flow::edges_until(size_t depth) const {
  int edges = 0;
  for (; depth > 0; --depth) {
    if (constructs_[depth].form == Form::kBlock) edges += constructs_[depth].edges;
  }
  return edges;
}

void Flow::favour_unrolling(Serial first, Serial last) {
  for (Construct& construct : std::span(constructs_).first(depth_)) {
    construct.favours_unrolling |= construct.serial >= first && construct.serial <= last;
  }
}

void Flow::update_region() {
  const Construct* innermost = region();
  region_ = innermost != nullptr ? innermost->serial : 0;
}

bool Flow::is_current(const Construct::Saved& saved) const {
  return slots_[saved.slot].generation == saved.generation;
}

void Flow::open(Form form, Site site) {
  if (depth_ == constructs_.size()) constructs_.emplace_back();
  Construct& construct = constructs_[depth_++];
  construct.form = form;
  construct.serial = ++serial_;
  construct.site = site;
  construct.edges = 0;
  construct.label = 0;
  construct.taken = construct.is_by_size = construct.favours_unrolling = false;
  construct.follows_open_size = has_open_size_;
  construct.saved.clear();
  if (construct.is_region()) region_ = construct.serial;
}

void Flow::open_branch(Site site, Serial origin) {
  open(Form::kThen, site);
  top().is_by_size = origin == kSizeOrigin;
  has_branched_by_size_ |= top().is_by_size;
}

void Flow::add_edge(size_t depth) {
  Construct& construct = constructs_[depth];
  std::erase_if(construct.saved, [&](const Construct::Saved& saved) { return !is_current(saved); });
  for (Construct::Saved& saved : construct.saved) {
    const State& state = slots_[saved.slot].state;
    const auto is_size = [](const State& side) { return side.known || side.origin == kSizeOrigin; };
    const bool are_sizes = is_size(state) && (construct.edges == 0 || is_size(saved.merged));
    saved.merged = construct.edges == 0 ? state : join(saved.slot, saved.merged, state);

    if (are_sizes && construct.is_by_size) saved.merged.origin = kSizeOrigin;
  }
  ++construct.edges;
}

void Flow::jump(size_t depth, Site site) {
  Construct& target = constructs_[depth];
  if (depth > 0 && !has_region_from(depth)) {
    target.taken = true;
    return;
  }
  target.is_by_size = is_by_size(depth);
  if (target.edges == 0) {
    target.label = tape_.new_label();
    target.site = in_region() ? region()->site : site;
  }
  add_edge(depth);
  tape_.append(Code::kJump, site, 0, {}, {&target.label, 1});
}

void Flow::begin_else(bool path_is_alive) {
  if (path_is_alive) add_edge(depth_ - 1);
  for (const Construct::Saved& saved : top().saved) {
    if (is_current(saved)) slots_[saved.slot].state = saved.before;
  }
  top().form = Form::kElse;
  tape_.append(Code::kElse, top().site);
}

void Flow::drop_bases_at_exits() {
  // An exit traced before the body's write to a tensor is also taken after it, on a later trip.
  for (size_t depth = 0; depth + 1 < depth_; ++depth) {
    if (constructs_[depth].form != Form::kBlock || constructs_[depth].edges == 0) continue;
    for (Construct::Saved& saved : constructs_[depth].saved) {
      const Slot& slot = slots_[saved.slot];
      if (is_current(saved) && slot.role == Slot::Role::kTensor && saved.merged.var == 0 &&
          saved.merged.presence == Presence::kPresent) {
        saved.merged.var = slot.base_var;
      }
    }
  }
}

bool Flow::close(bool path_is_alive) {
  Construct& construct = top();
  if (!construct.is_region()) {
    --depth_;
    return path_is_alive || construct.taken;
  }
  if (construct.form == Form::kBlock) {
    tape_.append(Code::kLabel, construct.site, 0, {}, {&construct.label, 1});
  } else {
    tape_.append(Code::kEnd, construct.site);
  }
  if (construct.form == Form::kLoop) {
    drop_bases_at_exits();
  } else if (path_is_alive) {
    add_edge(depth_ - 1);
  }
  for (const Construct::Saved& saved : construct.saved) {
    if (construct.edges > 0 && is_current(saved)) slots_[saved.slot].state = saved.merged;
  }
  --depth_;
  update_region();
  return construct.edges > 0;
}

void Flow::abandon(size_t depth) {
  if (depth >= depth_) return;
  depth_ = depth;
  update_region();
}

Checkpoint Flow::checkpoint() const {
  Checkpoint checkpoint{tape_.mark(), {}, has_open_size_};
  for (size_t depth = 0; depth < depth_; ++depth) {
    const Construct& construct = constructs_[depth];
    if (construct.form != Form::kBlock || construct.edges == 0) continue;
    Checkpoint::Block block{depth, construct.edges, construct.label, {}};
    for (const Construct::Saved& saved : construct.saved) {
      if (is_current(saved)) block.merged.push_back(saved);
    }
    checkpoint.blocks.push_back(std::move(block));
  }
  return checkpoint;
}

void Flow::rewind(size_t depth, const Checkpoint& checkpoint) {
  for (const Construct::Saved& saved : constructs_[depth].saved) {
    if (is_current(saved)) slots_[saved.slot].state = saved.before;
  }
  depth_ = depth;
  for (size_t outer = 0; outer < depth; ++outer) {
    Construct& construct = constructs_[outer];
    if (construct.form != Form::kBlock) continue;
    construct.edges = 0;
    for (Construct::Saved& saved : construct.saved) saved.merged = saved.before;
  }
  for (const Checkpoint::Block& block : checkpoint.blocks) {
    Construct& construct = constructs_[block.depth];
    construct.edges = block.edges;
    construct.label = block.label;
    // Records are only ever appended, or erased once their slot has died.
    auto current = construct.saved.begin();
    for (const Construct::Saved& old : block.merged) {
      if (!is_current(old)) continue;
      current = std::ranges::find_if(current, construct.saved.end(), [&](const auto& saved) {
        return saved.slot == old.slot && is_current(saved);
      });
      current->merged = old.merged;
    }
  }
  update_region();

  const Var first_new = checkpoint.mark.vars;
  for (Slot& slot : slots_) {
    while (!slot.vars.empty() && slot.vars.back() >= first_new) slot.vars.pop_back();
    if (slot.base_var >= first_new) slot.base_var = 0;
    if (slot.tag >= first_new) slot.tag = 0;
  }
  tape_.truncate(checkpoint.mark);
  has_open_size_ = checkpoint.has_open_size;
}

void Flow::resolve_all() {
  for (size_t depth = 0; depth < depth_; ++depth) {
    Construct& construct = constructs_[depth];
    if (construct.form != Form::kBlock) construct.form = Form::kResolved;
    construct.edges = 0;
    construct.saved.clear();
  }
  region_ = 0;
  clashes_.clear();
  has_open_size_ = has_branched_by_size_ = false;
  // Every slot is free by now, and each flush scans them all.
  constexpr size_t kKeptSlots = 256;
  if (slots_.size() > kKeptSlots) {
    slots_ = std::vector<Slot>(1);
    free_.clear();
  }
  tape_.truncate({});
}

void Flow::reset() {
  resolve_all();
  depth_ = 0;
  serial_ = 0;
}

}  // namespace dy2st::trace
