// References to the elements of a list: those that the graph made, and those that are older.
#include <algorithm>
#include <exception>
#include <new>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "frontend/trace/lists/lists.h"
#include "frontend/trace/tracer.h"

namespace dy2st::trace {
namespace {

using Operands = HostCall::Operands;
using runtime::ArrayPtr;

Handle& handle_in(const List::Column& column, std::byte* element) {
  return *std::launder(reinterpret_cast<Handle*>(element + column.offset));
}

size_t offset_in(const Alias& alias, const void* address) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(alias.bytes.data());
}

/// Stands in for an element that is gone, to which a reference is still in scope.
ArrayPtr blank(runtime::Type type) {
  std::ranges::replace(type.extents, runtime::kDynamic, 0);
  ArrayPtr array = runtime::Array::allocate(std::move(type));
  std::fill_n(array->data(), array->numel() * runtime::size_of(array->type().dtype), std::byte{0});
  return array;
}

}  // namespace

void Lists::load(Alias& alias, int64_t leaf) {
  const List::Column column = alias.list->columns[leaf];
  if (!column.type) return;
  const Var value =
      call(Code::kQuery, "read an element", {{tracer_.var_of(alias.position)}}, &*column.type,
           [number = alias.list->number, leaf, column](ListRuns& runs, Operands operands) {
             const int64_t position = integer_in(operands[0]);
             if (!runs[number].has(position)) return blank(*column.type);
             Cell cell = runs[number].get(position, leaf);
             if (column.kind) return to_array({*column.kind, cell.bits});
             if (!cell.array) throw Error(std::string(kUndefinedMessage));
             return std::move(cell.array);
           });
  std::byte* element = alias.bytes.data();
  if (column.kind) {
    return tracer_.write_entry(tracer_.entry_at(element + column.offset, *column.kind),
                               tracer_.unknown(*column.kind, value, kSizeOrigin));
  }
  const SlotId target = tracer_.writable_slot(handle_in(column, element));
  tracer_.tape.append(Code::kCopy, {},
                      tracer_.flow.begin_write(target, &*column.type, tracer_.site()), {&value, 1});
}

Alias* Lists::make_alias(const ListPtr& list, const Number& position) {
  Alias& alias = *aliases_.emplace_back(std::make_unique<Alias>());
  alias.list = list;
  alias.position = position;
  alias.bytes.resize(list->layout->size);
  alias.exceptions = std::uncaught_exceptions();
  std::byte* element = alias.bytes.data();
  tracer_.memory.stand_ins.push_back(
      {element, alias.bytes.size(), list->layout->parts.data(), tracer_.flow.now()});
  for (int64_t leaf = 0; leaf < list->width(); ++leaf) {
    if (!list->columns[leaf].kind) new (element + list->columns[leaf].offset) Handle();
    load(alias, leaf);
  }
  return &alias;
}

void Lists::write_through(Alias& alias, int64_t leaf) {
  List& list = *alias.list;
  if (leaf < 0 || !can_pass(list.columns[leaf], alias.bytes.data())) {
    tracer_.refuse(
        {Need::Reason::kEffect,
         absl::StrCat("storing a tensor that may be undefined or borrowed in `", list.name, "`")});
  }
  Payload payload{{tracer_.var_of(alias.position)}, {}};
  add_leaf(list, leaf, alias.bytes.data(), payload);
  call(Code::kCall, "write an element", payload.operands, nullptr,
       [number = list.number, leaf, parts = payload.parts](ListRuns& runs, Operands operands) {
         const int64_t position = integer_in(operands[0]);
         if (runs[number].has(position))
           runs[number].set(position, leaf, Payload::unpack(parts, operands)[0]);
         return ArrayPtr();
       });
  note_overwritten(list);
}

void Lists::after_writing(std::initializer_list<const void*> addresses) {
  absl::InlinedVector<std::pair<Alias*, int64_t>, 2> written;
  for (const void* address : addresses) {
    for (const std::unique_ptr<Alias>& alias : aliases_) {
      const size_t offset = offset_in(*alias, address);
      if (alias->is_cut_off || offset >= alias->bytes.size()) continue;
      write_through(*alias,
                    written.emplace_back(alias.get(), alias->list->column_at(offset)).second);
    }
  }
  // Any other reference into the list may be to the same element.
  for (const auto& [alias, leaf] : written) {
    const List& list = *alias->list;
    for (const std::unique_ptr<Alias>& other : aliases_) {
      if (other.get() == alias || other->list != alias->list || other->is_cut_off) continue;
      if (list.columns[leaf].clashes) {
        tracer_.refuse(
            {Need::Reason::kEffect,
             absl::StrCat("storing a tensor of another dtype or rank in `", list.name, "`")});
      }
      load(*other, leaf);
    }
  }
}

/// In a loop, the reference may date from earlier in the trip that staged the list.
bool Lists::will_retrace(const Bound& bound) {
  for (size_t depth = 1; depth < tracer_.flow.depth(); ++depth) {
    const Construct& loop = tracer_.flow.construct(depth);
    if (loop.form != Construct::Form::kLoop ||
        std::ranges::none_of(loop.saved, [&](const Construct::Saved& saved) {
          return saved.slot == bound.entry && saved.generation == bound.generation &&
                 saved.merged.known && saved.merged.bits == 0;
        })) {
      continue;
    }
    if (!std::exchange(bound.list->varies_in_loops, true)) ++bound.list->revision;
    return true;
  }
  return false;
}

void Lists::enter_loop() {
  for (const Bound& bound : live()) {
    if (bound.list->varies_in_loops && !is_staged(bound.list->container))
      tracer_.flow.widen({bound.entry, bound.generation, {}, {}});
  }
}

void Lists::refuse_stale(const void* address, bool is_write) {
  for (const Bound& bound : live()) {
    const List& list = *bound.list;
    if ((is_write || list.is_overwritten) && is_staged(list.container) &&
        offset_in(*list.layout, list.container, address) && !will_retrace(bound)) {
      return tracer_.need_host(
          {Need::Reason::kValue,
           absl::StrCat("an older reference or pointer into `", list.name, "`"), kSizeOrigin});
    }
  }
}

void Lists::before_reading(const void* address) { refuse_stale(address, false); }

void Lists::before_writing(const void* address) { refuse_stale(address, true); }

void Lists::before_modifying(const void* address) {
  refuse_stale(address, true);
  for (const std::unique_ptr<Alias>& alias : aliases_) {
    if (offset_in(*alias, address) >= alias->bytes.size()) continue;
    tracer_.refuse({Need::Reason::kEffect, absl::StrCat("library code that changes an element of `",
                                                        alias->list->name, "`")});
  }
}

void Lists::cut_off(Alias& alias, bool was_taken_over, int64_t first_position) {
  const List& list = *alias.list;
  alias.is_cut_off = true;
  for (const List::Column& column : list.columns)
    alias.last_seen.push_back(read_cell(column, alias.bytes.data()));
  alias.index = alias.position.bits() - first_position;
  if (!was_taken_over || std::cmp_greater_equal(alias.index, list.native_size())) return;
  alias.original = element_of(*list.layout, list.container, alias.index);
  for (const List::Column& column : list.columns)
    alias.last_seen.push_back(read_cell(column, alias.original));
}

void Lists::forget_containers_of(const LocalObject& local) {
  for (const std::unique_ptr<Alias>& alias : aliases_) {
    if (alias->original != nullptr && tracer_.memory.owner_of(alias->list->container) == &local)
      alias->original = nullptr;
  }
}

bool Lists::has_changed(const List& list, const std::byte* element, std::span<const Cell> before) {
  for (int64_t leaf = 0; leaf < list.width(); ++leaf) {
    const List::Column& column = list.columns[leaf];
    Cell now = read_cell(column, element);
    const auto* handle = reinterpret_cast<const Handle*>(element + column.offset);
    const SlotId id = column.kind             ? tracer_.memory.find(handle)
                      : tracer_.owns(*handle) ? tracer_.slot_of(*handle)
                                              : 0;
    if (id != 0) {
      const Slot& slot = tracer_.flow.slot(id);
      if (slot.state.var != 0) return true;
      if (!column.kind) now.array = slot.state.presence == Presence::kPresent ? slot.base : nullptr;
    }
    if (now.array != before[leaf].array || now.bits != before[leaf].bits) return true;
  }
  return false;
}

void Lists::release(Alias* released) {
  const auto found = std::ranges::find(aliases_, released, &std::unique_ptr<Alias>::get);
  const std::unique_ptr<Alias> alias = std::move(*found);
  aliases_.erase(found);
  const List& list = *alias->list;
  std::byte* element = alias->bytes.data();
  const std::span<const Cell> seen = alias->last_seen;
  const bool still_exists =
      alias->original != nullptr && std::cmp_less(alias->index, list.native_size()) &&
      element_of(*list.layout, list.container, alias->index) == alias->original;
  const bool has_diverged =
      alias->is_cut_off &&
      (has_changed(list, element, seen) ||
       (still_exists && has_changed(list, alias->original, seen.subspan(list.width()))));
  tracer_.erase_entries(tracer_.memory.overlapping(element, alias->bytes.size()));
  std::erase_if(tracer_.memory.stand_ins,
                [&](const LocalObject& object) { return object.address == element; });
  for (const List::Column& column : list.columns) {
    if (!column.kind) handle_in(column, element).~Handle();
  }
  if (!has_diverged || std::uncaught_exceptions() > alias->exceptions) return;
  tracer_.refuse(absl::StrCat(
      to_string(tracer_.site()), ": an element of `", list.name,
      "` changed while a reference to it outlived its graph\n  fix: take a copy of the "
      "element, or index the container again"));
}

}  // namespace dy2st::trace
