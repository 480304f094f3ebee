#include "frontend/trace/host_ops.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "frontend/trace/operand_vars.h"

namespace dy2st::trace {
namespace {

using detail::recording;
using runtime::ArrayPtr;

absl::InlinedVector<Tensor, 4> tensors_over(HostCall::Operands operands) {
  absl::InlinedVector<Tensor, 4> tensors;
  for (const codegen::Operand& operand : operands) {
    tensors.emplace_back(Handle(runtime::Array::borrow(operand.type(), operand.data)));
  }
  return tensors;
}

/// Whether to record the op. Otherwise it is for the caller to carry out now.
bool can_wait(const char* what) {
  if (!recording) return false;
  if (Tracer::current().open_tries == 0) return true;
  // A handler must see its failure at once.
  unrecorded_effect(absl::StrCat(what, " in a `try` block").c_str());
  return false;
}

Var record(Code code, const char* what, Tensors operands, const runtime::Type* result,
           HostCall::Answer answer) {
  absl::InlinedVector<const Handle*, 4> handles;
  for (const Tensor& operand : operands) handles.push_back(&operand.handle());
  Tracer& tracer = Tracer::current();
  return tracer.lists.call(code, what, vars_of(tracer, handles), result, std::move(answer));
}

}  // namespace

void perform(const char* what, Tensors operands, std::function<void(Tensors)> effect) {
  if (!can_wait(what)) return effect(operands);
  record(Code::kCall, what, operands, nullptr,
         [effect = std::move(effect)](ListRuns&, HostCall::Operands given) {
           effect(tensors_over(given));
           return ArrayPtr();
         });
  Tracer& tracer = Tracer::current();
  tracer.settle_for(*tracer.frame);
}

Tensor compute_on_host(const char* what, Tensors operands, const runtime::Type& type,
                       std::function<Tensor(Tensors)> compute) {
  if (!can_wait(what)) return compute(operands);
  const Var value = record(Code::kQuery, what, operands, &type,
                           [compute = std::move(compute)](ListRuns&, HostCall::Operands given) {
                             return compute(tensors_over(given)).handle().array();
                           });
  Tracer& tracer = Tracer::current();
  Tensor result;
  tracer.give(result.handle(), value);
  if (!type.is_fixed()) tracer.flow.note_open_size();
  tracer.settle_for(*tracer.frame);
  return result;
}

bool may_be_replayed() { return recording && Tracer::current().is_witnessed(); }

void unrecorded_effect(const char* what) {
  if (!recording) return;
  host_effect(what);
  Tracer::current().object_to_shortcut(absl::StrCat(what, " is no part of the graph"));
}

}  // namespace dy2st::trace
