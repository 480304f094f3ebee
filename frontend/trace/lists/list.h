// What the tracer knows of one staged container, and its elements as they are in memory.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "dy2st/handle.h"
#include "dy2st/staged/frame.h"
#include "frontend/trace/layout.h"
#include "frontend/trace/lists/list_run.h"
#include "runtime/type.h"

namespace dy2st::trace {

struct List {
  /// One leaf of every element.
  struct Column {
    size_t offset;
    std::optional<Kind> kind;  // None for a tensor.
    /// Covers every tensor that any path puts there.
    std::optional<runtime::Type> type = std::nullopt;
    bool clashes = false;  // No type does.
    bool may_be_undefined = false;

    detail::Handle& handle_in(const std::byte* element) const {
      return *reinterpret_cast<detail::Handle*>(const_cast<std::byte*>(element) + offset);
    }
  };

  List(const Layout& of_container, staged::ChangeEnd changer, size_t run);

  int64_t width() const { return std::ssize(columns); }
  int64_t native_size() const { return static_cast<int64_t>(length_of(*layout, container)); }
  /// The column at that offset into an element; -1 if there is none.
  int64_t column_at(size_t offset) const;
  void admit(int64_t column, const runtime::Type& type);
  void admit_undefined(int64_t column);
  /// Takes in the types that another list's elements may have.
  void admit(const List& other);
  /// Call before relying on the columns' types. Says whether each has one.
  bool read_types();
  /// Whether what memory holds at the address may not be what an eager call would find there.
  bool is_stale(const void* address, bool is_write) const;
  /// Makes the container hold what the run does.
  void write_back(const ListRun& run) const;

  const Layout* layout;
  staged::ChangeEnd change;
  size_t number;  // Among the run's lists.
  std::byte* container = nullptr;
  const char* name = "a container";
  std::vector<Column> columns;
  bool covers_container = false;  // The types include those of the elements in memory.
  bool was_read = false;
  bool varies_in_loops = false;  // Each trip has to take it as one that may be staged.
  bool is_changed = false;
  bool is_overwritten = false;  // Some path puts another element in one's place.
  /// Counts the changes that code traced before them has to know of.
  int revision = 0;
  /// What a list on its way to a container held when the graph ran.
  std::optional<ListRun> finished;
  const List* copied_from = nullptr;
};

Cell read_cell(const List::Column& column, const std::byte* element);

}  // namespace dy2st::trace
