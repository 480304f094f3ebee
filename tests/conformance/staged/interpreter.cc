#include "tests/conformance/staged/interpreter.h"

#include <span>

#include "dy2st/dy2st.h"
#include "tests/conformance/operators/operators.h"
#include "tests/conformance/staged/body_operators.h"

namespace conformance {
namespace {

using Span = std::span<const size_t>;

void run_nodes(const Graph& graph, Values& scope);

/// It goes member by member, since a tensor condition may change the length of a vector that is
/// assigned, but not of one in a struct that is.
void assign(Value& target, const Value& value) {
  if (value.tensor.defined()) {
    target.tensor = value.tensor;
  } else {
    target.sequence = value.sequence;
    target.present = value.present;
  }
}

/// Copies as many values as the shorter of the two has places.
void pass(Span from, Span to, Values& scope) {
  for (size_t i = 0; i < from.size() && i < to.size(); ++i) assign(scope[to[i]], scope[from[i]]);
}

/// The last outputs of a Loop or a Scan, to each of which its body adds a row on every trip.
struct StackedOutputs {
  std::vector<Tensors> rows;

  void add_rows(Span body_outputs, const Values& scope) {
    const Span places = body_outputs.last(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) rows[i].push_back(scope[places[i]].tensor);
  }

  void store(Span node_outputs, Values& scope) const {
    const Span places = node_outputs.last(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) scope[places[i]].tensor = stack(rows[i]);
  }
};

void run_branch(const Graph& branch, const Node& node, Values& scope) {
  run_nodes(branch, scope);
  pass(branch.outputs, node.outputs, scope);
}

void run_if(const Node& node, Values& scope) {
  if (scope[node.inputs[0]].tensor) {
    run_branch(node.graphs[0], node, scope);
  } else {
    run_branch(node.graphs[1], node, scope);
  }
}

void run_loop(const Node& node, Values& scope) {
  const Graph& body = node.graphs[0];
  const Span carried = Span(node.outputs).first(node.inputs.size() - 2);
  StackedOutputs stacked = {std::vector<Tensors>(node.outputs.size() - carried.size())};
  const Tensor trips = scope[node.inputs[0]].tensor;
  Tensor goes_on = scope[node.inputs[1]].tensor;
  pass(Span(node.inputs).subspan(2), carried, scope);
  for (Tensor trip = scalar(0, int64); trip < trips && goes_on; trip += 1) {
    scope[body.inputs[0]].tensor = trip;
    scope[body.inputs[1]].tensor = goes_on;
    pass(carried, Span(body.inputs).subspan(2), scope);
    run_nodes(body, scope);
    goes_on = scope[body.outputs[0]].tensor;
    pass(Span(body.outputs).subspan(1), carried, scope);
    stacked.add_rows(body.outputs, scope);
  }
  stacked.store(node.outputs, scope);
}

void run_scan(const Node& node, Span inputs, Values& scope) {
  const Graph& body = node.graphs[0];
  const Span scanned = inputs.last(node.integers.at("num_scan_inputs")[0]);
  const Span carried = Span(node.outputs).first(inputs.size() - scanned.size());
  StackedOutputs stacked = {std::vector<Tensors>(node.outputs.size() - carried.size())};
  pass(inputs, carried, scope);
  for (Tensor trip = scalar(0, int64); trip < scope[scanned[0]].tensor.size(0); trip += 1) {
    pass(carried, body.inputs, scope);
    for (size_t i = 0; i < scanned.size(); ++i) {
      scope[body.inputs[carried.size() + i]].tensor = scope[scanned[i]].tensor[trip];
    }
    run_nodes(body, scope);
    pass(body.outputs, carried, scope);
    stacked.add_rows(body.outputs, scope);
  }
  stacked.store(node.outputs, scope);
}

/// Scan as it was in version 8, for a batch of one whose lengths, the first input, are left out.
void run_batched_scan(const Node& node, Values& scope) {
  const Span inputs = Span(node.inputs).subspan(1);
  Values unbatched = scope;
  for (const size_t place : inputs) unbatched[place].tensor = squeeze(scope[place].tensor, 0);
  run_scan(node, inputs, unbatched);
  for (const size_t place : node.outputs) {
    scope[place].tensor = expand_dims(unbatched[place].tensor, 0);
  }
}

void run_sequence_map(const Node& node, Values& scope) {
  const Graph& body = node.graphs[0];
  for (size_t item = 0; item < scope[node.inputs[0]].sequence.size(); ++item) {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Value& input = scope[node.inputs[i]];
      scope[body.inputs[i]].tensor = input.tensor.defined() ? input.tensor : input.sequence[item];
    }
    run_nodes(body, scope);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      scope[node.outputs[i]].sequence.push_back(scope[body.outputs[i]].tensor);
    }
  }
}

void run_nodes(const Graph& graph, Values& scope) {
  for (const Node& node : graph.nodes) {
    if (node.type == "If") {
      run_if(node, scope);
    } else if (node.type == "Loop") {
      run_loop(node, scope);
    } else if (node.type == "Scan" && node.inputs[0] == kLeftOut) {
      run_batched_scan(node, scope);
    } else if (node.type == "Scan") {
      run_scan(node, node.inputs, scope);
    } else if (node.type == "SequenceMap") {
      run_sequence_map(node, scope);
    } else if (const BodyOperator run = find_body_operator(node.type)) {
      const Value result = run({node, scope});
      assign(scope[node.outputs[0]], result);
    } else {
      const Tensors results = run_operator(node, scope);
      for (size_t i = 0; i < node.outputs.size(); ++i) scope[node.outputs[i]].tensor = results[i];
    }
  }
}

}  // namespace

Values run_graph(const Graph& graph, Values scope, const Values& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) scope[graph.inputs[i]] = inputs[i];
  run_nodes(graph, scope);
  Values outputs;
  for (const size_t place : graph.outputs) outputs.push_back(scope[place]);
  return outputs;
}

}  // namespace conformance
