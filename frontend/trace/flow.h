// What each tensor and staged number holds on the path being traced, and how paths merge.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "dy2st/staged/frame.h"
#include "frontend/trace/kind.h"
#include "frontend/trace/tape.h"

namespace dy2st::trace {

struct Layout;

using SlotId = uint32_t;  // 0 is none.

/// Constructs are numbered as they open. Something born at serial s dies before any open construct
/// up to s ends. 0 is outside the call, and 1 is the call itself.
using Serial = uint32_t;
inline constexpr Serial kCallSerial = 1;
/// The origin of a number that follows from extents and lengths alone. Eager code is free to use
/// those anywhere, so the graph is split for them where it would be refused for an element.
inline constexpr Serial kSizeOrigin = kCallSerial;
inline constexpr Serial kAnySerial = std::numeric_limits<Serial>::max();

enum class Presence : uint8_t {
  kUnset,  // A result that no path has given yet.
  kAbsent,
  kPresent,
  kMaybe,
};

struct State {
  Var var = 0;  // 0 for a tensor that is still its slot's `base`.
  Presence presence = Presence::kPresent;
  bool known = false;
  bool may_borrow = false;     // A tensor that may be the caller's memory itself.
  bool has_wrapped = false;    // A number that follows from a remainder.
  uint32_t clash = 0;          // Set where paths left different dtypes or ranks.
  Serial origin = kAnySerial;  // The loop that made a number unknown.
  uint64_t bits = 0;
  Site site;
};

struct Clash {
  runtime::Type first;
  Site first_site;
  runtime::Type second;
  Site second_site;
};

/// A mutable place: a tensor handle, a number in memory, or a number in flight.
struct Slot {
  enum class Role : uint8_t { kFree, kTensor, kEntry, kNumber };

  Role role = Role::kFree;
  Kind kind = Kind::kBool;
  bool is_shared = false;  // A handle from outside the call, which was only read.
  uint32_t generation = 0;
  Serial birth = 0;
  Serial saved = 0;  // Constructs up to this one have its earlier state already.
  const void* owner = nullptr;
  const char* name = nullptr;
  State state;

  runtime::ArrayPtr base;
  Var base_var = 0;
  bool base_was_read = false;        // By the host.
  absl::InlinedVector<Var, 2> vars;  // One for each type it has had.
  Var tag = 0;                       // At run time, which of `vars` it holds, from 1; 0 for none.

  uint64_t written = 0;              // When an entry was last written.
  const Layout* optional = nullptr;  // Set where an entry is an optional's flag.
  bool was_engaged = false;
  bool is_list = false;  // An entry that says whether the graph has taken over a container.
};

/// The bit by which untraced code says that it may reach the entry.
inline unsigned bit_of(const Slot& entry) {
  return entry.is_list ? staged::kListBit : bit_of(entry.kind);
}

struct Construct {
  enum class Form : uint8_t {
    kBlock,  // The target of jumps.
    kThen,   // An if, in its first branch.
    kElse,
    kLoop,
    kResolved,  // An if whose condition the host has since read.
  };
  struct Saved {
    SlotId slot;
    uint32_t generation;
    State before;
    State merged;  // Over the edges so far; for a loop, at its head.
  };

  /// Whether what is traced inside it may not run, or may run again.
  bool is_region() const { return form == Form::kBlock ? edges > 0 : form != Form::kResolved; }

  Form form = Form::kBlock;
  Serial serial = 0;
  Site site;  // Of its condition.
  int edges = 0;
  int64_t label = 0;
  bool taken = false;  // A native jump is on its way here.
  bool could_run_on_host = false;
  bool is_by_size = false;         // Only sizes decide whether it runs.
  bool follows_open_size = false;  // A loop before which some size was unknown.
  bool favours_unrolling = false;  // A loop whose shapes or lengths would then be known.
  std::vector<Saved> saved;
};

/// A slot whose state at the head of a loop must be more general.
struct Widening {
  SlotId slot;
  uint32_t generation;
  State state;
  runtime::Type type;
  bool changes_extents = false;
  bool grows_from_one = false;  // Each extent that changes was 1.
};

/// Everything that a loop's body can change.
struct Checkpoint {
  struct Block {
    size_t depth;
    int edges;
    int64_t label;
    std::vector<Construct::Saved> merged;
  };
  Tape::Mark mark;
  std::vector<Block> blocks;
  bool has_open_size = false;
};

class Flow {
 public:
  explicit Flow(Tape& tape) : tape_(tape) { slots_.resize(1); }

  SlotId add_slot(Slot::Role role, const void* owner, Serial birth);
  /// A tensor that is born now, and holds `base` or is undefined.
  SlotId add_tensor(const void* owner, runtime::ArrayPtr base, Site site);
  void free_slot(SlotId id);
  Slot& slot(SlotId id) { return slots_[id]; }
  const Slot& slot(SlotId id) const { return slots_[id]; }
  size_t slot_count() const { return slots_.size(); }
  const Clash& clash(const State& state) const { return clashes_[state.clash - 1]; }

  bool has_clashes() const { return !clashes_.empty(); }

  Serial now() const { return serial_; }
  Serial region_serial() const { return region_; }
  bool in_region() const { return region_ != 0; }
  /// Whether there is a region at `depth` or inside it.
  bool has_region_from(size_t depth) const {
    return depth < depth_ && constructs_[depth].serial <= region_;
  }
  /// The innermost construct that is a region, the call aside.
  const Construct* region() const;
  /// Whether no other path, and no later trip, can see a write to something born then.
  bool is_private(Serial birth) const {
    return birth >= region_ && (birth != 0 || !tape_.can_fail());
  }

  bool is_in_loop_since(Serial birth) const;
  /// Whether only sizes decide that the regions from `depth` up run.
  bool is_by_size(size_t depth = 1) const;
  /// The jumps so far to the blocks up to `depth`, the call aside.
  int edges_until(size_t depth) const;
  /// Marks the open loops with these serials.
  void favour_unrolling(Serial first, Serial last);
  /// Says that this piece has an extent or a length that only the graph knows.
  void note_open_size() { has_open_size_ = true; }
  bool has_open_size() const { return has_open_size_; }
  /// Whether sizes alone have decided a condition of this piece.
  bool has_branched_by_size() const { return has_branched_by_size_; }

  /// The variable that holds a present tensor or an unknown number.
  Var var_of(SlotId id) {
    const Var var = slots_[id].state.var;
    return var != 0 ? var : base_var_of(id);
  }
  /// Makes a slot hold a tensor of `type` (null: undefined), and gives the variable to assign.
  Var begin_write(SlotId id, const runtime::Type* type, Site site);
  /// Makes a private slot take over another's variables, leaving that undefined.
  void steal(SlotId to, SlotId from);
  void share_base(SlotId to, runtime::ArrayPtr base, Site site);
  void ensure_tag(SlotId id);
  /// Changes what is known of a slot on this path, though not what it holds.
  void assume(SlotId id, Presence presence);
  /// Gives the variable of a number's entry, to assign.
  Var begin_number_write(SlotId id);
  /// Makes a slot one that was born just before the construct and has no value yet.
  void unset(SlotId id, size_t depth);

  size_t depth() const { return depth_; }
  Construct& construct(size_t depth) { return constructs_[depth]; }
  Construct& top() { return constructs_[depth_ - 1]; }
  void open(Construct::Form form, Site site);
  /// Opens an if whose condition has that origin.
  void open_branch(Site site, Serial origin);
  /// Records that the current path arrives at the construct's end.
  void add_edge(size_t depth);
  void jump(size_t depth, Site site);
  void begin_else(bool path_is_alive);
  /// Closes the top construct, and says whether any path goes on from it.
  bool close(bool path_is_alive);
  /// Forgets the constructs from `depth` up, which an exception has left.
  void abandon(size_t depth);
  State join(SlotId id, const State& a, const State& b);
  bool is_current(const Construct::Saved& saved) const;

  Checkpoint checkpoint() const;
  /// Undoes all since the loop at `depth` opened, and closes it.
  void rewind(size_t depth, const Checkpoint& checkpoint);
  /// Adds what the trip just traced has left more general than the top loop's head assumed.
  bool find_widenings(std::vector<Widening>& widenings);
  void widen(const Widening& widening);

  /// The graph has run: every construct is native from here on, and there are no variables.
  void resolve_all();
  void reset();

 private:
  /// Call before changing a slot's state.
  void save(SlotId id) {
    if (slots_[id].saved != serial_) save_for_constructs(id);
  }
  void save_for_constructs(SlotId id);

  void update_region();
  void drop_bases_at_exits();
  Var base_var_of(SlotId id);
  int64_t home_of(const Slot& slot) const;
  Var var_for(Slot& slot, const runtime::Type& type);
  Var var_in(SlotId id, const State& state) { return state.var != 0 ? state.var : base_var_of(id); }
  const runtime::Type& type_in(const Slot& slot, const State& state) const;

  Tape& tape_;
  std::vector<Slot> slots_;
  std::vector<SlotId> free_;
  std::vector<Construct> constructs_;  // Kept past `depth_`, for their capacity.
  size_t depth_ = 0;
  std::vector<Clash> clashes_;
  Serial serial_ = 0;
  Serial region_ = 0;
  bool has_open_size_ = false;
  bool has_branched_by_size_ = false;
};

}  // namespace dy2st::trace
