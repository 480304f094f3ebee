// The staged containers of one piece of a call. Each has an entry at its own address that says, on
// the path being traced, whether the graph has taken it over. So whatever would publish the numbers
// in an object also finds its lists.
#pragma once

#include <memory>
#include <vector>

#include "dy2st/staged/lists.h"
#include "frontend/trace/flow.h"
#include "frontend/trace/lists/list.h"
#include "frontend/trace/memory.h"

namespace dy2st::trace {

class Tracer;
using ListPtr = std::shared_ptr<List>;

/// A copy of an element, to which the user's reference leads. Writes to it go on to the list.
struct Alias {
  ListPtr list;
  Number position;
  std::vector<std::byte> bytes;
  int exceptions = 0;
  // Once the graph has run, nothing keeps the two alike, so neither may change.
  bool is_cut_off = false;
  std::byte* original = nullptr;
  size_t index = 0;
  std::vector<Cell> last_seen;  // Its own leaves, and then the original's.
};

/// Leaves as the operands of a call, and how the call makes cells of them.
struct Payload {
  struct Part {
    std::optional<Kind> kind;
    bool is_defined = true;
  };
  using Parts = std::vector<Part>;

  /// From the last of the operands.
  static absl::InlinedVector<Cell, 4> unpack(const Parts& parts, HostCall::Operands operands);

  absl::InlinedVector<Var, 4> operands;
  Parts parts;
};

inline int64_t integer_in(const codegen::Operand& operand) {
  return *static_cast<const int64_t*>(operand.data);
}

class Lists {
 public:
  explicit Lists(Tracer& tracer) : tracer_(tracer) {}

  bool empty() const { return lists_made_ == 0 && aliases_.empty(); }
  /// Null unless the container has an entry.
  ListPtr at(const void* container);
  /// Whether the graph may have taken the container over on this path.
  bool is_staged(const void* container) const;
  int64_t staged_count();
  /// Changes when a loop's body has to be traced again.
  int64_t revision();
  /// Call as a loop opens.
  void enter_loop();

  // Recording (lists.cc). None of these runs the graph.
  ListPtr open(void* container, const Layout& layout, staged::ChangeEnd change);
  /// Whether the graph can take these leaves: each is defined or not, and of one type.
  bool can_pass(const List& list, const std::byte* element);
  bool can_start(const List& list);
  /// Has the graph take the container over, unless it already has.
  void start(List& list);
  void add_element(List& list, const std::byte* element, Payload& payload);
  Var call(Code code, const char* what, std::span<const Var> operands, const runtime::Type* result,
           HostCall::Answer answer);
  void assign(const Leaf& target, const Leaf& source);
  /// As `Flow::unset`, for a staged container that is a result. This path then gives it again.
  void unset(const void* container, size_t depth);
  /// A copy that belongs to no container yet, and its arrival at one.
  ListPtr send(const void* container);
  void receive(const ListPtr& parcel, void* container);
  /// After a run, and after all else is written back. `taken_over` are the lists that it had.
  void finish(std::span<const ListPtr> taken_over);

  // References to elements (aliases.cc).
  Alias* make_alias(const ListPtr& list, const Number& position);
  void release(Alias* alias);
  /// Call before a local dies.
  void forget_containers_of(const LocalObject& local);
  /// These may run the graph: the address may be that of an element that the graph has taken over.
  void before_reading(const void* address);
  void before_writing(const void* address);
  /// The same for a write that the tracer will not see.
  void before_modifying(const void* address);
  void after_writing(std::initializer_list<const void*> addresses);
  bool has_overwritten() const { return has_overwritten_; }

  ListRuns runs;

 private:
  struct Bound {
    SlotId entry;
    uint32_t generation;
    ListPtr list;
  };
  /// A leaf of an element in memory whose value is on the tape.
  struct Pending {
    int64_t index;
    int64_t column;
  };

  const std::vector<Bound>& live();
  SlotId bind(const ListPtr& list, void* container);
  void mark_started(const List& list);
  void note_overwritten(List& list);
  void record_copy(const List& target, const List& source);
  std::vector<Pending> pending_in(const List& list);
  bool can_pass(const List::Column& column, const std::byte* element);
  void add_leaf(List& list, int64_t column, const std::byte* element, Payload& payload);
  void load(Alias& alias, int64_t column);
  void write_through(Alias& alias, int64_t leaf);
  void cut_off(Alias& alias, bool was_taken_over, int64_t first_position);
  bool has_changed(const List& list, const std::byte* element, std::span<const Cell> before);
  bool will_retrace(const Bound& bound);
  void refuse_stale(const void* address, bool is_write);

  Tracer& tracer_;
  std::vector<Bound> bound_;
  std::vector<std::weak_ptr<List>> parcels_;
  std::vector<std::unique_ptr<Alias>> aliases_;
  size_t lists_made_ = 0;
  bool has_overwritten_ = false;
};

}  // namespace dy2st::trace
