#include "frontend/trace/dispatch.h"

#include <array>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "dy2st/staged/arithmetic.h"
#include "frontend/trace/operand_vars.h"
#include "frontend/trace/tracer.h"

namespace dy2st {
namespace trace {
namespace {

using detail::recording;
using runtime::ArrayPtr;
using runtime::Op;

/// For eager code that meets a handle of the static call that it runs inside.
void make_plain(const Handle& handle) {
  if (handle.traced() && Tracer::current().owns(handle)) Tracer::current().flush();
}

[[gnu::noinline]] const ArrayPtr& unusual_array(const Handle& handle) {
  make_plain(handle);
  if (!handle.array()) throw Error(std::string(kUndefinedMessage));
  return handle.array();
}

const ArrayPtr& eager_array(const Handle& handle) {
  return !handle.traced() && handle.array() ? handle.array() : unusual_array(handle);
}

using Arrays = absl::InlinedVector<const ArrayPtr*, 4>;

Arrays host_arrays(Handles handles, std::string_view reader) {
  Arrays arrays;
  for (const Handle* handle : handles) arrays.push_back(&host_array(*handle, reader));
  return arrays;
}

/// Runs `write`, which changes the handles, and lets the lists that they may be in know of it.
template <class Write, class... Handles>
void write_handles(Tracer& tracer, Write write, const Handles&... handles) {
  if (tracer.lists.empty()) [[likely]]
    return write();
  (tracer.lists.before_writing(&handles), ...);
  write();
  tracer.lists.after_writing({&handles...});
}

[[gnu::noinline]] void record(Handle& result, Op op, Handles operands,
                              const runtime::Attributes& attributes) {
  Tracer& tracer = Tracer::current();
  write_handles(
      tracer, [&] { tracer.primitive(op, vars_of(tracer, operands), attributes, &result); },
      result);
  tracer.settle_for(*tracer.frame);
}

}  // namespace

const runtime::Type& type_of(const Handle& handle) {
  if (!recording) return eager_array(handle)->type();
  Tracer& tracer = Tracer::current();
  const Slot& slot = tracer.flow.slot(tracer.readable_slot(handle));
  return slot.state.var != 0 ? tracer.tape.type(slot.state.var) : slot.base->type();
}

bool is_defined(const Handle& handle) {
  if (recording) return staged::Num<bool>(Tracer::current().is_defined(handle)).host("defined()");
  make_plain(handle);
  return handle.array() != nullptr;
}

[[gnu::flatten]] void apply(Handle& result, Op op, Handles operands,
                            const runtime::Attributes& attributes) {
  if (recording) return record(result, op, operands, attributes);
  result.array() = runtime::evaluate(op, host_arrays(operands, ""), attributes);
}

void apply_in_place(Handle& target, Op op, Handles operands,
                    const runtime::Attributes& attributes) {
  if (recording) return record(target, op, operands, attributes);
  runtime::evaluate_into(target.array(), op, host_arrays(operands, ""), attributes);
}

void make_scalar(Handle& result, const Scalar& value, DType dtype) {
  if (runtime::is_narrow(dtype)) {
    Handle wide;
    make_scalar(wide, value, runtime::widened(dtype));
    return apply(result, Op::kCast, {{&wide}}, {static_cast<int64_t>(dtype)});
  }
  // C++ leaves an out-of-range float undefined, so that conversion is the primitive's.
  const bool needs_cast = is_float(value.number().kind()) && runtime::is_integer(dtype);
  const Number number =
      needs_cast ? value.number() : staged::convert(value.number(), kind_of(dtype));
  const runtime::Attributes cast = {static_cast<int64_t>(dtype)};
  if (!recording) {
    result.array() = to_array(number);
    if (needs_cast) result.array() = runtime::evaluate(Op::kCast, {{&result.array()}}, cast);
    return;
  }
  Tracer& tracer = Tracer::current();
  if (needs_cast) {
    tracer.primitive(Op::kCast, {{tracer.var_of(number)}}, cast, &result);
    return;
  }
  const runtime::Type type{dtype, {}};
  tracer.assign(tracer.flow.begin_write(tracer.writable_slot(result), &type, tracer.site()),
                number);
}

Number number_in(const Handle& handle) {
  const DType dtype = type_of(handle).dtype;
  if (runtime::is_narrow(dtype)) {
    Handle wide;
    apply(wide, Op::kCast, {{&handle}}, {static_cast<int64_t>(runtime::widened(dtype))});
    return number_in(wide);
  }
  const Kind kind = kind_of(dtype);
  if (!recording) return from_graph(*eager_array(handle), kind);
  Tracer& tracer = Tracer::current();
  return tracer.unknown_copy(kind, vars_of(tracer, {{&handle}})[0], kAnySerial);
}

Number extent_of(const Handle& handle, int axis) {
  Tracer& tracer = Tracer::current();
  const Var tensor = tracer.flow.var_of(tracer.readable_slot(handle));
  return tracer.unknown(Kind::kI64, tracer.primitive(Op::kExtent, {&tensor, 1}, {axis}),
                        kSizeOrigin);
}

void note_shaping(const Number& number) {
  Tracer& tracer = Tracer::current();
  tracer.flow.favour_unrolling(tracer.origin_of(number), tracer.origin_of(number));
}

void check(const Number& ok, std::span<const Number> details, Complaint complaint) {
  const auto is_known = [&] { return ok.known() && std::ranges::all_of(details, &Number::known); };
  if (!is_known()) Tracer::current().before_check();
  if (ok.known() && ok.as<bool>()) return;
  if (is_known()) {
    std::vector<int64_t> values;
    for (const Number& detail : details) values.push_back(detail.as<int64_t>());
    throw Error(complaint.text(values));
  }
  Tracer& tracer = Tracer::current();
  absl::InlinedVector<Var, 4> operands = {tracer.var_of(ok)};
  for (const Number& detail : details) operands.push_back(tracer.var_of(detail));
  // The path ends here, though the graph has a better message and will give it first.
  const std::string certain = ok.known() ? complaint.text() : "";
  tracer.check(operands, std::move(complaint));
  if (!certain.empty()) throw Error(certain);
}

const ArrayPtr& host_array(const Handle& handle, std::string_view reader) {
  return recording ? Tracer::current().host_array(handle, reader) : eager_array(handle);
}

void allow_host_condition() {
  if (!recording) return;
  Tracer& tracer = Tracer::current();
  if (tracer.allows_breaks()) return;
  tracer.refuse(absl::StrCat(
      to_string(tracer.site()), ": a tensor is used as a condition in code without a staged copy",
      tracer.frame->reason != nullptr ? absl::StrCat(", since ", tracer.frame->reason) : "",
      "\n  fix: ",
      tracer.frame->reason != nullptr
          ? "move the condition to another function"
          : "if the code is yours, build it with dy2st-c++ or add dy2st_enable(target) in CMake; "
            "if it is a library's, as in std::max, use a tensor op instead",
      ", or pass {.allow_graph_breaks = true} to to_static"));
}

void host_effect(std::string_view what) {
  if (recording) Tracer::current().settle(what);
}

}  // namespace trace

DType Scalar::dtype() const {
  return trace::visit(number_.kind(), [](auto zero) { return dtype_of<decltype(zero)>; });
}

namespace detail {

using trace::Tracer;

void Handle::trace_birth() noexcept { Tracer::current().birth(*this); }
void Handle::trace_death() noexcept { Tracer::current().death(*this); }

void Handle::trace_copy(const Handle& other) {
  if (recording) {
    Tracer& tracer = Tracer::current();
    return trace::write_handles(tracer, [&] { tracer.copy(*this, other); }, *this);
  }
  trace::make_plain(*this);
  trace::make_plain(other);
  array_ = other.array_;
}

void Handle::trace_move(Handle& other) noexcept {
  if (recording) {
    Tracer& tracer = Tracer::current();
    try {
      trace::write_handles(tracer, [&] { tracer.move(*this, other); }, other, *this);
    } catch (...) {
      tracer.defer();
    }
    return;
  }
  trace::make_plain(*this);
  trace::make_plain(other);
  array_ = std::move(other.array_);
}

}  // namespace detail
}  // namespace dy2st
