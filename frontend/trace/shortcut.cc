#include "frontend/trace/shortcut.h"

#include <algorithm>
#include <ranges>

#include "absl/container/fixed_array.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "frontend/trace/replay.h"

namespace dy2st::trace {
namespace {

using runtime::ArrayPtr;

ArrayPtr& array_of(Tensor* tensor) { return tensor->handle().array(); }

bool has_type(const ArrayPtr& array, const std::optional<runtime::Type>& type) {
  return array ? type == array->type() : !type;
}

}  // namespace

Shortcut::Source Shortcut::source_of(const Witness& witness, const ArrayPtr& array) {
  if (!array) return {};
  const auto index_in = [&](const std::vector<ArrayPtr>& arrays) -> size_t {
    return std::ranges::find(arrays, array) - arrays.begin();
  };
  if (const size_t i = index_in(witness.arguments); i < witness.arguments.size()) {
    return {Source::Kind::kArgument, i};
  }
  if (index_in(witness.inputs) == witness.inputs.size()) {
    const size_t i = index_in(witness.values);
    if (i < witness.values.size()) return {Source::Kind::kValue, i};
  }

  return {.fixed = array->is_borrowed() ? runtime::copy(*array) : array};
}

Shortcut::Shortcut(const Witness& witness, Site site, std::shared_ptr<void> blank, Tensors result,
                   Tensors arguments)
    : site_(site),
      host_arguments_(witness.host_arguments),
      program_(witness.program),
      bindings_(witness.bindings),
      constants_(witness.constants),
      values_(witness.values.size()),
      outcome_(witness.outcome),
      checks_(witness.checks),
      calls_(witness.calls),
      name_scopes_(NameScope::prefix()),
      throws_(witness.throws),
      blank_(std::move(blank)),
      report_(witness.report) {
  for (const ArrayPtr& array : witness.arguments) {
    types_.push_back(array ? std::optional(array->type()) : std::nullopt);
  }
  for (const ArrayPtr& array : witness.inputs) inputs_.push_back(source_of(witness, array));
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ArrayPtr& array = array_of(arguments[i]);
    if (array != witness.arguments[i]) updates_.emplace_back(i, source_of(witness, array));
  }
  for (Tensor* tensor : result) {
    results_.push_back(source_of(witness, std::exchange(array_of(tensor), nullptr)));
  }
  absl::flat_hash_set<size_t> used;
  for (const auto& [argument, source] : updates_) {
    if (source.kind == Source::Kind::kValue) used.insert(source.index);
  }
  for (Source& source : std::views::reverse(results_)) {
    source.is_last_use = source.kind == Source::Kind::kValue && used.insert(source.index).second;
  }
}

bool Shortcut::takes(const detail::Contents& arguments) const {
  return std::ranges::equal(arguments.words(), host_arguments_) &&
         std::ranges::equal(arguments.tensors(), types_, [](Tensor* tensor, const auto& type) {
           return !tensor->handle().traced() && has_type(array_of(tensor), type);
         });
}

void Shortcut::require_arguments(const detail::Contents& arguments) const {
  const Tensors tensors = arguments.tensors();
  const auto refuse = [&](const std::string& reason, const char* fix) {
    throw ConversionError(absl::StrCat(to_string(site_), ": ", reason, "\n  fix: ", fix));
  };
  for (const auto& [argument, source] : updates_) {
    if (argument < tensors.size() && std::ranges::count(tensors, tensors[argument]) > 1) {
      refuse("a tensor that the frozen function updates is passed to it twice", "pass a copy");
    }
  }
  if (takes(arguments)) return;
  constexpr const char* kFix = "freeze it again for these arguments, or call the static function";
  if (!std::ranges::equal(arguments.words(), host_arguments_)) {
    refuse("the function was frozen for other host values or container lengths", kFix);
  }
  for (size_t i = 0; i < tensors.size(); ++i) {
    const bool is_defined = tensors[i]->defined();  // It throws if another thread is computing it.
    if (has_type(array_of(tensors[i]), types_[i])) continue;
    refuse(absl::StrCat("the function was frozen with ",
                        types_[i] ? to_string(*types_[i]) : "an undefined tensor", " as tensor ", i,
                        " of its arguments, not ",
                        is_defined ? to_string(array_of(tensors[i])->type()) : "an undefined one"),
           kFix);
  }
}

std::exception_ptr Shortcut::run(Tensors arguments, Tensors result) const {
  absl::FixedArray<ArrayPtr> values(values_);
  const auto find = [&](const Source& source) -> const ArrayPtr& {
    if (source.kind == Source::Kind::kArgument) return array_of(arguments[source.index]);
    return source.kind == Source::Kind::kValue ? values[source.index] : source.fixed;
  };
  if (program_) {
    absl::FixedArray<const ArrayPtr*> inputs(inputs_.size());
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = &find(inputs_[i]);
    ListRuns lists;
    const Replay replay(name_scopes_);
    if (const auto failure =
            program_->run(bindings_, inputs, constants_, values, {calls_, &lists})) {
      return std::make_exception_ptr(checks_[failure->id].error(failure->details));
    }
    const int32_t outcome = outcome_ ? from_graph(*values[*outcome_], Kind::kI32).as<int32_t>() : 0;
    if (outcome != 0) return throws_[outcome - 1];
  }
  for (size_t i = 0; i < result.size(); ++i) {
    const Source& source = results_[i];
    if (source.is_last_use) {
      array_of(result[i]) = std::move(values[source.index]);
    } else {
      array_of(result[i]) = find(source);
    }
  }
  if (updates_.empty()) return nullptr;
  // One argument may take another's old value.
  absl::FixedArray<ArrayPtr> updated(updates_.size());
  for (size_t i = 0; i < updated.size(); ++i) updated[i] = find(updates_[i].second);
  for (size_t i = 0; i < updated.size(); ++i) {
    array_of(arguments[updates_[i].first]) = std::move(updated[i]);
  }
  return nullptr;
}

}  // namespace dy2st::trace
