// References to the elements of a list: those that the graph made, and those that are older.
#include <algorithm>
#include <new>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "frontend/trace/lists/lists.h"
#include "frontend/trace/tracer.h"

namespace dy2st::trace {
namespace {

using Operands = HostCall::Operands;
using runtime::ArrayPtr;
using Use = staged::Element::Use;

size_t offset_in(const Alias& alias, const void* address) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(alias.bytes.data());
}

/// Stands in for a tensor that is undefined, or gone while a reference to it is still in scope.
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
             return cell.array ? std::move(cell.array) : blank(*column.type);
           });
  std::byte* element = alias.bytes.data();
  if (column.kind) {
    return tracer_.write_entry(tracer_.entry_at(element + column.offset, *column.kind),
                               tracer_.unknown(*column.kind, value, kSizeOrigin));
  }
  tracer_.give(column.handle_in(element), value);
  if (!column.may_be_undefined) return;
  const runtime::Type flag{bool_, {}};
  tracer_.define_if(column.handle_in(element),
                    call(Code::kQuery, "test an element", {{tracer_.var_of(alias.position)}}, &flag,
                         [number = alias.list->number, leaf](ListRuns& runs, Operands operands) {
                           const int64_t position = integer_in(operands[0]);
                           return to_array(Number::of(runs[number].has(position) &&
                                                      runs[number].get(position, leaf).array));
                         }));
}

Alias* Lists::make_alias(const ListPtr& list, const Number& position, Use use) {
  Alias& alias = *aliases_.emplace_back(std::make_unique<Alias>());
  alias.list = list;
  alias.position = position;
  alias.bytes.resize(list->layout->size);
  alias.columns = list->columns;
  alias.use = use;
  alias.frame = tracer_.frame;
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
        {Need::Reason::kEffect, absl::StrCat("storing a borrowed tensor in `", list.name, "`")});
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
      if (offset >= alias->bytes.size()) continue;
      if (alias->list) {
        write_through(*alias,
                      written.emplace_back(alias.get(), alias->list->column_at(offset)).second);
      } else if (alias->original != nullptr && !is_copying_leaf_) {
        const auto column = std::ranges::find(alias->columns, offset, &List::Column::offset);

        if (column != alias->columns.end())
          copy_leaf(*column, alias->original, alias->bytes.data());
      }
    }
  }
  // Any other reference into the list may be to the same element.
  for (const auto& [alias, leaf] : written) {
    const List& list = *alias->list;
    for (const std::unique_ptr<Alias>& other : aliases_) {
      if (other.get() == alias || other->list != alias->list || other->use == Use::kCopied)
        continue;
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
    if (is_staged(list.container) && list.is_stale(address, is_write) && !will_retrace(bound)) {
      return tracer_.need_host(
          {Need::Reason::kValue,
           absl::StrCat("an older reference or pointer into `", list.name, "`"), kSizeOrigin});
    }
  }
}

void Lists::copy_leaf(const List::Column& column, std::byte* to, std::byte* from) {
  is_copying_leaf_ = true;
  const absl::Cleanup done = [&] { is_copying_leaf_ = false; };
  if (column.kind)
    return tracer_.write(to + column.offset, tracer_.read(from + column.offset, *column.kind));
  column.handle_in(to) = column.handle_in(from);
}

void Lists::before_reading(const void* address) {
  refuse_stale(address, false);
  for (const std::unique_ptr<Alias>& alias : aliases_) {
    if (is_copying_leaf_ || alias->original == nullptr ||
        offset_in(*alias, address) >= alias->bytes.size())
      continue;
    for (const List::Column& column : alias->columns)
      copy_leaf(column, alias->bytes.data(), alias->original);
  }
}

void Lists::before_copying(const void* address) {
  // The container's own copy constructor is at work, and a parcel will replace what that makes.
  for (const Bound& bound : live()) {
    const auto is_its_copy = [&](const std::weak_ptr<List>& sent) {
      const ListPtr parcel = sent.lock();
      return parcel && parcel->copied_from == bound.list.get();
    };
    if (std::ranges::any_of(parcels_, is_its_copy) && bound.list->is_stale(address, false)) return;
  }
  before_reading(address);
}

void Lists::before_writing(const void* address) { refuse_stale(address, true); }

void Lists::before_replacing(const LocalObject& object) {
  for (const std::unique_ptr<Alias>& alias : aliases_) {
    // This statement is done with those that it has passed to a function.
    const bool is_spent =
        alias->use == Use::kCopied || (alias->use == Use::kPassed && alias->frame == tracer_.frame);
    if (alias->list && !is_spent &&
        static_cast<size_t>(alias->list->container - object.address) < object.size) {
      return tracer_.need_host({Need::Reason::kValue,
                                absl::StrCat("replacing `", alias->list->name,
                                             "` while a reference to an element is in scope"),
                                kSizeOrigin});
    }
  }
}

void Lists::release(Alias* released) {
  const auto found = std::ranges::find(aliases_, released, &std::unique_ptr<Alias>::get);
  const std::unique_ptr<Alias> alias = std::move(*found);
  aliases_.erase(found);
  std::byte* element = alias->bytes.data();
  tracer_.erase_entries(tracer_.memory.overlapping(element, alias->bytes.size()));
  std::erase_if(tracer_.memory.stand_ins,
                [&](const LocalObject& object) { return object.address == element; });
  for (const List::Column& column : alias->columns) {
    if (!column.kind) column.handle_in(element).~Handle();
  }
}

}  // namespace dy2st::trace
