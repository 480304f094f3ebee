#include "compiler/codegen/kernel_names.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "compiler/codegen/op_traits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/TypeName.h"
#include "runtime/libm.h"
#include "runtime/math/formulas.h"
#include "runtime/math/sleef.h"

namespace dy2st::codegen {
namespace {

constexpr size_t kMostOpsInName = 5;

/// The operations that a band computes, among them those inlined in it.
class BandOperations {
 public:
  BandOperations(const std::vector<Nest>& band, const Placements& placements)
      : placements_(&placements) {
    for (const Nest& nest : band) {
      for (const Output& output : nest.outputs) {
        if (output.role == Role::kStore) add_inputs(*output.operation);
        for (const Source& source : output.sources) add_if_inlined(source.value);
        all.push_back(output.operation);
      }
    }
  }

  std::vector<const ir::Operation*> all;

 private:
  void add_inputs(const ir::Operation& operation) {
    for (const ir::Value* input : placements_->inputs(operation)) add_if_inlined(input);
  }

  void add_if_inlined(const ir::Value* value) {
    if (!placements_->is_inlined(value) || !seen_.insert(value).second) return;
    add_inputs(*value->producer);
    all.push_back(value->producer);
  }

  const Placements* placements_;
  absl::flat_hash_set<const ir::Value*> seen_;
};

/// Products and reductions give a kernel its shape, so they come before any arithmetic.
int64_t importance(const ir::Operation* operation) {
  if (is_primitive(*operation, ir::Op::kMatmul)) return 2000;
  return (is_reduction(*operation) ? 1000 : 0) + instruction_cost(*operation);
}

Kernel describe_band(const std::vector<Nest>& band, const Placements& placements) {
  const BandOperations operations(band, placements);
  std::multimap<int64_t, const ir::Operation*, std::greater<>> ranked;
  for (const ir::Operation* operation : operations.all)
    ranked.emplace(importance(operation), operation);
  std::vector<std::string> names;
  for (const auto& [weight, operation] : ranked) {
    if (names.size() == kMostOpsInName || (!names.empty() && weight == 0)) break;
    const bool has_name = operation->kind == ir::Kind::kPrimitive;
    std::string name = has_name ? primitive_name(*operation) : "fill";
    if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }
  return {absl::StrJoin(names, " "), ranked.begin()->second->location.line};
}

std::string step_name(const Step& step) {
  if (is_scalar(step)) return "scalars";
  switch (step.operation->kind) {
    case ir::Kind::kCall:
      return "host call";
    case ir::Kind::kCond:
      return "branch";
    case ir::Kind::kWhile:
      return "loop";
    default:
      return primitive_name(*step.operation);
  }
}

}  // namespace

std::string primitive_name(const ir::Operation& operation) {
  switch (operation.op) {
    case ir::Op::kSleef:
      return std::string(runtime::math::sleef_name(operation.attributes[0]));
    case ir::Op::kLibm:
      return std::string(runtime::libm_functions()[operation.attributes[0]].name);
    case ir::Op::kFormula: {
      const auto types = runtime::math::for_each_formula(
          []<class Formula>() { return llvm::getTypeName<Formula>(); });
      return llvm::convertToSnakeFromCamelCase(types[operation.attributes[0]].rsplit("::").second);
    }
    default:
      return std::string(runtime::info(operation.op).name);
  }
}

bool is_scalar(const Step& step) {
  return step.operation != nullptr &&
         (step.operation->kind == ir::Kind::kCheck || is_pointwise(*step.operation));
}

Kernel describe(const Step& step, const Placements& placements) {
  if (step.operation == nullptr) return describe_band(step.band, placements);
  return {step_name(step), step.operation->location.line};
}

}  // namespace dy2st::codegen
