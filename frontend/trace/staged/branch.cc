// If, switch, try and the conditional operators.
#include <optional>

#include "dy2st/staged/control.h"
#include "dy2st/staged/objects.h"
#include "dy2st/tensor.h"
#include "frontend/trace/probe/coverage.h"
#include "frontend/trace/staged/unwinding.h"

namespace dy2st::staged {

using Form = trace::Construct::Form;
using trace::Tracer;
using trace::Transfer;

namespace {

void run_branches(Frame& frame, const Number& condition, absl::FunctionRef<void(bool)> run) {
  branch_on(frame, condition, run);
  leave_dead_path(frame);
}

}  // namespace

Construct::Construct(Frame& frame) : frame_(frame), depth_(Tracer::current().flow.depth()) {}

Construct::~Construct() { Tracer::current().flow.abandon(depth_); }

If::If(Frame& frame, const Number& condition, Way way)
    : Construct(frame), is_staged_(!condition.known()), value_(is_staged_ || condition.as<bool>()) {
  Tracer& tracer = Tracer::current();
  tracer.poll();
  trace::cover(frame, condition, way);
  if (!is_staged_) return;
  tracer.age_tensors();
  tracer.tape.append(trace::Code::kIf, tracer.site(), 0, {{tracer.var_of(condition)}});
  tracer.flow.open_branch(tracer.site(), tracer.origin_of(condition));
}

bool If::otherwise() {
  trace::Flow& flow = Tracer::current().flow;
  if (!is_staged_ || flow.top().form != Form::kThen) return !value_;
  flow.begin_else(!frame_.dead);
  frame_.dead = false;
  return true;
}

void If::end() {
  if (is_staged_) frame_.dead = !Tracer::current().flow.close(!frame_.dead);
}

void If::caught() {
  if (!is_staged_) throw;
  if (absorb(frame_, depth_).kind == Transfer::Kind::kToElse) {
    value_ = false;
    frame_.dead = false;
  }
}

Switch::Switch(Frame& frame, const Number& value, std::initializer_list<Case> cases,
               int default_section, Way default_way, int sections)
    : Construct(frame) {
  // Each section starts where a block ends.
  Tracer& tracer = Tracer::current();
  for (int i = 0; i <= sections; ++i) tracer.flow.open(Form::kBlock, tracer.site());
  for (const auto& [label, section, way] : cases) {
    const Number matches = binary(Operator::kEQ, value, label);
    trace::cover(frame, matches, way, kNoWay);
    jump_if(frame, matches, true, depth_ + sections - section);
    if (frame.dead) return;
  }
  take(frame, default_way);
  jump(frame, depth_ + sections - default_section);
}

bool Switch::section() {
  frame_.dead = !Tracer::current().flow.close(!frame_.dead);
  return !frame_.dead;
}

void Switch::break_out() { jump(frame_, depth_); }

void Switch::caught() { absorb(frame_, depth_); }

void Try::enter() {
  Tracer& tracer = Tracer::current();
  if (tracer.tape.can_fail()) {
    tracer.need_host({trace::Need::Reason::kEffect, "a `try` block after an op that can throw"});
  }
}

Try::Try() { ++Tracer::current().open_tries; }

Try::~Try() { --Tracer::current().open_tries; }

void Try::filter() { Tracer::current().poll(); }

void leave_dead_path(Frame& frame) {
  if (frame.dead) throw Transfer{};
}

void require_engaged(Frame& frame, const Number& flag) {
  run_branches(frame, flag, [](bool engaged) {
    if (!engaged) throw std::bad_optional_access();
  });
}

Number choose_number(Frame& frame, const Number& condition, NumberBranch if_true,
                     const void* true_context, NumberBranch if_false, const void* false_context,
                     Way way) {
  trace::cover(frame, condition, way);
  const auto compute = [&](bool side) {
    return side ? if_true(true_context) : if_false(false_context);
  };
  if (condition.known()) return compute(condition.as<bool>());
  uint64_t cell = 0;
  Kind kind = Kind::kBool;
  const Local local(Object(cell, "p 0"));
  run_branches(frame, condition, [&](bool side) {
    const Number value = compute(side);
    kind = value.kind();
    write_number(&cell, value);
  });
  return read_number(&cell, kind);
}

const Tensor& choose_tensor(Frame& frame, const Number& condition, Tensor& spare,
                            TensorBranch if_true, const void* true_context, TensorBranch if_false,
                            const void* false_context, Way way) {
  trace::cover(frame, condition, way);
  const auto find = [&](bool side) -> const Tensor& {
    return side ? if_true(true_context) : if_false(false_context);
  };
  if (condition.known()) return find(condition.as<bool>());
  name_tensor(spare, "?:");
  run_branches(frame, condition, [&](bool side) { spare = find(side); });
  return spare;
}

}  // namespace dy2st::staged
