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

/// A copy of an element, to which the user's reference leads. Writes to it go on to the list or,
/// once the graph has run, to the element itself.
struct Alias {
  ListPtr list;  // Null once the graph has run.
  std::vector<List::Column> columns;
  Number position;
  std::vector<std::byte> bytes;
  staged::Element::Use use;
  const staged::Frame* frame;
  std::byte* original = nullptr;
};

/// Leaves as the operands of a call, and how the call makes cells of them.
struct Payload {
  struct Part {
    std::optional<Kind> kind;
    Presence presence = Presence::kPresent;  // With kMaybe, a flag comes before the tensor.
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
  Alias* make_alias(const ListPtr& list, const Number& position, staged::Element::Use use);
  bool has_aliases() const { return !aliases_.empty(); }
  void release(Alias* released);
  /// Call before the containers in an object are moved from or assigned to. It may run the graph.
  void before_replacing(const LocalObject& object);
  /// These may run the graph: the address may be that of an element that the graph has taken over.
  void before_reading(const void* address);
  void before_copying(const void* address);
  void before_writing(const void* address);

  void after_writing(std::initializer_list<const void*> addresses);
  /// Whether `before_reading` has anything to do.
  bool guards_reads() const { return guards_reads_; }
  /// The graph adds or removes elements. That `shifts` some to where others were, or does not.
  void note_resizing(List& list, bool shifts);
  /// Whether a pointer to a number of these kinds may lead to an element that has been replaced.
  bool may_have_replaced(unsigned kinds);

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
  void load(Alias& alias, int64_t leaf);
  void write_through(Alias& alias, int64_t leaf);
  void copy_leaf(const List::Column& column, std::byte* to, std::byte* from);
  bool will_retrace(const Bound& bound);
  void refuse_stale(const void* address, bool is_write);

  Tracer& tracer_;
  std::vector<Bound> bound_;
  std::vector<std::weak_ptr<List>> parcels_;
  std::vector<std::unique_ptr<Alias>> aliases_;
  size_t lists_made_ = 0;
  bool guards_reads_ = false;
  bool is_copying_leaf_ = false;
};

}  // namespace dy2st::trace
