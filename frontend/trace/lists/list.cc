#include "frontend/trace/lists/list.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "dy2st/handle.h"

namespace dy2st::trace {

using detail::Handle;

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

void List::admit(const List& other) {
  for (int64_t column = 0; column < width(); ++column) {
    const Column& given = other.columns[column];
    if (given.type) admit(column, *given.type);
    if (given.clashes && !std::exchange(columns[column].clashes, true) && was_read) ++revision;
  }
}

bool List::read_types() {
  for (int64_t column = 0; !covers_container && column < width(); ++column) {
    if (columns[column].kind) continue;
    for (int64_t index = 0, size = native_size(); index < size; ++index) {
      const std::byte* leaf = element_of(*layout, container, index) + columns[column].offset;
      const runtime::ArrayPtr& array = reinterpret_cast<const Handle*>(leaf)->array();
      if (!array) continue;
      admit(column, array->type());
      // The graph would not notice that its memory is written.
      columns[column].clashes |= array->is_borrowed();
    }
  }
  covers_container = was_read = true;
  return std::ranges::none_of(columns, &Column::clashes);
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
    std::byte* address = element_of(*layout, container, index) + column.offset;
    if (column.kind) return store(address, {*column.kind, cell.bits});
    reinterpret_cast<Handle*>(address)->array() = cell.array;
  });
}

Cell read_cell(const List::Column& column, const std::byte* element) {
  const std::byte* leaf = element + column.offset;
  if (column.kind) return {nullptr, load(leaf, *column.kind).bits()};
  return {reinterpret_cast<const Handle*>(leaf)->array()};
}

}  // namespace dy2st::trace
