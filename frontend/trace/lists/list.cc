#include "frontend/trace/lists/list.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "dy2st/handle.h"

namespace dy2st::trace {

List::List(const Layout& of_container, staged::ChangeEnd changer, size_t run)
    : layout(&of_container), change(changer), number(run) {
  std::vector<std::byte> element(layout->size);
  for (const Leaf& leaf : leaves_of(layout->parts[0], element.data())) {
    const bool is_tensor = leaf.layout->form == Layout::Form::kTensor;
    columns.push_back({static_cast<size_t>(leaf.address - element.data()),
                       is_tensor ? std::nullopt : std::optional(leaf.layout->kind)});
    if (!is_tensor) columns.back().type.emplace().dtype = graph_dtype(leaf.layout->kind);
  }
}

int64_t List::column_at(size_t offset) const {
  const auto found = std::ranges::find(columns, offset, &Column::offset);
  return found == columns.end() ? -1 : found - columns.begin();
}

void List::admit(int64_t column, const runtime::Type& type) {
  Column& known = columns[column];
  if (known.clashes || known.type == type) return;
  if (known.type && (known.type->dtype != type.dtype || known.type->rank() != type.rank())) {
    known.clashes = true;
  } else {
    const runtime::Type wider = known.type ? runtime::common_type(*known.type, type) : type;
    if (std::exchange(known.type, wider) == wider) return;
  }
  if (was_read) ++revision;
}

void List::admit_undefined(int64_t column) {
  if (!std::exchange(columns[column].may_be_undefined, true) && was_read) ++revision;
}

void List::admit(const List& other) {
  for (int64_t column = 0; column < width(); ++column) {
    const Column& given = other.columns[column];
    if (given.type) admit(column, *given.type);
    if (given.may_be_undefined) admit_undefined(column);
    if (given.clashes && !std::exchange(columns[column].clashes, true) && was_read) ++revision;
  }
}

bool List::read_types() {
  for (int64_t column = 0; !covers_container && column < width(); ++column) {
    if (columns[column].kind) continue;
    for (int64_t index = 0, size = native_size(); index < size; ++index) {
      const detail::Handle& handle =
          columns[column].handle_in(element_of(*layout, container, index));
      const runtime::ArrayPtr& array = handle.array();
      // One that is on the tape is admitted as the list starts.
      if (!array && !handle.has_slot()) admit_undefined(column);
      if (!array) continue;
      admit(column, array->type());
      // The graph would not notice that its memory is written.
      columns[column].clashes |= array->is_borrowed();
    }
  }
  covers_container = was_read = true;
  return std::ranges::none_of(columns, &Column::clashes);
}

bool List::is_stale(const void* address, bool is_write) const {
  if (is_spare_room(*layout, container, address)) return true;
  return (is_write || is_overwritten) && offset_in(*layout, container, address);
}

void List::write_back(const ListRun& run) const {
  const bool was_recording = std::exchange(detail::recording, false);
  const absl::Cleanup restore = [&] { detail::recording = was_recording; };
  const bool keeps = run.kept_begin() < run.kept_end();
  if (keeps && !layout->is_deque && (run.kept_begin() > 0 || run.added_before() > 0)) {
    ListRun shifted;
    shifted.assign(run);
    return write_back(shifted);
  }
  std::vector<std::byte> blank(layout->size);
  const auto repeat = [&](int64_t times, bool at_front, void* element) {
    for (; times > 0; --times) change(container, at_front, element);
  };
  repeat(native_size() - (keeps ? run.kept_end() : 0), false, nullptr);
  if (keeps) repeat(run.kept_begin(), true, nullptr);
  repeat(run.added_before(), keeps, blank.data());
  repeat(run.added_after(), false, blank.data());
  run.for_each_change([&](int64_t index, int64_t leaf, const Cell& cell) {
    const Column& column = columns[leaf];
    std::byte* element = element_of(*layout, container, index);
    if (column.kind) return store(element + column.offset, {*column.kind, cell.bits});
    column.handle_in(element).array() = cell.array;
  });
}

Cell read_cell(const List::Column& column, const std::byte* element) {
  if (column.kind) return {nullptr, load(element + column.offset, *column.kind).bits()};
  return {column.handle_in(element).array()};
}

}  // namespace dy2st::trace
