// Tensor handles as slots of the tape.
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "frontend/trace/tracer.h"

namespace dy2st::trace {

using Role = Slot::Role;
using runtime::Op;

void Tracer::refuse_other_thread() {
  throw ConversionError(
      "a tensor that a static call is still computing was used on another thread\n"
      "  fix: start the thread outside the static function");
}

void Tracer::birth(Handle& handle) {
  const SlotId id = flow.add_tensor(&handle, std::move(handle.array_), site());
  handle.slot_ = id;
  handle.tracer_ = id_;
  Held& young = young_.emplace_back();
  young.slot = id;
  young.generation = flow.slot(id).generation;
}

void Tracer::death(const Handle& handle) {
  if (owns(handle)) {
    if (!young_.empty() && young_.back().slot == handle.slot_) young_.pop_back();
    flow.free_slot(std::exchange(handle.slot_, 0));
  } else if (const auto it = shared_.find(&handle); it != shared_.end()) {
    flow.free_slot(it->second);
    shared_.erase(it);
  }
}

SlotId Tracer::shared_slot(const Handle& handle) {
  SlotId& hint =
      shared_hints_[reinterpret_cast<uintptr_t>(&handle) / sizeof(void*) % shared_hints_.size()];
  if (hint < flow.slot_count()) {
    const Slot& slot = flow.slot(hint);
    if (slot.owner == &handle && slot.role == Role::kTensor && slot.is_shared &&
        slot.base == handle.array_) {
      return hint;
    }
  }
  SlotId& id = shared_[&handle];
  if (id != 0 && flow.slot(id).base == handle.array_) return hint = id;
  if (id != 0) flow.free_slot(id);
  id = flow.add_slot(Role::kTensor, &handle, 0);
  Slot& slot = flow.slot(id);
  slot.is_shared = true;
  slot.base = handle.array_;
  slot.state.presence = slot.base ? Presence::kPresent : Presence::kAbsent;
  slot.state.may_borrow = slot.base && slot.base->is_borrowed();
  return hint = id;
}

SlotId Tracer::adopt(Handle& handle) {
  handle.slot_ = slot_of(handle);
  handle.tracer_ = id_;
  flow.slot(handle.slot_).is_shared = false;
  shared_.erase(&handle);
  return handle.slot_;
}

void Tracer::require_one_type(const Handle& handle, const char* subject) {
  const Slot& slot = flow.slot(slot_of(handle));
  if (slot.state.clash == 0) return;
  const std::string name = slot.name != nullptr ? absl::StrCat("`", slot.name, "`") : "a variable";
  need_host(mismatch(subject != nullptr ? subject : name, flow.clash(slot.state)));
}

void Tracer::clear(Handle& handle) {
  const SlotId id = writable_slot(handle);
  flow.begin_write(id, nullptr, site());
}

void Tracer::copy(Handle& to, const Handle& from) {
  if (&to == &from) return;
  poll();
  if (lists.guards_reads()) lists.before_copying(&from);
  require_one_type(from, nullptr);

  const SlotId source = slot_of(from);
  const SlotId target = writable_slot(to);
  const State state = flow.slot(source).state;
  if (state.presence < Presence::kPresent) return clear(to);
  // In a loop, a later write may yet make the source more than its base.
  if (state.var == 0 && flow.is_private(flow.slot(target).birth) &&
      !flow.is_in_loop_since(flow.slot(source).birth)) {
    return flow.share_base(target, flow.slot(source).base, site());
  }
  give(to, flow.var_of(source));
  flow.slot(target).state.may_borrow = state.may_borrow;
  if (state.presence == Presence::kMaybe) define_if(to, defined_flag(source));
}

void Tracer::give(Handle& to, Var value) {
  const Var var = flow.begin_write(writable_slot(to), &tape.type(value), site());
  tape.append(Code::kCopy, {}, var, {&value, 1});
}

Var Tracer::defined_flag(SlotId id) {
  const Var tag = flow.slot(id).tag;
  return primitive(Op::kCast, {&tag, 1}, {int64_t{0}});
}

void Tracer::define_if(Handle& handle, Var is_defined) {
  const SlotId id = writable_slot(handle);
  flow.ensure_tag(id);
  const Slot& slot = flow.slot(id);
  const auto index =
      static_cast<int32_t>(std::ranges::find(slot.vars, slot.state.var) - slot.vars.begin());
  const Var tag = slot.tag;
  const Var selected = primitive(
      Op::kSelect, {{is_defined, var_of(Number::of(index + 1)), var_of(Number::of(int32_t{0}))}});
  tape.append(Code::kCopy, {}, tag, {&selected, 1});
  flow.assume(id, Presence::kMaybe);
}

void Tracer::move(Handle& to, Handle& from) {
  if (&to == &from || deferred_ || refusal_) return;
  const SlotId source = writable_slot(from);
  const SlotId target = writable_slot(to);
  if (flow.is_private(flow.slot(source).birth) && flow.is_private(flow.slot(target).birth)) {
    flow.steal(target, source);
    flow.slot(target).state.site = site();
    if (flow.slot(target).name == nullptr) flow.slot(target).name = flow.slot(source).name;
    if (!to.array_) to.array_ = from.array_;
    return;
  }
  try {
    copy(to, from);
    clear(from);
  } catch (...) {
    defer();
  }
}

SlotId Tracer::make_readable(const Handle& handle) {
  require_one_type(handle, nullptr);
  if (flow.slot(slot_of(handle)).state.presence == Presence::kMaybe) before_check();
  const SlotId current = slot_of(handle);
  const Presence presence = flow.slot(current).state.presence;
  if (presence < Presence::kPresent) throw Error(std::string(kUndefinedMessage));
  if (presence == Presence::kMaybe) {
    const Var defined = var_of(is_defined(handle));
    flow.assume(current, Presence::kPresent);
    check({&defined, 1}, {std::string(kUndefinedMessage)});
  }
  return slot_of(handle);
}

void Tracer::publish_borrowed(const Handle& handle) {
  const Slot& slot = flow.slot(slot_of(handle));
  if (slot.state.var != 0 || memory.empty()) return;
  const runtime::ArrayPtr held = slot.base;
  const runtime::Array& array = *held;
  lists.before_writing(array.data());  // As strict, since the list may yet change.
  publish(memory.overlapping(array.data(), array.numel() * runtime::size_of(array.type().dtype)),
          false, "reading a tensor whose memory was just written");
}

Var Tracer::primitive(Op op, std::span<const Var> operands, const runtime::Attributes& attributes,
                      Handle* result) {
  absl::InlinedVector<const runtime::Type*, 4> types;
  for (const Var operand : operands) types.push_back(&tape.type(operand));
  const runtime::Type type = runtime::infer(op, types, attributes);
  const Var var = result != nullptr ? flow.begin_write(writable_slot(*result), &type, site())
                                    : tape.new_var(type);
  tape.append(Code::kPrimitive, site(), var, operands, attributes, op);
  if (!type.is_fixed()) flow.note_open_size();
  return var;
}

void Tracer::outgrow_limit() {
  need_host({Need::Reason::kLimit,
             absl::StrCat("the graph has grown past ", kMaxInstructions, " instructions")});
}

void Tracer::before_check() {
  if (open_tries > 0) need_host({Need::Reason::kEffect, "an op that can throw in a `try` block"});
}

void Tracer::check(std::span<const Var> operands, Complaint complaint) {
  if (!tape.can_fail() && !flow.in_region()) age_tensors();
  tape.check(operands, {site(), std::move(complaint)});
  settle_for(*frame);
}

Number Tracer::is_defined(const Handle& handle) {
  if (lists.guards_reads()) lists.before_reading(&handle);
  const Slot& slot = flow.slot(slot_of(handle));
  if (slot.state.presence != Presence::kMaybe) {
    return Number::of(slot.state.presence == Presence::kPresent);
  }
  return unknown(Kind::kBool, defined_flag(slot_of(handle)), kAnySerial);
}

const runtime::ArrayPtr& Tracer::host_array(const Handle& handle, std::string_view reader) {
  const SlotId id = readable_slot(handle);
  if (flow.slot(id).state.var != 0) need_host({Need::Reason::kValue, std::string(reader)});
  prepare(handle);
  flow.slot(slot_of(handle)).base_was_read = true;
  // A slot's own pointer would move as slots are added.
  if (owns(handle)) handle.array_ = flow.slot(handle.slot_).base;
  note_host_read(handle.array_);
  return handle.array_;
}

void Tracer::note_host_read(const runtime::ArrayPtr& array) const {
  if (witness_ != nullptr && array && witness_->varies(array)) {
    witness_->object(site(), "the host reads a tensor that depends on the arguments");
  }
}

}  // namespace dy2st::trace
