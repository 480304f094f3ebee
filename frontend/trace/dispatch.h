// What the tensor API is built on. Each function works eagerly, or records in a static call.
#pragma once

#include <span>
#include <string_view>

#include "dy2st/handle.h"
#include "dy2st/scalar.h"
#include "frontend/trace/complaint.h"
#include "runtime/array.h"
#include "runtime/op.h"

namespace dy2st::trace {

using detail::Handle;
using Handles = std::span<const Handle* const>;

/// Throws Error if the handle is undefined. The reference lasts until the handle changes or dies,
/// or the host reads a value.
const runtime::Type& type_of(const Handle& handle);
bool is_defined(const Handle& handle);

/// `result` is a new, undefined handle, so that callers can build a Tensor in place.
void apply(Handle& result, runtime::Op op, Handles operands, const runtime::Attributes& attributes);
/// `target = op(operands)`, where `target` is the first operand; in place if it is the sole owner.
void apply_in_place(Handle& target, runtime::Op op, Handles operands,
                    const runtime::Attributes& attributes);
/// Makes the new handle `result` rank 0, with `value` converted as Op::kCast would.
void make_scalar(Handle& result, const Scalar& value, DType dtype);

/// The element of a tensor of rank 0.
staged::Number number_in(const Handle& handle);
/// An extent that the handle's type leaves open.
staged::Number extent_of(const Handle& handle, int axis);
/// Says that an unknown number is used as an extent or a bound.
void note_shaping(const staged::Number& number);

/// Throws Error unless `ok` holds: at once if it is known not to, or else when the graph runs. The
/// details are int64.
void check(const staged::Number& ok, std::span<const staged::Number> details, Complaint complaint);

/// The elements, on the host. In a static call this runs the graph so far; `reader` names the
/// function for messages, as in "to_vector()".
const runtime::ArrayPtr& host_array(const Handle& handle, std::string_view reader);
/// Call before deciding a C++ condition from `host_array`: a static call may refuse that.
void allow_host_condition();
/// Call before touching the outside world, as in writing a file.
void host_effect(std::string_view what);

}  // namespace dy2st::trace
