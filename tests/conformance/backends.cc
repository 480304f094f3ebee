#include "tests/conformance/backends.h"

#include <algorithm>
#include <set>

#include "dy2st/parity/leaves.h"
#include "dy2st/random.h"
#include "tests/conformance/staged/interpreter.h"

namespace conformance {
namespace {

/// A float tensor as the bytes of its elements, which float64 holds exactly.
Tensor bits_of(const Tensor& x) {
  if (x.dtype() <= int64) return x;
  const std::vector<double> elements = x.to_vector<double>();
  return from_memory(elements.data(), x.shape(), int64).copy();
}

parity::Leaves leaves_of(const Values& values, Tensor (*view)(const Tensor&)) {
  parity::Leaves leaves;
  for (size_t i = 0; i < values.size(); ++i) {
    const Value& value = values[i];
    const std::string path = "output " + std::to_string(i);
    if (!value.present) {
      leaves.push_back({path, "nothing"});
    } else if (value.tensor.defined()) {
      leaves.push_back({path, view(value.tensor)});
    } else {
      Tensors viewed;
      for (const Tensor& x : value.sequence) viewed.push_back(view(x));
      parity::add_leaves(viewed, path, leaves);
    }
  }
  return leaves;
}

Failure compare(const Values& expected, const Values& actual, Tensor (*view)(const Tensor&),
                const parity::Tolerance& tolerance) {
  const std::optional<parity::Difference> difference =
      parity::compare(leaves_of(expected, view), leaves_of(actual, view), tolerance)
          .first_difference;
  if (!difference) return std::nullopt;
  return difference->where + " is " + difference->actual + ", not " + difference->expected;
}

/// With those of its inner graphs.
std::multiset<std::string> node_types(const Graph& graph) {
  std::multiset<std::string> types;
  for (const Node& node : graph.nodes) {
    types.insert(node.type);
    for (const Graph& inner : node.graphs) types.merge(node_types(inner));
  }
  return types;
}

/// False if the case only handles containers and shapes, or gives back what it was given.
bool has_work(const Case& tested) {
  const auto is_for_host = [](const std::string& type) {
    return type == "Identity" || type == "Shape" || type == "Size" ||
           type.starts_with("Sequence") || type.starts_with("Optional");
  };
  const auto is_given = [&](const Value& output) {
    return std::ranges::any_of(tested.inputs,
                               [&](const Value& input) { return !check_close({input}, {output}); });
  };
  return !std::ranges::all_of(node_types(tested.graph), is_for_host) &&
         !std::ranges::all_of(tested.expected, is_given);
}

}  // namespace

Failure check_close(const Values& expected, const Values& actual) {
  return compare(expected, actual, [](const Tensor& x) { return x; }, {.rtol = 1e-3, .atol = 1e-7});
}

Failure check_same_bits(const Values& eager, const Values& compiled) {
  const Failure failure = compare(eager, compiled, bits_of, {});
  return failure ? "the bits differ from the eager call's: " + *failure : failure;
}

Failure check_stats(const Case& tested, const Stats& stats) {
  const std::multiset<std::string> types = node_types(tested.graph);
  const auto count = [&](const char* type) { return static_cast<int64_t>(types.count(type)); };
  if (stats.graphs == 0 && has_work(tested)) return "no graph ran";
  if (stats.while_ops < count("Loop") + count("Scan")) return "a loop did not become a while op";
  if (stats.cond_ops < count("If")) return "an If did not become a cond op";
  return std::nullopt;
}

Failure run_case(const Case& tested, const Backend& backend, uint64_t seed) {
  random_seed(seed);
  const Values eager = run_graph(tested.graph, tested.scope, tested.inputs);
  if (!backend.options) return check_close(tested.expected, eager);

  random_seed(seed);
  const auto compiled = to_static(run_graph, *backend.options);
  const Values outputs = compiled(tested.graph, tested.scope, tested.inputs);
  if (Failure failure = check_same_bits(eager, outputs)) return failure;
  if (Failure failure = check_close(tested.expected, outputs)) return failure;
  return check_stats(tested, compiled.stats());
}

}  // namespace conformance
