#include "frontend/trace/program.h"

#include <algorithm>
#include <utility>

#include "absl/container/fixed_array.h"
#include "compiler/ir/walk.h"

namespace dy2st::trace {
namespace {

bool has_small_tensors(const ir::Graph& graph) {
  constexpr double kMostOnAverage = 4096;
  double excess = 0;
  ir::walk(graph.body, [&](const ir::Operation& operation) {
    if (operation.kind != ir::Kind::kPrimitive) return;
    int64_t elements = operation.result()->type.numel();
    for (const ir::Value* operand : operation.operands)
      elements = std::max(elements, operand->type.numel());
    if (elements != runtime::kDynamic) excess += static_cast<double>(elements) - kMostOnAverage;
  });
  return excess <= 0;
}

}  // namespace

Program::Program(const Tape& tape, std::span<const Var> outputs, std::vector<bool> varying)
    : tape_(tape.outline()),
      outputs_(outputs.begin(), outputs.end()),
      varying_(std::move(varying)) {
  varying_.resize(tape.constants().size());
  lowering::Lowered lowered = lower();
  size_t argument = tape.inputs().size();
  for (size_t i = 0; i < varying_.size(); ++i) {
    if (!varying_[i]) continue;
    parameters_.push_back({i, kind_of(lowered.graph.body.arguments[argument++]->type.dtype)});
  }
  baked_ = std::move(lowered.baked_constants);
  sources_ = std::move(lowered.outputs);
  for (size_t i = 0; i < sources_.size(); ++i) {
    is_direct_ &= !sources_[i].is_input && sources_[i].index == i;
  }
  results_ = lowered.graph.body.yields.size();
  counts_ = ir::count_ops(lowered.graph);
  is_light_ = counts_.while_ops == 0 && has_small_tensors(lowered.graph);
  executable_.emplace(std::move(lowered.graph));
}

bool Program::serves(const Tape& tape, std::span<const Var> outputs,
                     std::vector<bool>& varying) const {
  if (!std::ranges::equal(tape_.words(), tape.words()) || !std::ranges::equal(outputs_, outputs)) {
    return false;
  }
  const auto differs = [&](size_t i) { return tape.constants()[i] != tape_.constants()[i]; };
  if (std::ranges::none_of(baked_, differs)) return true;
  varying.resize(varying_.size());
  for (const size_t i : baked_) varying[i] = varying[i] || differs(i);
  for (const Parameter& parameter : parameters_) varying[parameter.constant] = true;
  return false;
}

bool Program::has_parameters(const std::vector<bool>& varying) const {
  return std::ranges::none_of(baked_, [&](size_t i) { return varying[i]; });
}

std::optional<jit::Failure> Program::run(std::span<const runtime::ArrayPtr* const> inputs,
                                         std::span<const int64_t> constants,
                                         std::span<runtime::ArrayPtr> values,
                                         const Host& host) const {
  absl::FixedArray<jit::Argument> arguments(inputs.size() + parameters_.size());
  jit::Argument* argument = arguments.data();
  for (const runtime::ArrayPtr* input : inputs) {
    *argument++ = {(*input)->contiguous_data(), (*input)->type().extents.data()};
  }
  absl::FixedArray<uint64_t> numbers(parameters_.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    const auto [constant, kind] = parameters_[i];
    store(&numbers[i], {kind, static_cast<uint64_t>(constants[constant])});
    *argument++ = {&numbers[i], nullptr};
  }
  const codegen::Host answer = host;
  if (is_direct_) return executable_->run(arguments, values, &answer);
  absl::FixedArray<runtime::ArrayPtr> results(results_);
  if (auto failure = executable_->run(arguments, results, &answer)) return failure;
  std::ranges::transform(sources_, values.begin(), [&](const auto& source) {
    return source.is_input ? *inputs[source.index] : results[source.index];
  });
  return std::nullopt;
}

const ProgramPtr* ProgramCache::find(size_t key) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return nullptr;
  found->second.last_use = ++uses_;
  return &found->second.program;
}

void ProgramCache::insert(size_t key, ProgramPtr program) {
  entries_[key] = {std::move(program), ++uses_};
  if (entries_.size() <= capacity_) return;
  entries_.erase(std::min_element(
      entries_.begin(), entries_.end(),
      [](const auto& a, const auto& b) { return a.second.last_use < b.second.last_use; }));
}

}  // namespace dy2st::trace
