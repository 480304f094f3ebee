#include "frontend/trace/function.h"

#include <algorithm>
#include <array>

#include "absl/container/inlined_vector.h"
#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "compiler/ir/text.h"
#include "frontend/lowering/lower.h"
#include "frontend/trace/kind.h"

namespace dy2st::trace {

struct Function::Compiled {
  struct Parameter {
    size_t constant;
    Kind kind;
  };

  Compiled(const Tape& source, std::span<const Var> output_vars,
           std::vector<bool> varying_constants)
      : tape(source.outline()),
        outputs(output_vars.begin(), output_vars.end()),
        varying(std::move(varying_constants)) {
    lowering::Lowered lowered = lower();
    size_t argument = source.inputs().size();
    for (size_t i = 0; i < varying.size(); ++i) {
      if (!varying[i]) continue;
      parameters.push_back({i, kind_of(lowered.graph.body.arguments[argument++]->type.dtype)});
    }
    baked = std::move(lowered.baked_constants);
    sources = std::move(lowered.outputs);
    results = lowered.graph.body.yields.size();
    counts = ir::count_ops(lowered.graph);
    executable.emplace(std::move(lowered.graph));
  }

  lowering::Lowered lower() const { return lowering::lower(tape, outputs, varying); }

  Tape tape;
  std::vector<Var> outputs;
  std::vector<bool> varying;
  std::vector<size_t> baked;
  std::vector<Parameter> parameters;
  std::vector<lowering::Lowered::Source> sources;
  size_t results;
  ir::OpCounts counts;
  std::optional<jit::Executable> executable;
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

}  // namespace

void Function::Report::add_split(const std::string& text) {
  const auto known = std::ranges::find(splits, text, &Split::text);
  if (known == splits.end()) {
    splits.push_back({text});
  } else {
    ++known->times;
  }
}

void Function::Report::clear() {
  stats = {};
  graphs.clear();
  splits.clear();
}

std::shared_ptr<const Function::Compiled> Function::find(const Tape& tape,
                                                         std::span<const Var> outputs) {
  const size_t hash = absl::HashOf(absl::MakeConstSpan(tape.words()), absl::MakeConstSpan(outputs));
  const std::vector<int64_t>& constants = tape.constants();
  const std::scoped_lock lock(mutex_);
  std::vector<bool> varying;
  if (const auto it = cache_.find(hash); it != cache_.end()) {
    it->second.last_use = ++uses_;
    const Compiled& old = *it->second.compiled;
    if (std::ranges::equal(old.tape.words(), tape.words()) &&
        std::ranges::equal(old.outputs, outputs)) {
      // A number is a constant until it is seen to vary, and a parameter from then on.
      for (const size_t i : old.baked) {
        if (constants[i] == old.tape.constants()[i]) continue;
        if (varying.empty()) varying = old.varying;
        varying[i] = true;
      }
      if (varying.empty()) return it->second.compiled;
    }
  }
  varying.resize(constants.size());
  auto compiled = std::make_shared<const Compiled>(tape, outputs, std::move(varying));
  ++compiles_;
  cache_[hash] = {compiled, ++uses_};
  if (cache_.size() > kMaxGraphs) {
    cache_.erase(std::min_element(cache_.begin(), cache_.end(), [](const auto& a, const auto& b) {
      return a.second.last_use < b.second.last_use;
    }));
  }
  return compiled;
}

std::optional<jit::Failure> Function::run(const Tape& tape, std::span<const Var> outputs,
                                          std::span<runtime::ArrayPtr> values, Report& report) {
  if (tape.only_copies()) {
    copy_values(tape, outputs, values);
    return std::nullopt;
  }
  std::shared_ptr<const Compiled> found = find(tape, outputs);
  const Compiled& compiled = *found;
  ++report.stats.graphs;
  report.stats.ops += compiled.counts.ops;
  report.stats.while_ops += compiled.counts.while_ops;
  report.stats.cond_ops += compiled.counts.cond_ops;
  if (std::ranges::find(report.graphs, found) == report.graphs.end())
    report.graphs.push_back(found);

  absl::InlinedVector<jit::Argument, 16> arguments;
  for (const runtime::ArrayPtr& input : tape.inputs()) {
    arguments.push_back({input->contiguous_data(), input->type().extents.data()});
  }
  absl::InlinedVector<uint64_t, 16> numbers(compiled.parameters.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    const auto [constant, kind] = compiled.parameters[i];
    store(&numbers[i], {kind, static_cast<uint64_t>(tape.constants()[constant])});
    arguments.push_back({&numbers[i], nullptr});
  }
  absl::InlinedVector<runtime::ArrayPtr, 8> results(compiled.results);
  if (auto failure = compiled.executable->run(arguments, results)) return failure;
  std::ranges::transform(compiled.sources, values.begin(), [&](const auto& source) {
    return source.is_input ? tape.inputs()[source.index] : results[source.index];
  });
  return std::nullopt;
}

void Function::finish_call(Report& report) {
  const std::scoped_lock lock(mutex_);
  ++calls_;
  std::swap(last_, report);
}

bool Function::is_unrolled(LoopId loop) const {
  if (!has_unrolled_) return false;
  const std::scoped_lock lock(mutex_);
  return unrolled_.contains(loop);
}

void Function::remember_unrolled(LoopId loop) {
  const std::scoped_lock lock(mutex_);
  unrolled_.insert(loop);
  has_unrolled_ = true;
}

Stats Function::stats() const {
  const std::scoped_lock lock(mutex_);
  Stats stats = last_.stats;
  stats.calls = calls_;
  stats.compiles = compiles_;
  return stats;
}

std::string Function::graph(GraphFormat format) const {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const auto& compiled : last_.graphs) {
    ir::Graph graph = compiled->lower().graph;
    if (format == GraphFormat::kGraph) {
      text += ir::print(graph);
    } else {
      text +=
          (format == GraphFormat::kLlvm ? jit::llvm_text : jit::assembly_text)(std::move(graph));
    }
  }
  return text;
}

std::string Function::explain() const {
  const std::scoped_lock lock(mutex_);
  const int64_t graphs = last_.stats.graphs;
  std::string text = absl::StrCat(graphs, graphs == 1 ? " graph" : " graphs", " ran\n");
  for (const Report::Split& split : last_.splits) {
    absl::StrAppend(&text, split.text,
                    split.times > 1 ? absl::StrCat(" (", split.times, " times)") : "", "\n");
  }
  return text;
}

}  // namespace dy2st::trace
