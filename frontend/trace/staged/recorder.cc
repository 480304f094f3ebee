// Making shortcuts, and taking them.
#include <algorithm>
#include <functional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "dy2st/error.h"
#include "dy2st/shortcut.h"
#include "frontend/trace/late_exception.h"
#include "frontend/trace/shortcut.h"
#include "frontend/trace/tracer.h"

namespace dy2st::detail {
namespace {

using runtime::Array;
using runtime::ArrayPtr;

const ArrayPtr& array_of(const Tensor* tensor) { return tensor->handle().array(); }

/// The same elements, in an array that nothing else holds.
ArrayPtr twin_of(const ArrayPtr& array) {
  if (array->is_borrowed()) return Array::borrow(array->type(), array->data());
  return Array::view(array, array->type().extents, array->strides(), 0);
}

/// Whether a tensor that differs from call to call is held by anything but these.
bool has_escaped(const trace::Witness& witness, const Contents& result, const Contents& arguments) {
  absl::flat_hash_map<const Array*, int64_t> holders;
  for (const auto* arrays : {&witness.arguments, &witness.inputs, &witness.values}) {
    for (const ArrayPtr& array : *arrays) ++holders[array.get()];
  }
  for (const Contents* contents : {&result, &arguments}) {
    for (const Tensor* tensor : contents->tensors()) ++holders[tensor->handle().array().get()];
  }
  const auto is_held = [&](const ArrayPtr& array) {
    return array && array.use_count() > holders[array.get()] && witness.varies(array);
  };
  return std::ranges::any_of(witness.arguments, is_held) ||
         std::ranges::any_of(witness.values, is_held);
}

}  // namespace

Recorder::Recorder(trace::Function& function, const Contents& arguments, bool is_pure)
    : function_(&function), witness_(std::make_unique<trace::Witness>()) {
  for (Tensor* tensor : arguments.tensors()) {
    ArrayPtr& array = tensor->handle().array();
    if (array) array = twin_of(array);
    witness_->arguments.push_back(array);
  }
  witness_->is_pure = is_pure;
  witness_->host_arguments.assign(arguments.words().begin(), arguments.words().end());
}

Recorder::~Recorder() = default;

void Recorder::remember(std::shared_ptr<void> blank, const Contents& result) {
  const auto borrows = [&](const ArrayPtr& array) {
    return array && array->is_borrowed() && std::ranges::count(witness_->arguments, array) == 0;
  };
  if (!witness_->obstacle.empty() || std::ranges::any_of(witness_->inputs, borrows) ||
      std::ranges::any_of(result.tensors(), borrows, array_of)) {
    return function_->give_up_shortcuts();
  }
  function_->add_shortcut(
      std::make_shared<const trace::Shortcut>(*witness_, function_->site(), std::move(blank),
                                              result.tensors(), trace::Shortcut::Tensors()));
}

ShortcutPtr Recorder::freeze(std::shared_ptr<void> blank, const Contents& result,
                             const Contents& arguments, bool may_update_arguments) {
  trace::Witness& witness = *witness_;
  const trace::Site site = function_->site();
  const bool updates = !std::ranges::equal(arguments.tensors(), witness.arguments, {}, array_of);
  if (!std::ranges::equal(arguments.words(), witness.host_arguments)) {
    witness.object(site, "the function changes a host value in its arguments");
  }
  if (updates && !witness.throws.empty()) {
    witness.object(site,
                   "the function updates an argument, and a tensor decides whether it throws");
  }
  if (result.has_text_view() && arguments.has_text()) {
    witness.object(site, "the result may refer to an argument's text");
  }
  if (updates && !may_update_arguments) {
    witness.object(site, "the function updates an argument whose type it does not declare");
  }
  if (has_escaped(witness, result, arguments)) {
    witness.object(site, "the function stores a tensor outside its arguments and its result");
  }
  if (!witness.obstacle.empty()) {
    throw ConversionError(
        witness.obstacle +
        "\n  fix: keep to one graph that gives tensors, and pass the tensors that "
        "it updates as `Tensor&`; or call the static function");
  }
  return std::make_shared<const trace::Shortcut>(witness, site, std::move(blank), result.tensors(),
                                                 arguments.tensors());
}

void require_owned(const trace::Function& function, const Contents& value, const Contents& copy) {
  const auto tensors = value.tensors();
  const auto copies = copy.tensors();
  if (std::ranges::equal(tensors, copies, std::not_equal_to())) return;
  throw ConversionError(
      to_string(function.site()) +
      ": cannot freeze: an argument or the result only refers to a tensor\n  fix: use a container "
      "that owns its tensors, in place of a span or a reference");
}

const void* blank_result(const trace::Shortcut& shortcut) { return shortcut.blank(); }

bool try_shortcut(const trace::Shortcut& shortcut, const Contents& arguments,
                  const Contents& result) {
  return !shortcut.run(arguments.tensors(), result.tensors());
}

void run_frozen(const trace::Shortcut& shortcut, const Contents& arguments,
                const Contents& result) {
  shortcut.require_arguments(arguments);
  const std::exception_ptr thrown = shortcut.run(arguments.tensors(), result.tensors());
  if (!thrown) return;
  try {
    trace::throw_recorded(thrown);
  } catch (const trace::Transfer& failed_assertion) {
    failed_assertion.stop();
  }
}

}  // namespace dy2st::detail
