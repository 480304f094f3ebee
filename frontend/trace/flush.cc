// Running the graph so far, and writing its results back to handles, numbers and memory.
#include <algorithm>
#include <utility>

#include "absl/container/fixed_array.h"
#include "absl/container/flat_hash_set.h"
#include "dy2st/error.h"
#include "frontend/trace/late_exception.h"
#include "frontend/trace/probe/graph_runner.h"
#include "frontend/trace/probe/probes.h"
#include "frontend/trace/tracer.h"

namespace dy2st::trace {

using Form = Construct::Form;
using Role = Slot::Role;

class Tracer::Values {
 public:
  explicit Values(Outputs outputs) : vars(std::move(outputs)) {
    std::ranges::sort(vars);
    vars.erase(std::ranges::unique(vars).begin(), vars.end());
    arrays.resize(vars.size());
  }

  const runtime::ArrayPtr& operator[](Var var) const {
    return arrays[std::ranges::lower_bound(vars, var) - vars.begin()];
  }
  int32_t integer(Var var) const { return from_graph(*(*this)[var], Kind::kI32).as<int32_t>(); }

  runtime::ArrayPtr tensor(const Slot& slot) const {
    if (slot.state.presence == Presence::kPresent && slot.state.clash == 0) {
      return (*this)[slot.state.var];
    }
    // On a path that the slot was never part of, the tag is arbitrary.
    const size_t index = integer(slot.tag) - size_t{1};
    return index < slot.vars.size() ? (*this)[slot.vars[index]] : nullptr;
  }

  Outputs vars;
  absl::InlinedVector<runtime::ArrayPtr, 8> arrays;
};

namespace {

/// A tape that computes nothing needs no graph.
void copy_values(const Tape& tape, std::span<const Var> outputs,
                 std::span<runtime::ArrayPtr> values) {
  if (outputs.empty()) return;
  std::vector<runtime::ArrayPtr> vars(tape.var_count());
  size_t inputs = 0;
  size_t constants = 0;
  for (const Instruction& instruction : tape.decode()) {
    runtime::ArrayPtr& result = vars[instruction.result];
    if (instruction.code == Code::kInput) result = tape.inputs()[inputs++];
    if (instruction.code == Code::kCopy) result = vars[instruction.operands[0]];
    if (instruction.code == Code::kConstant) {
      result = to_array({kind_of(tape.type(instruction.result).dtype),
                         static_cast<uint64_t>(tape.constants()[constants++])});
    }
  }
  std::ranges::transform(outputs, values.begin(), [&](Var var) { return vars[var]; });
}

bool waits_for_graph(const State& state) {
  return state.var != 0 && !state.known && state.presence >= Presence::kPresent;
}

const State& state_at(const Construct::Saved& saved, Transfer::Kind exit) {
  return exit == Transfer::Kind::kToElse ? saved.before : saved.merged;
}

}  // namespace

void Tracer::begin_piece() {
  outcome_ = tape.new_var({int32, {}});
  young_.clear();
  recoverable_.clear();
  trips.restart();
  ++pieces_;
}

std::vector<Tracer::Exit> Tracer::close_tape() {
  std::vector<Exit> exits;
  Construct& call = flow.construct(0);
  if (call.edges == 0 && !flow.in_region()) return exits;
  if (call.edges == 0) call.label = tape.new_label();
  const auto jump_out = [&] { tape.append(Code::kJump, site(), 0, {}, {&call.label, 1}); };
  const auto add_exit = [&](Transfer::Kind kind, size_t depth) {
    exits.push_back({kind, depth});
    tape.constant(outcome_, -std::ssize(exits), kHere);
    jump_out();
  };
  tape.constant(outcome_, 0, kHere);
  jump_out();
  for (size_t depth = flow.depth() - 1; depth > 0; --depth) {
    const Construct& construct = flow.construct(depth);
    if (!construct.is_region()) continue;
    if (construct.form == Form::kThen) {
      tape.append(Code::kElse, site());
      add_exit(Transfer::Kind::kToElse, depth);
    }
    if (construct.form == Form::kBlock) {
      tape.append(Code::kLabel, site(), 0, {}, {&construct.label, 1});
    } else {
      tape.append(Code::kEnd, site());
    }
    if (construct.edges > 0) add_exit(Transfer::Kind::kToEnd, depth);
  }
  tape.append(Code::kLabel, site(), 0, {}, {&call.label, 1});
  if (call.edges > 0) exits.push_back({Transfer::Kind::kToEnd, 0});
  return exits;
}

void Tracer::add_outputs(SlotId id, const State& state, Outputs& outputs) const {
  const Slot& slot = flow.slot(id);
  if (slot.role == Role::kFree || !waits_for_graph(state)) return;
  const bool is_plain = state.presence == Presence::kPresent && state.clash == 0;
  if (witness_ != nullptr && !slot.is_list && (slot.role != Role::kTensor || !is_plain)) {
    witness_->object(site(), slot.role == Role::kTensor
                                 ? "the graph decides whether a tensor is defined, or its type"
                                 : "the host needs a number that the graph computes, for a result, "
                                   "a variable or a message");
  }
  if (is_plain) {
    outputs.push_back(state.var);
  } else {
    outputs.push_back(slot.tag);
    outputs.insert(outputs.end(), slot.vars.begin(), slot.vars.end());
  }
}

void Tracer::flush() {
  for (const SlotId entry : tape.borrows() ? memory.all() : Memory::Entries()) {
    const Slot& slot = flow.slot(entry);
    const auto* address = static_cast<const std::byte*>(slot.owner);
    if (!slot.vars.empty() && tape.borrows(address, size_of(slot.kind))) refuse_alias();
  }
  const std::vector<Exit> exits = close_tape();
  Outputs outputs;
  if (!exits.empty()) outputs.push_back(outcome_);
  for (SlotId id = 1; id < flow.slot_count(); ++id) add_outputs(id, flow.slot(id).state, outputs);
  for (const Exit& exit : exits) {
    for (const Construct::Saved& saved : flow.construct(exit.depth).saved) {
      if (flow.is_current(saved)) add_outputs(saved.slot, state_at(saved, exit.kind), outputs);
    }
  }

  Values values(std::move(outputs));
  std::exception_ptr thrown;
  try {
    run_graph(values);
  } catch (...) {
    thrown = std::current_exception();
  }

  if (thrown) object_to_shortcut("the graph fails for these arguments");
  const bool ran = !thrown;
  const int32_t outcome = ran && !exits.empty() ? values.integer(outcome_) : 0;
  if (outcome != 0) {
    object_to_shortcut("the function throws for these arguments");
    const Exit exit = outcome > 0 ? exits.back() : exits[-outcome - 1];
    for (const Construct::Saved& saved : flow.construct(exit.depth).saved) {
      if (flow.is_current(saved)) flow.slot(saved.slot).state = state_at(saved, exit.kind);
    }
    thrown = outcome > 0 ? tape.throws()[outcome - 1]
                         : std::make_exception_ptr(Transfer{{}, exit.kind, exit.depth, {}, {}});
  }
  try {
    write_back(ran ? &values : nullptr);
  } catch (const std::bad_alloc&) {
    thrown = std::current_exception();
  }
  flow.resolve_all();
  begin_piece();
  if (thrown) throw_recorded(thrown);
}

void Tracer::run_graph(Values& values) {
  if (tape.only_copies()) return copy_values(tape, values.vars, values.arrays);
  const bool is_freezing = witness_ != nullptr && !witness_->is_pure;
  const Instance instance = function_->program_for(tape, values.vars, is_freezing);
  report_.add_graph(instance.program, tape.sites());
  absl::FixedArray<const runtime::ArrayPtr*> inputs(tape.inputs().size());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = &tape.inputs()[i];
  std::optional<jit::Failure> failure;
  try {
    const Host host{tape.calls(), &lists.runs};
    failure = probes.runner != nullptr
                  ? probes.runner->run({instance, tape, trips, inputs, values.arrays, host})
                  : instance.program->run(instance.bindings, inputs, tape.constants(),
                                          values.arrays, host);
  } catch (...) {
    recover_tensors();
    throw;
  }
  if (witness_ != nullptr) show_witness(instance, values);
  if (!failure) return;
  const Error error = tape.checks()[failure->id].error(failure->details);
  recover_tensors();
  throw Error(error);
}

void Tracer::show_witness(const Instance& instance, Values& values) const {
  if (flow.in_region() || witness_->program) {
    witness_->object(site(), "the call needs more than one graph");
  }
  // Two results may be one array on this path alone, and the witness knows each by its array.
  absl::flat_hash_set<const runtime::Array*> seen;
  for (runtime::ArrayPtr& array : values.arrays) {
    if (array && !seen.insert(array.get()).second &&
        std::ranges::count(tape.inputs(), array) == 0) {
      array = runtime::copy(*array);
    }
  }
  witness_->program = instance.program;
  witness_->bindings = instance.bindings;
  witness_->inputs = tape.inputs();
  witness_->constants = tape.constants();
  witness_->values.assign(values.arrays.begin(), values.arrays.end());
  if (const auto* outcome = std::ranges::find(values.vars, outcome_);
      outcome != values.vars.end()) {
    witness_->outcome = outcome - values.vars.begin();
  }
  witness_->checks = tape.checks();
  witness_->calls = tape.calls();
  witness_->throws = tape.throws();
}

void Tracer::write_back(const Values* values) {
  const bool is_valid = values != nullptr;
  Memory::Entries flags;
  std::vector<ListPtr> taken_over;
  for (SlotId id = 1; id < flow.slot_count(); ++id) {
    Slot& slot = flow.slot(id);
    if (slot.role == Role::kFree) continue;

    const bool waits = waits_for_graph(slot.state);
    if (slot.role == Role::kTensor) {
      const auto& handle = *static_cast<const Handle*>(slot.owner);
      if (!slot.is_shared) {
        if (waits && is_valid) handle.array_ = values->tensor(slot);
        // Where the graph failed, a tensor from outside keeps the value that it had.
        if (!waits && (is_valid || !handle.array_)) {
          handle.array_ = slot.state.presence == Presence::kPresent ? slot.base : nullptr;
        }
        handle.slot_ = 0;
      }
      flow.free_slot(id);
      continue;
    }
    if (waits) {
      slot.state.bits = is_valid ? from_graph(*(*values)[slot.state.var], slot.kind).bits() : 0;
    }
    if (slot.role == Role::kNumber) {
      const auto& number = *static_cast<const Number*>(slot.owner);
      number.bits_ = slot.state.bits;
      number.slot_ = 0;
      flow.free_slot(id);
    } else if (slot.is_list) {
      const ListPtr list = lists.at(slot.owner);
      if (list->is_changed) object_to_shortcut("the host needs a container that the graph changes");
      if (is_valid && slot.state.bits != 0) taken_over.push_back(list);
      memory.erase(id);
    } else if (slot.optional != nullptr) {
      if (!is_valid) slot.state.bits = slot.was_engaged ? 1 : 0;
      flags.push_back(id);
    } else if (is_valid && !slot.vars.empty()) {
      write_back_entry(id, {slot.kind, slot.state.bits});
    } else {
      memory.erase(id);
    }
  }
  if (!shared_.empty()) shared_.clear();
  for (const SlotId id : flags) write_back_entry(id, {Kind::kBool, flow.slot(id).state.bits});
  if (!lists.empty()) lists.finish(taken_over);
}

void Tracer::write_back_entry(SlotId entry, const Number& value) {
  auto* address = static_cast<std::byte*>(const_cast<void*>(flow.slot(entry).owner));
  const Layout* optional = flow.slot(entry).optional;
  memory.erase(entry);
  store(address, value);
  if (optional == nullptr || value.as<bool>()) return;
  // The payload was only a stand-in, and no destructor will run for it.
  for (const Leaf& leaf : leaves_of(optional->parts[0], address - optional->size)) {
    if (leaf.layout->form != Layout::Form::kTensor) continue;
    auto& handle = *reinterpret_cast<Handle*>(leaf.address);
    death(handle);
    handle.array_.reset();
  }
}

void Tracer::age_tensors() {
  const Serial floor = std::max(flow.region_serial(), tape.can_fail() ? kCallSerial : 0);
  for (const Held& young : young_) {
    Slot& slot = flow.slot(young.slot);
    if (slot.generation != young.generation || slot.birth <= floor) continue;
    slot.birth = slot.saved = floor;
    if (floor != 0 || slot.state.presence != Presence::kPresent || slot.state.clash != 0) continue;
    if (slot.state.var == 0) {
      static_cast<const Handle*>(slot.owner)->array_ = slot.base;
    } else {
      recoverable_.push_back({young.slot, young.generation, slot.state.var});
    }
  }
  young_.clear();
  if (floor == 0) infallible_ = tape.mark();
}

void Tracer::recover_tensors() {
  const bool is_watched = memory.has_effects();
  std::erase_if(recoverable_, [&](const Held& tensor) {
    const Slot& slot = flow.slot(tensor.slot);
    return slot.generation != tensor.generation ||
           !(is_watched || memory.outlives_call(slot.owner, call_frame_));
  });
  if (recoverable_.empty()) return;
  Outputs outputs;
  outputs.reserve(recoverable_.size());
  for (const Held& tensor : recoverable_) outputs.push_back(tensor.var);
  Values values(std::move(outputs));
  const std::vector<Held> recovered = std::exchange(recoverable_, {});
  tape.truncate(infallible_);
  run_graph(values);
  for (const Held& tensor : recovered) {
    static_cast<const Handle*>(flow.slot(tensor.slot).owner)->array_ = values[tensor.var];
  }
}

}  // namespace dy2st::trace
