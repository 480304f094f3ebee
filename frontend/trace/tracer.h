// One static call in progress: it records, and runs the graph so far whenever the host needs it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "dy2st/handle.h"
#include "dy2st/staged/control.h"
#include "frontend/trace/flow.h"
#include "frontend/trace/function.h"
#include "frontend/trace/lists/lists.h"
#include "frontend/trace/memory.h"
#include "frontend/trace/need.h"
#include "frontend/trace/probe/trip_log.h"
#include "frontend/trace/witness.h"

namespace dy2st::trace {

using detail::Handle;

/// The ways in which tracing leaves a statement early. `depth` names the construct that handles it.
struct Transfer : staged::Unwinding {
  enum class Kind : uint8_t {
    kDeadPath,  // No path goes on from here.
    kRewind,    // Run the loop on the host after all.
    kRestage,   // Run the graph up to the loop, which makes sizes known, and trace it again.
    kToElse,    // The graph so far has run, and really went to the else branch,
    kToEnd,     // or to the construct's end.
    kAbort,     // The program stops, if this path is real.
  };

  Kind kind = Kind::kDeadPath;
  size_t depth = 0;
  Need::Reason reason = Need::Reason::kEffect;
  std::string cause;  // Of a rewind: the refusal to come, if the host cannot run the loop either.
  void (*stop)() = nullptr;
};

inline constexpr std::string_view kUndefinedMessage = "an undefined tensor is read";

class Tracer {
 public:
  static constexpr size_t kMaxInstructions = 200'000;

  Tracer();
  /// The static call on this thread. Outside one, a tracer in which everything is known.
  static Tracer& current() { return active_ != nullptr ? *active_ : idle(); }
  /// `witness` may be null.
  static void run(Function& function, Witness* witness, absl::FunctionRef<void()> body);

  Site site() const { return {frame->file, frame->line}; }
  bool allows_breaks() const { return function_ != nullptr && function_->allows_breaks(); }
  Function* function() const { return function_; }

  /// Runs the graph so far. In a region, it throws a Transfer unless this path is the real one.
  void flush();
  /// How many times the tape has been started afresh.
  uint64_t pieces() const { return pieces_; }
  /// Call before a region opens or a check is recorded. A handle does not know what holds it, so
  /// from here on each is taken to live as long as the region that it was born in.
  void age_tensors();

  // The host (host.cc).
  /// Returns once everything is known and no region is open.
  void need_host(const Need& need);
  [[noreturn]] void refuse(const Need& need);
  [[noreturn]] void refuse(const std::string& message);
  /// Whether untraced code could tell that the graph has not run yet.
  bool has_pending() const;
  bool is_quiet() const { return !flow.in_region() && !has_pending(); }
  void settle(std::string_view what);
  /// Settles if untraced code may run next in that frame.
  void settle_for(const staged::Frame& running);
  /// Ends the current path with the exception being handled.
  void record_throw();
  void object_to_shortcut(std::string_view reason) const {
    if (witness_ != nullptr) witness_->object(site(), reason);
  }
  /// Call where the host keeps or reads an array, which may be null.
  void note_host_read(const runtime::ArrayPtr& array) const;
  /// Whether the graph may be run again after this call.
  bool is_witnessed() const { return witness_ != nullptr; }
  bool outlives_call(const void* address) const {
    return memory.outlives_call(address, call_frame_);
  }
  bool is_untracked(const void* address) const { return memory.is_untracked(address, call_frame_); }
  const Report& report() const { return report_; }
  /// Adds an entry to the call's explanation.
  void note_break(const std::string& where_and_why) { report_.add_split(where_and_why); }
  /// Keeps the exception being handled, where it cannot be thrown, until `poll`.
  void defer();
  void poll() {
    if (refusal_ || deferred_) [[unlikely]]
      throw_pending();
  }

  // Tensors (tensors.cc).
  void birth(Handle& handle);
  void death(const Handle& handle);
  void copy(Handle& to, const Handle& from);
  void move(Handle& to, Handle& from);
  void clear(Handle& handle);
  /// Makes the handle hold a copy of the variable.
  void give(Handle& to, Var value);
  /// Leaves a handle that was just written undefined, unless the bool[] holds.
  void define_if(Handle& handle, Var is_defined);
  /// The bool[] for a tensor that may be undefined.
  Var defined_flag(SlotId id);
  /// Whether the handle is part of a static call; throws if that is another thread's.
  bool owns(const Handle& handle) const {
    if (handle.slot_ != 0 && handle.tracer_ != id_) [[unlikely]]
      refuse_other_thread();
    return handle.slot_ != 0;
  }
  SlotId slot_of(const Handle& handle) { return owns(handle) ? handle.slot_ : shared_slot(handle); }
  SlotId writable_slot(Handle& handle) { return owns(handle) ? handle.slot_ : adopt(handle); }
  /// The slot of a tensor that is defined and has one type.
  SlotId readable_slot(const Handle& handle) {
    if (lists.guards_reads()) [[unlikely]]
      lists.before_reading(&handle);
    const SlotId id = slot_of(handle);
    const State& state = flow.slot(id).state;
    return state.presence == Presence::kPresent && state.clash == 0 ? id : make_readable(handle);
  }
  /// Call these for an op and each of its operands before taking any variable: they may run the
  /// graph.
  void before_op() {
    poll();
    if (tape.size() > kMaxInstructions) [[unlikely]]
      outgrow_limit();
  }
  void prepare(const Handle& handle) {
    if (flow.slot(readable_slot(handle)).state.may_borrow) publish_borrowed(handle);
  }
  Var primitive(runtime::Op op, std::span<const Var> operands,
                const runtime::Attributes& attributes = {}, Handle* result = nullptr);
  /// Call before reading a check's operands, since it may run the graph.
  void before_check();
  void check(std::span<const Var> operands, Complaint complaint);
  void require_one_type(const Handle& handle, const char* subject);
  Number is_defined(const Handle& handle);
  const runtime::ArrayPtr& host_array(const Handle& handle, std::string_view reader);

  // Numbers (numbers.cc).
  Number unknown(Kind kind, Var var, Serial origin);
  /// The same, of a copy, since `var` may be written while the number is in flight.
  Number unknown_copy(Kind kind, Var var, Serial origin);
  Var var_of(const Number& number);
  void assign(Var var, const Number& number);
  Serial origin_of(const Number& number) const;
  bool has_wrapped(const Number& number) const { return flow.slot(number.slot_).state.has_wrapped; }
  void mark_wrapped(const Number& unknown) { flow.slot(unknown.slot_).state.has_wrapped = true; }
  void follow(Number& number, const Number& other);
  void release(Number& number);
  Number read(const void* address, Kind kind);
  Number read_entry(SlotId entry);
  void write(void* address, const Number& value);
  void write_entry(SlotId entry, const Number& value);
  SlotId entry_at(void* address, Kind kind);
  /// Makes memory hold what these entries do. For writing, they must be gone, too.
  void publish(const Memory::Entries& entries, bool for_writing, std::string_view what);
  void publish(const LocalObject& object, bool for_writing, const char* what);
  void publish_kinds(unsigned kinds, const char* what);
  /// Publishes an object now, and again after each call in the rest of the statement, since the
  /// code that uses it runs only once all its arguments are evaluated.
  void watch(const LocalObject& object, bool for_writing, const char* what);
  void unwatch(const void* frame_or_object);
  /// Comes before untraced code writes an object: at once, or later in the statement.
  void modify_now(const LocalObject& target, const char* what);
  void modify(const LocalObject& target, const char* what);
  /// Whether untraced code is yet to write there in this statement.
  bool will_modify(const void* address) const;
  void publish_watched(const staged::Frame& caller);
  /// Gives an optional a payload of zeros, and its flag an entry.
  SlotId engage(void* flag, const Layout& optional);
  void before_writing(const void* first, size_t size, std::string_view what);
  /// Gives an object the numbers of value `index` of a carry.
  void receive(staged::Carry* carry, int index, std::byte* object);
  /// Puts the numbers staged in these bytes in a carry, or else in memory.
  void send(staged::Carry::Place place, const std::byte* first, size_t size, std::string_view what);
  void erase_entries(const Memory::Entries& entries);

  Tape tape;
  Flow flow{tape};
  Memory memory{flow};
  Lists lists{*this};
  staged::Frame* frame;
  uint64_t writes = 0;
  std::string own_error;  // The message of the last Error that the user threw.
  int open_tries = 0;
  /// How far apart the known numbers were that were last compared: a guess at a loop's trips.
  double last_gap = 0;
  /// The local numbers that each loop has had to widen in this call, by its address and ordinal.
  absl::flat_hash_map<std::pair<const void*, int>, std::vector<std::pair<void*, Kind>>> loop_hints;
  int64_t unrolling = 1;  // The product of the trips of the short loops being unrolled.
  TripLog trips;          // Kept only for a probe.

 private:
  struct Exit {
    Transfer::Kind kind;
    size_t depth;
  };

  struct Held {
    SlotId slot;
    uint32_t generation;
    Var var;
  };
  struct Watch {
    const staged::Frame* frame;
    LocalObject object;
    bool for_writing;
    std::string what;
  };
  class Values;
  using Outputs = absl::InlinedVector<Var, 16>;

  static Tracer& idle();
  [[noreturn]] void throw_pending();
  [[noreturn]] static void refuse_other_thread();
  SlotId shared_slot(const Handle& handle);
  SlotId adopt(Handle& handle);
  SlotId make_readable(const Handle& handle);
  void publish_borrowed(const Handle& handle);
  void outgrow_limit();

  [[noreturn]] void refuse_alias();
  void write_memory(void* address, const Number& value);
  /// The entry of exactly this number, once no other overlaps it; 0 if it has none.
  SlotId exact_entry(const void* address, Kind kind, bool for_writing);

  // Running the graph (flush.cc).
  void begin_piece();
  std::vector<Exit> close_tape();
  void add_outputs(SlotId id, const State& state, Outputs& outputs) const;
  /// Throws Error if a check fails.
  void run_graph(Values& values);
  /// Tells the witness of the run, before anything is written back.
  void show_witness(const Instance& instance, Values& values) const;
  void write_back(const Values* values);
  /// After a failure, computes the tensors that were stored before it and have no earlier value.
  void recover_tensors();
  void write_back_entry(SlotId entry, const Number& value);
  void finish(const std::exception_ptr& thrown);

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Tracer* active_ = nullptr;

  staged::Frame root_{staged::Frame::Root{}};
  Function* function_ = nullptr;
  Report report_;
  Witness* witness_ = nullptr;
  uint32_t id_;
  /// Handles from outside the call that were only read. Threads may share them, so they stay as is.
  absl::flat_hash_map<const Handle*, SlotId> shared_;
  /// By some bits of a handle's address, the slot that `shared_` last gave for it; perhaps stale.
  std::array<SlotId, 32> shared_hints_{};
  std::exception_ptr deferred_;
  std::exception_ptr refusal_;
  const void* call_frame_ = nullptr;
  /// Says how the graph ended: 0 at the tape's end, n with throw n, -n by exit n.
  Var outcome_ = 0;
  uint64_t pieces_ = 0;
  std::vector<Held> young_;
  std::vector<Held> recoverable_;
  Tape::Mark infallible_;  // The tape up to here cannot fail.
  std::vector<Watch> watches_;
};

}  // namespace dy2st::trace
