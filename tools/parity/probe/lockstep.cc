#include "tools/parity/probe/lockstep.h"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <span>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "compiler/codegen/kernel_names.h"
#include "dy2st/ops.h"
#include "frontend/trace/probe/probes.h"
#include "runtime/sum_order.h"

namespace dy2st::parity {
namespace {

using Held = ir::Interpreter::Held;
using runtime::Array;
using runtime::ArrayPtr;

bool have_same_bits(const Array& a, const Array& b) {
  const size_t bytes = a.numel() * runtime::size_of(a.type().dtype);
  return a.type() == b.type() &&
         std::equal(a.contiguous_data(), a.contiguous_data() + bytes, b.contiguous_data());
}

Tensor tensor_of(const ArrayPtr& array) {
  Tensor tensor;
  tensor.handle().array() = array;
  return tensor;
}

std::optional<Difference> difference_of(const Tensor& eager, const Tensor& compiled,
                                        const Tolerance& tolerance) {
  return compare({{"its result", eager}}, {{"its result", compiled}}, tolerance).first_difference;
}

/// Any NaN stands for any other, but the sign of a zero counts: a later op may divide by it.
std::optional<Difference> exact_difference_of(const Tensor& eager, const Tensor& compiled) {
  std::optional<Difference> difference = difference_of(eager, compiled, {0, 0});
  if (difference || !runtime::is_float(eager.dtype())) return difference;
  const auto signs = [](const Tensor& x) { return signbit(x) & (x == 0); };
  difference = difference_of(signs(eager), signs(compiled), {});
  if (!difference) return difference;
  const bool is_negative = difference->expected == "true";
  return Difference{difference->where, is_negative ? "-0" : "0", is_negative ? "0" : "-0"};
}

std::string text_of(const Difference& difference) {
  return absl::StrCat(difference.where, ": eager ", difference.expected, ", static ",
                      difference.actual);
}

std::optional<Divergence> name(const ir::Operation* operation, std::span<const int64_t> trips,
                               const trace::GraphRun& run) {
  if (operation == nullptr || operation->kind != ir::Kind::kPrimitive) return std::nullopt;
  std::optional<trace::GraphRun::Place> place = run.place_of(*operation, trips);
  if (!place) return std::nullopt;
  return Divergence{place->site.file, place->site.line, codegen::primitive_name(*operation),
                    std::move(place->trips), ""};
}

std::vector<ArrayPtr> arrays_of(const ir::Graph& graph, std::span<const jit::Argument> arguments) {
  std::vector<ArrayPtr> arrays;
  for (const jit::Argument& argument : arguments) {
    runtime::Type type = graph.body.arguments[arrays.size()]->type;
    std::copy_n(argument.extents, type.rank(), type.extents.begin());
    arrays.push_back(Array::borrow(std::move(type), argument.data));
  }
  return arrays;
}

}  // namespace

std::optional<Divergence> origin_of(const Held& value, const trace::GraphRun& run) {
  return name(value.origin, value.trips, run);
}

/// One run of one graph. Once the two differ, the machine code goes on alone.
class Lockstep::Pair {
 public:
  Pair(Lockstep& owner, const trace::GraphRun& run, const WatchedGraph& watched,
       std::span<const jit::Argument> arguments)
      : owner_(owner),
        findings_(owner.findings_),
        run_(run),
        watched_(watched),
        arguments_(arguments),
        kernels_(watched.graph(), arrays_of(watched.graph(), arguments)) {}

  std::optional<jit::Failure> run(std::span<ArrayPtr> results) {
    const auto answer = [&](int64_t id, std::span<const codegen::Operand> operands) {
      return call(id, operands);
    };
    const codegen::Host host = answer;
    std::optional<jit::Failure> failure =
        watched_.executable().run(arguments_, results, &host, run_.inputs);
    if (failure) {
      meet(ir::Kind::kCheck, failure->id);
    } else if (const ir::Operation* early = catch_up(); early != nullptr) {
      findings_.differs = true;
    } else if (!findings_.differs) {
      compare_values(watched_.graph().body.yields, results);
    }
    return failure;
  }

 private:
  /// Gives the next call or failed check of the kernels; null if there is none.
  const ir::Operation* catch_up() {
    try {
      while (!findings_.differs) {
        const ir::Operation* operation = kernels_.step();
        if (operation == nullptr || operation->kind != ir::Kind::kPrimitive) return operation;
        if (owner_.observer_) owner_.observer_(kernels_[operation->result()], run_);
        last_ = operation;
        last_rounds_freely_ = rounds_freely(*operation);
      }
    } catch (const std::exception&) {
      findings_.differs = true;  // Values that were not watched may have led the kernels astray.
    }
    return nullptr;
  }

  /// Gives null unless the kernels come to the same call or check.
  const ir::Operation* meet(ir::Kind kind, int64_t id) {
    const ir::Operation* met = catch_up();
    findings_.differs |= met == nullptr || met->kind != kind || met->attributes[0] != id;
    return findings_.differs ? nullptr : met;
  }

  ArrayPtr call(int64_t id, std::span<const codegen::Operand> operands) {
    const ir::Operation* met = meet(ir::Kind::kCall, id);
    if (met != nullptr) {
      std::vector<ArrayPtr> shown;
      shown.reserve(operands.size());
      for (const codegen::Operand& operand : operands) {
        shown.push_back(Array::borrow(operand.type(), operand.data));
      }
      if (last_rounds_freely_ && met->operands == std::vector{last_->result()}) {
        tolerate_rounding(shown[0]);
      }
      compare_values(met->operands, shown);
    }
    if (watched_.shows(id)) return nullptr;
    ArrayPtr answer = run_.host(id, operands);
    if (met != nullptr && answer) {
      kernels_.set(*met, answer->is_borrowed() ? runtime::copy(*answer) : answer);
    }
    return answer;
  }

  bool rounds_freely(const ir::Operation& operation) const {
    if (operation.op == ir::Op::kConvolve) return operation.result()->type.dtype == float32;
    if (operation.op != ir::Op::kMatmul) return false;
    const runtime::Type& result = kernels_[operation.result()].array->type();
    return runtime::uses_onednn(result.dtype, result.extents.end()[-2],
                                kernels_[operation.operands[0]].array->type().extents.back(),
                                result.extents.back());
  }

  void tolerate_rounding(const ArrayPtr& compiled) {
    const Held& eager = kernels_[last_->result()];
    if (have_same_bits(*eager.array, *compiled)) return;
    const Tensor expected = tensor_of(eager.array);
    const Tensor actual = tensor_of(compiled);
    if (difference_of(expected, actual, owner_.tolerance_)) return;
    if (!findings_.rounding)
      findings_.rounding = blame(eager, exact_difference_of(expected, actual));
    kernels_.set(*last_, runtime::copy(*compiled));
  }

  void compare_values(const std::vector<ir::Value*>& values, std::span<const ArrayPtr> compiled) {
    const Held* earliest = nullptr;
    for (size_t i = 0; i < values.size(); ++i) {
      const Held& eager = kernels_[values[i]];
      if (!eager.is_defined || (earliest != nullptr && earliest->time <= eager.time) ||
          have_same_bits(*eager.array, *compiled[i])) {
        continue;
      }
      const auto difference = exact_difference_of(tensor_of(eager.array), tensor_of(compiled[i]));
      if (!difference) continue;
      earliest = &eager;
      findings_.differs = true;
      findings_.first = blame(eager, difference);
    }
  }

  std::optional<Divergence> blame(const Held& value,
                                  const std::optional<Difference>& difference) const {
    std::optional<Divergence> found = difference ? origin_of(value, run_) : std::nullopt;
    if (found) found->detail = text_of(*difference);
    return found;
  }

  const Lockstep& owner_;
  Findings& findings_;
  const trace::GraphRun& run_;
  const WatchedGraph& watched_;
  std::span<const jit::Argument> arguments_;
  ir::Interpreter kernels_;
  const ir::Operation* last_ = nullptr;  // Of the primitives that the kernels have run.
  bool last_rounds_freely_ = false;
};

Findings Lockstep::compare(Watch watch, Observer observer) {
  watch_ = watch;
  observer_ = std::move(observer);
  findings_ = {};
  const trace::ProbeScope scope({.runner = this});
  call_({});
  return findings_;
}

std::optional<jit::Failure> Lockstep::run(const trace::GraphRun& graph) {
  const trace::Program& program = *graph.instance.program;
  if (findings_.differs) {
    return program.run(graph.instance.bindings, graph.inputs, graph.tape.constants(), graph.values,
                       graph.host);
  }
  // Values are compared by eager ops.
  const absl::Cleanup restore = [was = std::exchange(detail::recording, false)] {
    detail::recording = was;
  };
  Watch watch = watch_;
  watch.from -= std::min(watch.from, findings_.primitives);
  // A graph that runs many times is still compiled only for a few watches.
  if (std::cmp_greater(watch.from, program.counts().ops)) watch.from = Watch::kNone;
  const WatchedGraph& watched = graphs_.try_emplace({&program, watch}, graph, watch).first->second;
  findings_.primitives += watched.primitives();
  if (watched.last_hidden() != nullptr)
    findings_.last_hidden = name(watched.last_hidden(), {}, graph);
  return graph.run_by([&](std::span<const jit::Argument> arguments, std::span<ArrayPtr> results) {
    return Pair(*this, graph, watched, arguments).run(results);
  });
}

}  // namespace dy2st::parity
