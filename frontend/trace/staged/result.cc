#include "dy2st/staged/result.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "frontend/trace/staged/leaves.h"
#include "frontend/trace/staged/unwinding.h"

namespace dy2st::staged {

using Form = trace::Layout::Form;
using trace::Leaf;
using trace::Leaves;
using trace::Need;
using trace::Tracer;

namespace {

constexpr int kMaxRecursion = 32;
/// Recursion that host numbers end may have no end on a path that never runs.
constexpr int kMaxHostRecursion = 512;

Leaves leaves_at(LayoutText layout, void* value) {
  return leaves_of(trace::parse_layout(layout), static_cast<std::byte*>(value));
}

void require_one_type(Tracer& tracer, const Leaves& leaves, const char* subject) {
  for (size_t i = 0; i < leaves.size(); ++i) {
    const Leaf& leaf = leaves[i];
    if (leaf.layout->form == Form::kTensor) tracer.require_one_type(handle_at(leaf), subject);
    if (leaf.layout->form == Form::kOptional && *leaf.address == std::byte{0}) i += leaf.length;
  }
}

void check_recursion(Tracer& tracer, const Frame& frame) {
  if (!tracer.flow.in_region()) return;
  int depth = 0;
  int conditional = 0;
  for (const Frame* caller = frame.parent; caller != nullptr; caller = caller->parent) {
    if (caller->body != frame.body) continue;
    ++depth;
    if (caller->serial < tracer.flow.region_serial()) ++conditional;
  }
  const bool may_split = tracer.allows_breaks() || tracer.flow.is_by_size();
  const bool on_tensor = conditional >= (may_split ? 1 : kMaxRecursion);
  if (!on_tensor && depth < kMaxHostRecursion) return;
  const std::string what = "recursion under a tensor condition";
  tracer.need_host({Need::Reason::kLimit,
                    may_split ? what
                              : absl::StrCat(what, " has gone ", on_tensor ? conditional : depth,
                                             " calls deep")});
}

/// Code that called without a token reads numbers from memory.
void return_to_untraced(Tracer& tracer, const Frame& frame) {
  const bool ends_call = frame.parent->parent == nullptr;
  if (ends_call && !tracer.flow.in_region()) return tracer.settle("");
  tracer.settle_for(*frame.parent);
  if (tracer.writes > frame.writes) tracer.publish_watched(*frame.parent);
  if (frame.token != nullptr) return;
  trace::Memory::Entries written;
  for (const trace::SlotId entry : tracer.memory.all()) {
    if (tracer.flow.slot(entry).written > frame.writes) written.push_back(entry);
  }
  tracer.publish(written, true, "a number written in a callback");
}

}  // namespace

ResultBase::ResultBase(Frame& frame, LayoutText layout, size_t size, std::array<void*, 2> buffers,
                       void (*destroy)(void*))
    : Construct(frame), layout_(layout), size_(size), buffers_(buffers), destroy_(destroy) {
  Tracer& tracer = Tracer::current();
  tracer.flow.open(trace::Construct::Form::kBlock, tracer.site());
}

ResultBase::~ResultBase() { discard(held_); }

void ResultBase::discard(void* value) {
  if (value == nullptr) return;
  Tracer& tracer = Tracer::current();
  if (!tracer.memory.empty()) {
    tracer.erase_entries(tracer.memory.within(
        {static_cast<std::byte*>(value), size_, &trace::parse_layout(layout_)}, false));
  }
  destroy_(value);
}

void ResultBase::give(Carry* carry) {
  Tracer& tracer = Tracer::current();
  void* value = next();
  void* spare = value;
  const absl::Cleanup cleanup = [&] { discard(spare); };
  {
    const trace::LocalObject local{static_cast<std::byte*>(value), size_,
                                   &trace::parse_layout("p 0"), tracer.flow.now()};
    tracer.memory.locals.push_back(local);
    tracer.receive(carry, 0, local.address);
    tracer.memory.locals.pop_back();
  }
  prepare_jump(tracer, depth_);
  if (tracer.flow.has_clashes()) require_one_type(tracer, leaves_at(layout_, value), nullptr);
  if (tracer.flow.construct(depth_).edges > 0) check_agreement(value);
  if (tracer.flow.construct(depth_).edges > 0) {
    Leaves targets = leaves_at(layout_, held_);
    Leaves sources = leaves_at(layout_, value);
    fold_lists(tracer, targets, sources, change_);
    // A list that is new on this path starts out unstaged on all the others.
    tracer.memory.locals.push_back({static_cast<std::byte*>(held_), size_,
                                    &trace::parse_layout(layout_),
                                    tracer.flow.construct(depth_).serial - 1});
    const absl::Cleanup forget = [&] { tracer.memory.locals.pop_back(); };
    copy_leaves(tracer, targets, sources);
  } else {
    spare = std::exchange(held_, value);
    held_line_ = frame_.line;
    if (tracer.flow.has_region_from(depth_)) hold(value);
  }
  give_nothing();
}

void ResultBase::give_nothing() { jump(frame_, depth_); }

void ResultBase::hold(void* value) {
  Tracer& tracer = Tracer::current();
  Leaves leaves = leaves_at(layout_, value);
  Leaves same = leaves;
  fold_lists(tracer, leaves, same);
  size_t absent_until = 0;
  for (size_t i = 0; i < leaves.size(); ++i) {
    const Leaf& leaf = leaves[i];
    const Form form = leaf.layout->form;
    if (leaf.change != nullptr) {
      tracer.lists.unset(leaf.address, depth_);
    } else if (form == Form::kTensor) {
      const detail::Handle given = std::move(handle_at(leaf));
      tracer.flow.unset(tracer.writable_slot(handle_at(leaf)), depth_);
      if (i >= absent_until) handle_at(leaf) = given;
    } else if (form == Form::kNumber || form == Form::kOptional) {
      const Number given = tracer.read(leaf.address, leaf.layout->kind);
      const trace::SlotId entry = form == Form::kOptional
                                      ? tracer.engage(leaf.address, *leaf.layout)
                                      : tracer.entry_at(leaf.address, leaf.layout->kind);
      tracer.flow.unset(entry, depth_);
      if (i >= absent_until) tracer.write_entry(entry, given);
      if (form == Form::kOptional && given.known() && !given.as<bool>()) {
        absent_until = std::max(absent_until, i + leaf.length + 1);
      }
    }
  }
}

void ResultBase::check_agreement(void* value) {
  Tracer& tracer = Tracer::current();
  Leaves targets = leaves_at(layout_, held_);
  Leaves sources = leaves_at(layout_, value);
  fold_lists(tracer, targets, sources, change_);
  const Difference difference = compare_structure(targets, sources);
  if (difference.what == Difference::What::kNone) return;
  const std::string first = to_string(trace::Site{frame_.file, held_line_});
  const std::string second = to_string(tracer.site());
  tracer.need_host(
      {Need::Reason::kMismatch,
       difference.what == Difference::What::kLength
           ? absl::StrCat("the paths of a tensor condition give a different number of return "
                          "values, or of ragged axes: ",
                          difference.target_length, " at ", first, " but ",
                          difference.source_length, " at ", second)
           : absl::StrCat("the results at ", first, " and ", second,
                          " differ in more than tensors and numbers, and a tensor decides between "
                          "them")});
}

void ResultBase::close() {
  if (std::exchange(closed_, true)) return;
  Tracer& tracer = Tracer::current();
  const bool was_merged = tracer.flow.top().edges > 0;
  frame_.dead = !tracer.flow.close(!frame_.dead);
  // As a temporary, this may outlive the opening of another construct at its depth.
  depth_ = std::numeric_limits<size_t>::max();
  if (!was_merged || held_ == nullptr) return;
  const Leaves leaves = leaves_at(layout_, held_);
  for (const Leaf& leaf : leaves) {
    // The payload of an optional that no path gave.
    const trace::SlotId id = leaf.layout->form == Form::kTensor ? tracer.slot_of(handle_at(leaf))
                                                                : tracer.memory.find(leaf.address);
    if (id == 0 || tracer.flow.slot(id).state.presence != trace::Presence::kUnset) continue;
    if (leaf.layout->form == Form::kTensor) {
      tracer.clear(handle_at(leaf));
    } else {
      tracer.memory.erase(id);
    }
  }
  require_one_type(tracer, leaves, "the result");
}

void ResultBase::trace(Body body, const void* context) {
  try {
    body(context, *this);
  } catch (...) {
    if (closed_) throw;
    absorb(frame_, depth_);
  }
  close();
  leave_dead_path(frame_);
}

void ResultBase::hand_over(Carry::Place place) {
  Tracer& tracer = Tracer::current();
  if (held_ == nullptr || tracer.memory.empty()) return;
  constexpr const char* kWhat = "a number in a result";
  const trace::LocalObject value{static_cast<std::byte*>(held_), size_,
                                 &trace::parse_layout(layout_)};
  if (place.carry == nullptr)
    return tracer.publish(tracer.memory.within(value, false), true, kWhat);
  tracer.send(place, value.address, value.size, kWhat);
  tracer.erase_entries(tracer.memory.overlapping(value.address, value.size));
}

void* ResultBase::run_function(Body body, const void* context) {
  Tracer& tracer = Tracer::current();
  frame_.body = reinterpret_cast<const void*>(body);
  try {
    check_recursion(tracer, frame_);
    trace(body, context);
    if (!detail::recording) return held_;
    return_to_untraced(tracer, frame_);
    hand_over(frame_.token != nullptr ? frame_.token->result : Carry::Place{});
    return held_;
  } catch (...) {
    if (!frame_.is_noexcept || !detail::recording) throw;
    tracer.defer();
    return nullptr;
  }
}

void* ResultBase::run_expression(Body body, const void* context, Carry::Place place) {
  trace(body, context);
  hand_over(place);
  return held_;
}

}  // namespace dy2st::staged
