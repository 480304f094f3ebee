#include "frontend/trace/program.h"

#include <algorithm>
#include <utility>

#include "absl/container/fixed_array.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/walk.h"

namespace dy2st::trace {
namespace {

bool has_small_tensors(const ir::Graph& graph) {
  constexpr double kMostOnAverage = 4096;
  double excess = 0;
  ir::walk(graph.body, [&](const ir::Operation& operation) {
    if (operation.kind != ir::Kind::kPrimitive) return;
    const auto size = [](const ir::Value* value) {
      return value->type.is_fixed() ? ir::assumed_numel(value->type) : 0;
    };
    double elements = size(operation.result());
    for (const ir::Value* operand : operation.operands)
      elements = std::max(elements, size(operand));
    excess += elements - kMostOnAverage;
  });
  return excess <= 0;
}

}  // namespace

Program::Program(const Tape& tape, std::span<const Var> outputs, const Skeleton& skeleton,
                 Generality generality, jit::Passes passes)
    : passes_(passes),
      skeleton_(skeleton.words.begin(), skeleton.words.end()),
      pattern_(std::move(generality.pattern)),
      outputs_(outputs.begin(), outputs.end()),
      varying_(std::move(generality.varying)) {
  const auto lower_within = [&](const ir::SymbolLimits* limits) {
    pattern_ = pattern_.fit(skeleton.sizes, limits);
    tape_.emplace(tape.outline(pattern_.sizes()));
    lowering::Lowered lowered = lower();
    limits_ = ir::SymbolLimits(lowered.graph);
    return lowered;
  };
  lowering::Lowered lowered = lower_within(nullptr);
  // Only the graph tells which values its symbols cannot have.
  if (Bindings bindings; !serves(tape, skeleton, bindings)) lowered = lower_within(&limits_);

  size_t argument = pattern_.symbols() + tape.inputs().size();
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
  executable_.emplace(std::move(lowered.graph), passes);
}

ir::Graph Program::graph_at(const std::vector<Site>& sites) const {
  Tape tape = tape_->outline(pattern_.sizes());
  tape.set_sites(sites);
  return lowering::lower(tape, outputs_, pattern_.symbols(), varying_).graph;
}

bool Program::has_constants_of(const Tape& tape) const {
  return std::ranges::all_of(
      baked_, [&](size_t i) { return tape.constants()[i] == tape_->constants()[i]; });
}

bool Program::serves_exactly(const Tape& tape, std::span<const Var> outputs) const {
  return std::ranges::equal(tape_->words(), tape.words()) &&
         std::ranges::equal(outputs_, outputs) && has_constants_of(tape);
}

bool Program::serves(const Tape& tape, const Skeleton& skeleton, Bindings& bindings) const {
  if (!std::ranges::equal(skeleton_, skeleton.words) || !pattern_.matches(skeleton.sizes, bindings))
    return false;
  for (size_t i = 0; i < bindings.size(); ++i) {
    if (!limits_.allows(i, bindings[i])) return false;
  }
  return has_constants_of(tape);
}

void Program::widen(Generality& generality, const Tape& tape, const Skeleton& skeleton) const {
  if (!std::ranges::equal(skeleton_, skeleton.words)) return;
  generality.pattern = generality.pattern.join(pattern_, skeleton.is_start);
  for (const size_t i : baked_) {
    if (tape.constants()[i] != tape_->constants()[i]) generality.varying[i] = true;
  }
  for (const Parameter& parameter : parameters_) generality.varying[parameter.constant] = true;
}

bool Program::has_parameters(const std::vector<bool>& varying) const {
  return std::ranges::none_of(baked_, [&](size_t i) { return varying[i]; });
}

std::optional<jit::Failure> Program::run(std::span<const int64_t> bindings,
                                         std::span<const runtime::ArrayPtr* const> inputs,
                                         std::span<const int64_t> constants,
                                         std::span<runtime::ArrayPtr> values,
                                         const Host& host) const {
  const codegen::Host answer = host;
  const auto engine = [&](std::span<const jit::Argument> arguments,
                          std::span<runtime::ArrayPtr> results) {
    return executable_->run(arguments, results, &answer, inputs);
  };
  return run_by(engine, bindings, inputs, constants, values);
}

std::optional<jit::Failure> Program::run_by(Engine engine, std::span<const int64_t> bindings,
                                            std::span<const runtime::ArrayPtr* const> inputs,
                                            std::span<const int64_t> constants,
                                            std::span<runtime::ArrayPtr> values) const {
  absl::FixedArray<jit::Argument> arguments(bindings.size() + inputs.size() + parameters_.size());
  jit::Argument* argument = arguments.data();
  for (const int64_t& size : bindings) *argument++ = {&size, nullptr};
  for (const runtime::ArrayPtr* input : inputs) {
    *argument++ = {(*input)->contiguous_data(), (*input)->type().extents.data()};
  }
  absl::FixedArray<uint64_t> numbers(parameters_.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    const auto [constant, kind] = parameters_[i];
    store(&numbers[i], {kind, static_cast<uint64_t>(constants[constant])});
    *argument++ = {&numbers[i], nullptr};
  }
  if (is_direct_) return engine(arguments, values);
  absl::FixedArray<runtime::ArrayPtr> results(results_);
  if (auto failure = engine(arguments, results)) return failure;
  std::ranges::transform(sources_, values.begin(), [&](const auto& source) {
    return source.is_input ? *inputs[source.index] : results[source.index];
  });
  return std::nullopt;
}

}  // namespace dy2st::trace
