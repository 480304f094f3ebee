#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "dy2st/staged/control.h"
#include "frontend/trace/probe/coverage.h"
#include "frontend/trace/staged/unwinding.h"

namespace dy2st::staged {

using Form = trace::Construct::Form;
using Reason = trace::Need::Reason;
using trace::Tracer;
using trace::Transfer;

namespace {

constexpr int64_t kShortLoop = 4;
constexpr int64_t kShortNest = 16;
/// A loop of host arithmetic keeps its numbers known until it has recorded this much.
constexpr size_t kHostLoopInstructions = 256;
constexpr int64_t kHostTripsInRegion = 4096;
constexpr int kMaxPeeledTrips = 2;
/// Up to here, knowing every shape and length is worth unrolling a loop without a tensor exit.
constexpr double kFewTrips = 32;
constexpr int64_t kTripsWatched = 2;
constexpr int64_t kMaxUnrolledTrips = 1024;
constexpr int64_t kUnrolledTripsPerGraph = 64;

}  // namespace

struct Loop::Attempts {
  trace::Checkpoint checkpoint;
  std::vector<trace::Widening> widenings;
  // Before the attempt.
  int edges = 0;
  int64_t list_revision = 0;
  int failures = 0;
  Reason reason = Reason::kIndex;
  std::string cause;
  // When the loop went to the host.
  int64_t trips = 0;
  int64_t graphs = 0;
  int64_t heavy_graphs = 0;
  int64_t lists = 0;
};

Loop::Loop(Frame& frame, int ordinal, unsigned traits, int64_t fixed_trips, Way end)
    : Construct(frame),
      traits_(traits),
      ordinal_(ordinal),
      end_(end),
      file_(frame.file),
      line_(frame.line) {
  Tracer& tracer = Tracer::current();
  outer_unrolling_ = tracer.unrolling;
  tape_size_ = tracer.tape.size();
  const bool is_short =
      fixed_trips > 0 && fixed_trips <= kShortLoop && fixed_trips * tracer.unrolling <= kShortNest;
  if (is_short) tracer.unrolling *= fixed_trips;
  may_stage_ = !is_short && (traits & kNative) == 0 && detail::recording;
  tracer.flow.open(Form::kBlock, tracer.site());
}

Loop::~Loop() {
  Tracer& tracer = Tracer::current();
  tracer.unrolling = outer_unrolling_;
  if (trace::probes.runner != nullptr) tracer.trips.end_loop(tracer.tape.size(), depth_);
  if (is_eager_) detail::recording = true;
}

bool Loop::next() {
  frame_.file = file_;
  frame_.at(line_);
  if (phase_ == Phase::kBody) frame_.dead = !Tracer::current().flow.close(!frame_.dead);
  if (frame_.dead) return finish();
  try {
    switch (phase_) {
      case Phase::kStart:
        if ((traits_ & kTestsLast) != 0) return begin_trip();
        break;
      case Phase::kTest:
        return is_staged_ ? end_staged_trip() : begin_trip();
      case Phase::kEntry:
      case Phase::kRetry:
        return begin_body();
      case Phase::kRestage:
        Tracer::current().note_break(attempts_->cause);
        Tracer::current().flush();
        return begin_staged_trip();
      case Phase::kBody:
        phase_ = Phase::kStep;
        return true;
      case Phase::kStep:
        break;
    }
  } catch (...) {
    caught();
    return next();
  }
  Tracer::current().last_gap = std::numeric_limits<double>::infinity();
  phase_ = Phase::kTest;
  return true;
}

void Loop::test(const Number& condition) {
  Tracer& tracer = Tracer::current();
  // It has turned out to have more than a count of trips to go by.
  if (!condition.known() && std::exchange(unrolls_by_choice_, false)) may_stage_ = true;
  if (tracer.origin_of(condition) == trace::kSizeOrigin) has_few_trips_ = false;
  if (!is_staged_ && attempts_ && !attempts_->cause.empty() && !condition.known()) {
    const bool is_by_size = !may_stage_ && tracer.origin_of(condition) == trace::kSizeOrigin;
    if (is_by_size || (attempts_->reason != Reason::kIndex && tracer.allows_breaks())) {
      tracer.note_break(attempts_->cause);
      need_value(condition, is_by_size ? "a loop's test" : "", false);
    }
  }
  if (!is_staged_) {
    test_was_known_ = condition.known();
    test_was_by_size_ = tracer.origin_of(condition) == trace::kSizeOrigin;
    has_few_trips_ = test_was_known_ && tracer.last_gap <= kFewTrips;
  }
  trace::cover(frame_, condition, kNoWay, end_);
  jump_if(frame_, condition, false, depth_);
}

bool Loop::begin_trip() {
  Tracer& tracer = Tracer::current();
  const bool has_exits = tracer.flow.construct(depth_).edges > 0;
  // The container that its counter indexes may have become a list.
  if (attempts_ && attempts_->reason == Reason::kIndex &&
      tracer.lists.staged_count() > attempts_->lists)
    may_stage_ = true;
  // On a path that never runs, a host loop may have no end.
  const bool may_run_away = ++trips_ > kHostTripsInRegion && tracer.flow.in_region();
  if (may_stage_ && ((traits_ & kUsesTensors) != 0 || has_exits || may_run_away ||
                     tracer.tape.size() > tape_size_ + kHostLoopInstructions)) {
    // What made it unroll before may be a list this time.
    if (tracer.flow.has_open_size() || !tracer.function()->is_unrolled({frame_.body, ordinal_})) {
      return begin_staged_trip();
    }
    may_stage_ = false;
  }
  if (has_exits) {
    ++unrolled_;
    const bool explained = attempts_ && !attempts_->cause.empty() && !tracer.allows_breaks();
    if (explained && attempts_->reason == Reason::kMismatch) tracer.refuse(attempts_->cause);
    if (unrolled_ > (tracer.allows_breaks() ? kUnrolledTripsPerGraph : kMaxUnrolledTrips)) {
      const std::string what =
          absl::StrCat("a loop with a tensor exit is unrolled for over ", unrolled_ - 1, " trips");
      if (explained) tracer.refuse(absl::StrCat(attempts_->cause, "\n  note: ", what));
      unrolled_ = 0;
      tracer.need_host({Reason::kLimit, what});
    }
  }
  if (is_better_eager()) {
    tracer.flush();
    tracer.note_break(absl::StrCat(
        to_string(tracer.site()),
        ": each trip has a graph break and little to compute, so the rest run eagerly"));
    is_eager_ = true;
    detail::recording = false;
  }
  if (detail::recording) tracer.before_op();
  return begin_body();
}

bool Loop::is_better_eager() const {
  const Tracer& tracer = Tracer::current();
  if (!attempts_ || !detail::recording || may_stage_ || (traits_ & kHasInnerLoop) != 0 ||
      !tracer.allows_breaks() || tracer.flow.in_region() || tracer.lists.has_aliases() ||
      trace::probes.coverage != nullptr) {
    return false;
  }
  const int64_t trips = trips_ - attempts_->trips;
  return trips >= kTripsWatched && tracer.report().stats.graphs - attempts_->graphs >= trips &&
         tracer.report().heavy_graphs == attempts_->heavy_graphs;
}

bool Loop::begin_staged_trip() {
  Tracer& tracer = Tracer::current();
  if (!attempts_) attempts_ = std::make_unique<Attempts>();
  tracer.age_tensors();
  attempts_->checkpoint = tracer.flow.checkpoint();
  attempts_->edges = tracer.flow.edges_until(depth_);
  attempts_->list_revision = tracer.lists.revision();
  tracer.tape.append(trace::Code::kLoop, tracer.site());
  tracer.flow.open(Form::kLoop, tracer.site());
  tracer.flow.top().could_run_on_host = test_was_known_ || test_was_by_size_;
  tracer.flow.top().is_by_size = test_was_by_size_;
  is_staged_ = true;
  log_trip();
  for (const trace::Widening& widening : attempts_->widenings) tracer.flow.widen(widening);
  tracer.lists.enter_loop();
  // Without these, each retrace of an outer loop would make every inner one retrace too.
  if (const auto hints = tracer.loop_hints.find({this, ordinal_});
      hints != tracer.loop_hints.end()) {
    for (const auto& [address, kind] : hints->second) {
      if (tracer.memory.owner_of(address) != nullptr) vary(address, kind);
    }
  }
  phase_ = Phase::kEntry;
  return true;
}

void Loop::vary(void* address, Kind kind) {
  Tracer& tracer = Tracer::current();
  const trace::SlotId entry = tracer.entry_at(address, kind);
  tracer.flow.widen({entry, tracer.flow.slot(entry).generation, {}, {}});
}

void Loop::log_trip() const {
  if (trace::probes.runner == nullptr) return;
  Tracer& tracer = Tracer::current();
  tracer.trips.begin_trip(tracer.tape.size(), {depth_, trips_, is_staged_});
}

bool Loop::begin_body() {
  log_trip();
  Tracer& tracer = Tracer::current();
  tracer.flow.open(Form::kBlock, tracer.site());
  phase_ = Phase::kBody;
  return true;
}

bool Loop::is_better_unrolled() const {
  trace::Flow& flow = Tracer::current().flow;
  return has_few_trips_ && flow.edges_until(depth_) <= attempts_->edges + 1 &&
         (flow.top().favours_unrolling ||
          std::ranges::any_of(attempts_->widenings, &trace::Widening::changes_extents));
}

bool Loop::end_staged_trip() {
  trace::Flow& flow = Tracer::current().flow;
  std::vector<trace::Widening>& widenings = attempts_->widenings;
  const bool has_widened = flow.find_widenings(widenings);
  // An extent of 1 often only broadcasts, and has its final value after one trip.
  const bool peels =
      attempts_->failures == 0 && std::ranges::any_of(widenings, &trace::Widening::grows_from_one);
  if (const bool unrolls = is_better_unrolled(); unrolls || peels) {
    unrolls_by_choice_ = unrolls;
    give_up({{},
             Transfer::Kind::kRewind,
             depth_ + 1,
             unrolls ? Reason::kValue : Reason::kMismatch,
             {}});
    return begin_body();
  }
  if (has_widened || Tracer::current().lists.revision() != attempts_->list_revision) {
    flow.rewind(depth_ + 1, attempts_->checkpoint);
    return begin_staged_trip();
  }
  frame_.dead = true;
  return finish();
}

bool Loop::finish() {
  Tracer& tracer = Tracer::current();
  if (is_staged_) {
    tracer.flow.close(false);
    for (const trace::Widening& widening : attempts_->widenings) {
      const trace::Slot& slot = tracer.flow.slot(widening.slot);
      if (slot.generation != widening.generation || slot.role != trace::Slot::Role::kEntry ||
          slot.is_list || !tracer.flow.is_in_loop_since(0)) {
        continue;
      }
      auto& hints = tracer.loop_hints[{this, ordinal_}];
      const std::pair hint(const_cast<void*>(slot.owner), slot.kind);
      if (std::ranges::find(hints, hint) == hints.end()) hints.push_back(hint);
    }
  } else if (attempts_ && attempts_->reason == Reason::kIndex) {
    tracer.function()->remember_unrolled({frame_.body, ordinal_});
  }
  frame_.dead = !tracer.flow.close(false);
  return false;
}

void Loop::give_up(const Transfer& transfer) {
  Tracer& tracer = Tracer::current();
  tracer.flow.rewind(depth_ + 1, attempts_->checkpoint);
  // The attempt's entries may be in memory that unwinding has freed.
  for (const trace::SlotId entry : tracer.memory.all()) {
    const trace::Slot& slot = tracer.flow.slot(entry);
    if (slot.vars.empty() && slot.optional == nullptr) tracer.memory.erase(entry);
  }
  attempts_->widenings.clear();
  attempts_->reason = transfer.reason;
  attempts_->cause = transfer.cause;
  attempts_->trips = trips_;
  attempts_->lists = tracer.lists.staged_count();
  attempts_->graphs = tracer.report().stats.graphs;
  attempts_->heavy_graphs = tracer.report().heavy_graphs;
  // Types often settle after a first trip, as when an integer total takes in floats.
  may_stage_ = transfer.reason == Reason::kMismatch && ++attempts_->failures <= kMaxPeeledTrips;
  is_staged_ = false;
  frame_.dead = false;
  phase_ = Phase::kRetry;
}

void Loop::break_out() { jump(frame_, depth_); }

void Loop::continue_on() { jump(frame_, depth_ + (is_staged_ ? 2 : 1)); }

void Loop::caught() {
  const Transfer transfer = absorb(frame_, depth_);
  if (transfer.kind == Transfer::Kind::kRewind) give_up(transfer);
  if (transfer.kind != Transfer::Kind::kRestage) return;
  give_up(transfer);
  may_stage_ = true;
  phase_ = Phase::kRestage;
}

}  // namespace dy2st::staged
