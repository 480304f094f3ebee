#include "dy2st/staged/objects.h"

#include <exception>
#include <limits>

#include "absl/cleanup/cleanup.h"
#include "dy2st/error.h"
#include "dy2st/staged/guards.h"
#include "dy2st/staged/result.h"
#include "dy2st/tensor.h"
#include "frontend/trace/staged/leaves.h"

namespace dy2st::staged {

using detail::recording;
using trace::LocalObject;
using trace::Need;
using trace::Tracer;

namespace {

LocalObject describe(const Object& object) {
  return {static_cast<std::byte*>(object.address), object.size,
          &trace::parse_layout(object.layout)};
}

void for_each_range(const LocalObject& object, bool references,
                    absl::FunctionRef<void(std::byte*, size_t)> visit) {
  visit(object.address, object.size);
  for_each_block(*object.layout, object.address, references, visit);
}

trace::Memory::Entries owned_entries(Tracer& tracer, LocalObject object) {
  object.size = 0;
  return tracer.memory.within(object, false);
}

/// The containers in the object are about to be emptied natively.
void forget_lists(Tracer& tracer, const LocalObject& object) {
  if (tracer.lists.empty()) return;
  for (const trace::SlotId entry : tracer.memory.overlapping(object.address, object.size)) {
    if (tracer.flow.slot(entry).is_list) tracer.memory.erase(entry);
  }
}

void swap_handles(Tracer& tracer, detail::Handle& a, detail::Handle& b) {
  if (tracer.lists.empty()) return std::swap(a, b);
  // They may be one element of a list, which then must not be read while it is moved from.
  const std::pair<const detail::Handle, const detail::Handle> old(a, b);
  a = old.second;
  b = old.first;
}

bool is_private(Tracer& tracer, const LocalObject& object) {
  return tracer.flow.is_private(tracer.memory.birth_of(object.address));
}

void push(Tracer& tracer, const Object& object, bool is_outermost) {
  LocalObject local = describe(object);
  local.birth = tracer.flow.now();
  local.is_outermost = is_outermost;
  tracer.memory.locals.push_back(local);
}

/// Runs a destructor's work. While an exception unwinds, a second one has to wait.
void run_in_destructor(Tracer& tracer, int exceptions, absl::FunctionRef<void(bool)> work) {
  if (std::uncaught_exceptions() == exceptions) return work(false);
  try {
    work(true);
  } catch (...) {
    tracer.defer();
  }
}

}  // namespace

Local::Local(Object object, Carry* carry, int index, ResultBase* outermost)
    : outermost_(outermost), exceptions_(std::uncaught_exceptions()) {
  Tracer& tracer = Tracer::current();
  push(tracer, object, outermost != nullptr);
  tracer.receive(carry, index, static_cast<std::byte*>(object.address));
}

Local::~Local() noexcept(false) {
  Tracer& tracer = Tracer::current();
  const LocalObject object = tracer.memory.locals.back();
  const trace::Layout& layout = *object.layout;
  const absl::Cleanup forget = [&] {
    tracer.memory.locals.pop_back();
    tracer.unwatch(object.address);
    tracer.erase_entries(tracer.memory.within(object, false));
    if (!tracer.tape.borrows()) return;
    if (layout.hidden_kinds != 0) tracer.tape.snapshot(nullptr, std::numeric_limits<size_t>::max());
    for_each_range(object, false,
                   [&](std::byte* first, size_t size) { tracer.tape.snapshot(first, size); });
  };
  if (!recording || (!layout.has_effects && !layout.has_opaque_part)) return;
  run_in_destructor(tracer, exceptions_, [&](bool is_unwinding) {
    // Every path out of the function passes here, so they may as well join first.
    if (outermost_ != nullptr && !is_unwinding) outermost_->close();
    if (layout.has_effects) tracer.settle("a destructor");
    tracer.publish(tracer.memory.on_heap(layout.hidden_kinds), true, "freeing a container");
  });
}

Constructing::Constructing(Object object, ResultBase& body)
    : body_(body), exceptions_(std::uncaught_exceptions()) {
  Tracer& tracer = Tracer::current();
  push(tracer, object, true);
  // It outlives every path through the constructor.
  tracer.memory.locals.back().birth = tracer.frame->serial;
}

Constructing::~Constructing() noexcept(false) {
  Tracer& tracer = Tracer::current();
  const LocalObject object = tracer.memory.locals.back();
  const absl::Cleanup forget = [&] {
    tracer.memory.locals.pop_back();
    tracer.erase_entries(tracer.memory.within(object, false));
  };
  if (std::uncaught_exceptions() > exceptions_) return;
  body_.close();
  constexpr const char* kWhat = "a number set by a constructor";
  const Call* token = tracer.frame->token;
  tracer.publish(owned_entries(tracer, object), true, kWhat);
  if (token != nullptr && token->result.carry != nullptr) {
    tracer.send(token->result, object.address, object.size, kWhat);
  } else {
    tracer.publish(tracer.memory.overlapping(object.address, object.size), true, kWhat);
  }
}

TensorParameter::~TensorParameter() {
  if (recording) Tracer::current().death(tensor_.handle());
}

void observe_object(Object object, const char* what) {
  if (recording) Tracer::current().watch(describe(object), false, what);
}

void capture(Object object, const char* what) {
  Tracer::current().publish(describe(object), false, what);
}

void observe_kinds(unsigned kinds, const char* what) {
  Tracer& tracer = Tracer::current();
  tracer.publish_kinds(kinds, what);
  tracer.frame->watched_kinds |= kinds;
}

void modify_object(Object object, const char* what) {
  if (recording) Tracer::current().modify(describe(object), what);
}

void before_move(Object object) {
  Tracer& tracer = Tracer::current();
  const LocalObject source = describe(object);
  tracer.lists.before_replacing(source);
  if (recording && source.layout->has_blocks && !is_private(tracer, source)) {
    tracer.need_host({Need::Reason::kEffect, "moving from a container"});
  }
}

void consume_object(Object object) {
  Tracer& tracer = Tracer::current();
  tracer.erase_entries(owned_entries(tracer, describe(object)));
  forget_lists(tracer, describe(object));
}

void carry_object(Carry::Place place, Object object, Source source) {
  constexpr const char* kWhat = "copying an object that holds numbers";
  Tracer& tracer = Tracer::current();
  if (source == Source::kMoved) before_move(object);
  if (tracer.lists.guards_reads()) tracer.lists.before_reading(object.address);
  if (tracer.memory.empty()) return;
  const LocalObject value = describe(object);
  // A move leaves what the object owns where it is, for a new owner that is tracked.
  if (source == Source::kCopied || place.carry == nullptr || place.carry->on_host) {
    const bool is_move = source != Source::kCopied;
    tracer.publish(owned_entries(tracer, value), is_move, kWhat);
    tracer.publish(tracer.memory.on_heap(value.layout->hidden_kinds), is_move, kWhat);
  }
  tracer.send(place, value.address, value.size, kWhat);
  if (source != Source::kCopied) forget_lists(tracer, value);
}

void Forwarded::carry() const {
  for (const Variable& variable : sources_)
    carry_object(variable.place, variable.object, variable.source);
}

bool assign_object(Object target, Object source, const char* what) {
  Tracer& tracer = Tracer::current();
  if (!recording) return false;
  const LocalObject to = describe(target);
  const LocalObject from = describe(source);
  tracer.lists.before_replacing(to);
  if (!tracer.is_quiet()) {
    trace::Leaves targets = leaves_of(*to.layout, to.address, true);
    trace::Leaves sources = leaves_of(*from.layout, from.address, true);
    fold_lists(tracer, targets, sources);
    if (compare_structure(targets, sources).what == Difference::What::kNone) {
      copy_leaves(tracer, targets, sources);
      return true;
    }
  }
  tracer.publish(from, false, what);
  tracer.publish(owned_entries(tracer, from), true, what);
  modify_object(target, what);
  return false;
}

bool swap_objects(Object a, Object b, const char* what) {
  Tracer& tracer = Tracer::current();
  if (!recording) return false;
  const trace::Layout& layout = *describe(a).layout;
  if (!tracer.is_quiet()) {
    const trace::Leaves first = leaves_of(layout, static_cast<std::byte*>(a.address), true);
    const trace::Leaves second = leaves_of(layout, static_cast<std::byte*>(b.address), true);
    const auto is_not_swappable = [&](const trace::Leaf& leaf) {
      return leaf.layout->form == trace::Layout::Form::kOptional ||
             (leaf.layout->is_listable && tracer.lists.is_staged(leaf.address));
    };
    if (compare_structure(first, second).what == Difference::What::kNone &&
        std::ranges::none_of(first, is_not_swappable) &&
        std::ranges::none_of(second, is_not_swappable)) {
      for (size_t i = 0; i < first.size(); ++i) {
        const trace::Layout& leaf = *first[i].layout;
        if (leaf.form == trace::Layout::Form::kTensor) {
          swap_handles(tracer, handle_at(first[i]), handle_at(second[i]));
        } else if (leaf.form == trace::Layout::Form::kNumber) {
          const Number old = tracer.read(first[i].address, leaf.kind);
          tracer.write(first[i].address, tracer.read(second[i].address, leaf.kind));
          tracer.write(second[i].address, old);
        }
      }
      return true;
    }
  }
  modify_object(a, what);
  modify_object(b, what);
  return false;
}

void swap_tensors(Tensor& a, Tensor& b) { swap_handles(Tracer::current(), a.handle(), b.handle()); }

void name_tensor(const Tensor& tensor, const char* name) {
  if (!recording) return;
  Tracer& tracer = Tracer::current();
  tracer.flow.slot(tracer.slot_of(tensor.handle())).name = name;
}

void require_valid(bool ok, const char* fault) {
  if (ok) return;
  const Tracer& tracer = Tracer::current();
  if (recording) throw Error(to_string(tracer.site()) + ": " + fault);
}

}  // namespace dy2st::staged
