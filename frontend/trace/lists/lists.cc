#include "frontend/trace/lists/lists.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "frontend/trace/tracer.h"

namespace dy2st::trace {
namespace {

using Operands = HostCall::Operands;
using runtime::ArrayPtr;

/// Reads the container itself as the graph runs.
ListRun::Original in_place(const List& list) {
  return [layout = list.layout, container = list.container, columns = list.columns](int64_t index,
                                                                                    int64_t leaf) {
    return read_cell(columns[leaf], element_of(*layout, container, index));
  };
}

/// For a container that may change or die before the graph runs.
std::vector<Cell> cells_of(const List& list) {
  std::vector<Cell> cells;
  for (int64_t index = 0, size = list.native_size(); index < size; ++index) {
    const std::byte* element = element_of(*list.layout, list.container, index);
    for (const List::Column& column : list.columns) cells.push_back(read_cell(column, element));
  }
  return cells;
}

}  // namespace

absl::InlinedVector<Cell, 4> Payload::unpack(const Parts& parts, Operands operands) {
  auto operand = operands.end() - std::ranges::count(parts, Presence::kPresent, &Part::presence) -
                 (2 * std::ranges::count(parts, Presence::kMaybe, &Part::presence));
  absl::InlinedVector<Cell, 4> cells;
  for (const Part& part : parts) {
    Cell& cell = cells.emplace_back();
    if (part.presence < Presence::kPresent) continue;
    if (part.presence == Presence::kMaybe && !*static_cast<const bool*>(operand++->data)) {
      ++operand;
      continue;
    }
    if (part.kind) {
      cell.bits =
          convert_known(load(operand->data, kind_of(graph_dtype(*part.kind))), *part.kind).bits();
    } else {
      cell.array = runtime::Array::allocate(operand->type());
      std::copy_n(static_cast<const std::byte*>(operand->data),
                  cell.array->numel() * runtime::size_of(cell.array->type().dtype),
                  cell.array->data());
    }
    ++operand;
  }
  return cells;
}

const std::vector<Lists::Bound>& Lists::live() {
  std::erase_if(bound_, [&](const Bound& bound) {
    return tracer_.flow.slot(bound.entry).generation != bound.generation;
  });
  return bound_;
}

ListPtr Lists::at(const void* container) {
  for (const Bound& bound : live()) {
    if (bound.list->container == container) return bound.list;
  }
  return nullptr;
}

bool Lists::is_staged(const void* container) const {
  const SlotId entry = bound_.empty() ? 0 : tracer_.memory.find(container);
  const Slot& slot = tracer_.flow.slot(entry);
  return entry != 0 && slot.is_list && (!slot.state.known || slot.state.bits != 0);
}

int64_t Lists::staged_count() {
  return std::ranges::count_if(
      live(), [&](const Bound& bound) { return is_staged(bound.list->container); });
}

int64_t Lists::revision() {
  int64_t sum = 0;
  for (const Bound& bound : live()) sum += bound.list->revision;
  return sum;
}

SlotId Lists::bind(const ListPtr& list, void* container) {
  list->container = static_cast<std::byte*>(container);
  const SlotId entry =
      tracer_.memory.add(container, Kind::kBool, tracer_.memory.birth_of(container));
  Slot& slot = tracer_.flow.slot(entry);
  slot.is_list = true;
  slot.state.bits = 0;
  bound_.push_back({entry, slot.generation, list});
  return entry;
}

ListPtr Lists::open(void* container, const Layout& layout, staged::ChangeEnd change) {
  ListPtr list = at(container);
  if (!list) bind(list = std::make_shared<List>(layout, change, lists_made_++), container);
  return list;
}

void Lists::unset(const void* container, size_t depth) {
  const ListPtr list = at(container);
  const SlotId entry = tracer_.memory.find(container);
  tracer_.flow.unset(entry, depth);
  bound_.push_back({entry, tracer_.flow.slot(entry).generation, list});
  mark_started(*list);
}

void Lists::mark_started(const List& list) {
  tracer_.write_entry(tracer_.memory.find(list.container), Number::of(true));
  tracer_.flow.note_open_size();
}

std::vector<Lists::Pending> Lists::pending_in(const List& list) {
  std::vector<Pending> pending;
  if (list.native_size() == 0) return pending;
  for (SlotId id = 1; id < tracer_.flow.slot_count(); ++id) {
    const Slot& slot = tracer_.flow.slot(id);
    if (slot.role != Slot::Role::kEntry && (slot.role != Slot::Role::kTensor || slot.is_shared))
      continue;
    if (const std::optional<size_t> offset = offset_in(*list.layout, list.container, slot.owner)) {
      pending.push_back({static_cast<int64_t>(*offset / list.layout->size),
                         list.column_at(*offset % list.layout->size)});
    }
  }
  // The order of slots differs from call to call.
  std::ranges::sort(pending, {},
                    [](const Pending& leaf) { return std::pair(leaf.index, leaf.column); });
  return pending;
}

bool Lists::can_pass(const List::Column& column, const std::byte* element) {
  if (column.kind) {
    const auto entries = tracer_.memory.overlapping(element + column.offset, size_of(*column.kind));
    return std::ranges::all_of(
        entries, [&](SlotId entry) { return tracer_.flow.slot(entry).kind == *column.kind; });
  }
  const State& state = tracer_.flow.slot(tracer_.slot_of(column.handle_in(element))).state;
  return state.clash == 0 && !state.may_borrow;
}

bool Lists::can_pass(const List& list, const std::byte* element) {
  return std::ranges::all_of(list.columns,
                             [&](const List::Column& column) { return can_pass(column, element); });
}

bool Lists::can_start(const List& list) {
  const State& state = tracer_.flow.slot(tracer_.memory.find(list.container)).state;
  if (state.known && state.bits != 0) return true;
  const bool is_lent =
      tracer_.tape.borrows() &&
      any_block(*list.layout, list.container, false,
                [&](std::byte* first, size_t size) { return tracer_.tape.borrows(first, size); });
  return !is_lent && std::ranges::all_of(pending_in(list), [&](const Pending& leaf) {
    return leaf.column >= 0 && can_pass(list.columns[leaf.column],
                                        element_of(*list.layout, list.container, leaf.index));
  });
}

void Lists::add_leaf(List& list, int64_t column, const std::byte* element, Payload& payload) {
  const List::Column& leaf = list.columns[column];
  payload.parts.push_back({leaf.kind});
  if (leaf.kind) {
    const SlotId entry = tracer_.memory.find(element + leaf.offset);
    return payload.operands.push_back(tracer_.var_of(
        entry != 0 ? tracer_.read_entry(entry) : trace::load(element + leaf.offset, *leaf.kind)));
  }
  const SlotId id = tracer_.slot_of(leaf.handle_in(element));
  const Presence presence = payload.parts.back().presence = tracer_.flow.slot(id).state.presence;
  if (presence != Presence::kPresent) list.admit_undefined(column);
  if (presence < Presence::kPresent) return;
  if (presence == Presence::kMaybe) payload.operands.push_back(tracer_.defined_flag(id));
  payload.operands.push_back(tracer_.flow.var_of(id));
  list.admit(column, tracer_.tape.type(payload.operands.back()));
}

void Lists::add_element(List& list, const std::byte* element, Payload& payload) {
  for (int64_t column = 0; column < list.width(); ++column)
    add_leaf(list, column, element, payload);
}

Var Lists::call(Code code, const char* what, std::span<const Var> operands,
                const runtime::Type* result, HostCall::Answer answer) {
  if (!tracer_.tape.can_fail() && !tracer_.flow.in_region()) tracer_.age_tensors();
  const Var var = result != nullptr ? tracer_.tape.new_var(*result) : 0;
  tracer_.tape.call(code, var, operands, {tracer_.site(), what, std::move(answer)});
  return var;
}

void Lists::start(List& list) {
  const Number is_started = tracer_.read_entry(tracer_.memory.find(list.container));
  if (is_started.known() && is_started.as<bool>()) return;
  ListRun::Original original;
  if (tracer_.outlives_call(list.container) && !tracer_.is_witnessed()) {
    original = in_place(list);
  } else {
    auto cells = std::make_shared<const std::vector<Cell>>(cells_of(list));
    for (const Cell& cell : *cells) tracer_.note_host_read(cell.array);
    original = [cells, width = list.width()](int64_t index, int64_t leaf) {
      return (*cells)[(index * width) + leaf];
    };
  }
  std::vector<Pending> pending = pending_in(list);
  Payload payload{{tracer_.var_of(is_started)}, {}};
  for (const Pending& leaf : pending) {
    add_leaf(list, leaf.column, element_of(*list.layout, list.container, leaf.index), payload);
  }
  call(Code::kCall, "start a list", payload.operands, nullptr,
       [number = list.number, width = list.width(), size = list.native_size(),
        original = std::move(original), pending = std::move(pending),
        parts = payload.parts](ListRuns& runs, Operands operands) {
         if (*static_cast<const bool*>(operands[0].data)) return ArrayPtr();
         runs[number].start(width, size, original);
         for (size_t i = 0; Cell& cell : Payload::unpack(parts, operands)) {
           runs[number].set(pending[i].index, pending[i].column, std::move(cell));
           ++i;
         }
         return ArrayPtr();
       });
  mark_started(list);
}

void Lists::record_copy(const List& target, const List& source) {
  call(Code::kCall, "copy a list", {}, nullptr,
       [to = target.number, from = source.number](ListRuns& runs, Operands) {
         runs[to].assign(runs[from]);
         return ArrayPtr();
       });
}

void Lists::assign(const Leaf& target, const Leaf& source) {
  const ListPtr from = open(source.address, *source.layout, source.change);
  if (!can_start(*from)) {
    tracer_.refuse(
        {Need::Reason::kEffect,
         "copying a container whose tensors are borrowed, or differ by path in dtype or rank,"});
  }
  start(*from);
  from->read_types();
  const ListPtr to = open(target.address, *target.layout, target.change);
  to->admit(*from);
  record_copy(*to, *from);
  mark_started(*to);
  note_overwritten(*to);
}

void Lists::note_overwritten(List& list) {
  guards_reads_ = list.is_changed = true;
  if (!std::exchange(list.is_overwritten, true)) ++list.revision;
}

void Lists::note_resizing(List& list, bool shifts) {
  list.is_changed = true;
  if (list.layout->is_deque) return;
  guards_reads_ = true;
  if (shifts) note_overwritten(list);
}

bool Lists::may_have_replaced(unsigned kinds) {
  return std::ranges::any_of(live(), [&](const Bound& bound) {
    return bound.list->is_overwritten &&
           std::ranges::any_of(bound.list->columns, [&](const List::Column& column) {
             return column.kind && (bit_of(*column.kind) & kinds) != 0;
           });
  });
}

ListPtr Lists::send(const void* container) {
  const ListPtr source = at(container);
  start(*source);
  source->read_types();
  auto parcel = std::make_shared<List>(*source->layout, source->change, lists_made_++);
  parcel->covers_container = parcel->is_changed = true;
  parcel->admit(*source);
  // A move takes the memory along, and with it any pointer into that.
  parcel->is_overwritten = source->is_overwritten;
  parcel->copied_from = source.get();
  record_copy(*parcel, *source);
  parcels_.push_back(parcel);
  return parcel;
}

void Lists::receive(const ListPtr& parcel, void* container) {
  std::erase_if(parcels_, [&](const std::weak_ptr<List>& other) { return other.lock() == parcel; });
  parcel->container = static_cast<std::byte*>(container);
  if (parcel->finished) {
    tracer_.erase_entries(tracer_.memory.within({parcel->container, 0, parcel->layout}, false));
    return parcel->write_back(*parcel->finished);
  }
  bind(parcel, container);
  mark_started(*parcel);
}

void Lists::finish(std::span<const ListPtr> taken_over) {
  bound_.clear();
  lists_made_ = 0;
  guards_reads_ = !aliases_.empty();
  for (const std::weak_ptr<List>& sent : std::exchange(parcels_, {})) {
    if (const ListPtr parcel = sent.lock()) parcel->finished = std::move(runs[parcel->number]);
  }
  for (const ListPtr& list : taken_over) list->write_back(runs[list->number]);
  for (const std::unique_ptr<Alias>& alias : aliases_) {
    const ListPtr list = std::exchange(alias->list, nullptr);
    if (std::ranges::count(taken_over, list) == 0) continue;
    const ListRun& run = runs[list->number];
    const auto position = alias->position.as<int64_t>();
    if (run.has(position))
      alias->original = element_of(*list->layout, list->container, position - run.begin());
  }
  runs.clear();
}

}  // namespace dy2st::trace
