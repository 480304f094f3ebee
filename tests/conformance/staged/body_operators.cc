#include "tests/conformance/staged/body_operators.h"

#include <algorithm>

#include "dy2st/dy2st.h"

namespace conformance {
namespace {

Value identity(const Inputs& inputs) { return inputs[0]; }
Value addition(const Inputs& inputs) { return {inputs[0].tensor + inputs[1].tensor}; }
Value negation(const Inputs& inputs) { return {logical_not(inputs[0].tensor)}; }

Value shape(const Inputs& inputs) {
  const Tensor& x = inputs[0].tensor;
  Integers extents;
  for (int axis = 0; axis < x.ndim(); ++axis) extents.push_back(x.size(axis));
  const Tensor all = tensor(extents);
  const Node& node = inputs.node;
  if (!node.integers.contains("start") && !node.integers.contains("end")) return {all};
  const int64_t start = node.integers.contains("start") ? node.integers.at("start")[0] : 0;
  const int64_t end = node.integers.contains("end") ? node.integers.at("end")[0] : x.ndim();
  return {all[Slice(start, end)]};
}

Value unsqueeze(const Inputs& inputs) {
  Tensor x = inputs[0].tensor;
  Integers axes =
      inputs.has(1) ? inputs[1].tensor.to_vector<int64_t>() : inputs.node.integers.at("axes");
  for (int64_t& axis : axes) {
    if (axis < 0) axis += x.ndim() + std::ssize(axes);
  }
  std::sort(axes.begin(), axes.end());
  for (const int64_t axis : axes) x = expand_dims(x, axis);
  return {x};
}

/// The bounds stay tensors, so the result's extents are known only at run time.
Value slice(const Inputs& inputs) {
  Tensor x = inputs[0].tensor;
  const Tensor& starts = inputs[1].tensor;
  const Tensor& ends = inputs[2].tensor;
  for (int64_t i = 0; i < starts.numel(); ++i) {
    const int64_t axis = inputs.has(3) ? inputs[3].tensor.to_vector<int64_t>()[i] : i;
    const int64_t step = inputs.has(4) ? inputs[4].tensor.to_vector<int64_t>()[i] : 1;
    x = moveaxis(moveaxis(x, axis, 0)[Slice(starts[i], ends[i], step)], 0, axis);
  }
  return {x};
}

Value sequence_construct(const Inputs& inputs) {
  Value result;
  for (size_t i = 0; inputs.has(i); ++i) result.sequence.push_back(inputs[i].tensor);
  return result;
}

Value sequence_insert(const Inputs& inputs) {
  Value result = inputs[0];
  if (inputs.has(2)) {
    const auto position = inputs[2].tensor.item<int64_t>();
    const auto origin = position < 0 ? result.sequence.end() : result.sequence.begin();
    result.sequence.insert(origin + position, inputs[1].tensor);
  } else {
    result.sequence.push_back(inputs[1].tensor);
  }
  return result;
}

Value sequence_at(const Inputs& inputs) {
  return {inputs[0].sequence.at(inputs[1].tensor.item<int64_t>())};
}

Value sequence_length(const Inputs& inputs) { return {scalar(std::ssize(inputs[0].sequence))}; }

Value optional(const Inputs& inputs) {
  if (!inputs.has(0)) return {.present = false};
  return inputs[0];
}

Value has_element(const Inputs& inputs) { return {scalar(inputs[0].present)}; }

}  // namespace

const Value& Inputs::operator[](size_t input) const { return scope[node.inputs.at(input)]; }

bool Inputs::has(size_t input) const {
  return input < node.inputs.size() && node.inputs[input] != kLeftOut;
}

BodyOperator find_body_operator(const std::string& type) {
  if (type == "Identity" || type == "OptionalGetElement") return identity;
  if (type == "Add") return addition;
  if (type == "Not") return negation;
  if (type == "Shape") return shape;
  if (type == "Unsqueeze") return unsqueeze;
  if (type == "Slice") return slice;
  if (type == "SequenceConstruct" || type == "SequenceEmpty") return sequence_construct;
  if (type == "SequenceInsert") return sequence_insert;
  if (type == "SequenceAt") return sequence_at;
  if (type == "SequenceLength") return sequence_length;
  if (type == "Optional") return optional;
  if (type == "OptionalHasElement") return has_element;
  return nullptr;
}

}  // namespace conformance
