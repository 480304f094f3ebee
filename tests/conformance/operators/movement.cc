// Operators that make, rearrange, gather or scatter elements.
#include "tests/conformance/operators/table.h"

namespace conformance {
namespace {

Tensor constant_of_shape(const Call& c) {
  return broadcast_to(reshape(c.node.tensors.at("value"), {}), c.read(0));
}

Tensor eye_like(const Call& c) {
  return eye(c[0].size(0), c[0].size(1), c.integer("k", 0), c.dtype("dtype", c[0].dtype()));
}

Tensor hot(const Call& c) {
  const Tensor is_on = one_hot(c[0].astype(int64), c.read(1).at(0), bool_);
  return moveaxis(where(is_on, c[2][1], c[2][0]), -1, c.integer("axis", -1));
}

Tensor reshaped(const Call& c) {
  Integers shape = c.read(1);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0 && !c.flag("allowzero")) shape[axis] = c[0].size(axis);
  }
  return reshape(c[0], shape);
}

Tensor flatten(const Call& c) {
  int64_t columns = 1;
  for (const int64_t axis : axes_from(c.integer("axis", 1), c[0])) columns *= c[0].size(axis);
  return reshape(c[0], {-1, columns});
}

Tensor transposed(const Call& c) {
  const Integers axes = c.integers("perm");
  return axes.empty() ? transpose(c[0]) : permute_dims(c[0], axes);
}

Tensors parts(const Call& c) {
  const int64_t axis = c.integer("axis", 0);
  return c.has(1) ? split_sizes(c[0], c.read(1), axis) : split(c[0], c.node.outputs.size(), axis);
}

Tensor padded(const Call& c) {
  const Integers widths = c.read(1);
  const Integers before(widths.begin(), widths.begin() + c[0].ndim());
  const Integers after(widths.begin() + c[0].ndim(), widths.end());
  if (c.text("mode") == "edge") return pad(c[0], before, after, PadMode::kEdge);
  if (c.text("mode") == "reflect") return pad(c[0], before, after, PadMode::kReflect);
  return pad(c[0], before, after, c[2]);
}

Tensor triangle(const Call& c) {
  const int64_t k = c.has(1) ? c.read(1).at(0) : 0;
  return c.flag("upper", true) ? triu(c[0], k) : tril(c[0], k);
}

Tensor reverse_sequence(const Call& c) {
  const int64_t time_axis = c.integer("time_axis", 0);
  const Tensor time = along(arange(c[0].size(time_axis)), time_axis, c[0]);
  const Tensor lengths = along(c[1], c.integer("batch_axis", 1), c[0]);
  return take_along_axis(c[0], where(time < lengths, lengths - 1 - time, time), time_axis);
}

Tensor compress(const Call& c) {
  const Tensor x = c.node.integers.contains("axis") ? c[0] : reshape(c[0], {-1});
  return take(x, nonzero(c[1])[0], c.integer("axis", 0));
}

ScatterMode scatter_mode(const Call& c) {
  if (c.text("reduction") == "add") return ScatterMode::kAdd;
  return c.text("reduction") == "mul" ? ScatterMode::kMultiply : ScatterMode::kReplace;
}

Tensor scatter_elements(const Call& c) {
  return scatter(c[0], c[1], c[2], c.integer("axis", 0), scatter_mode(c));
}

}  // namespace

Operators movement_operators() {
  return {
      {"ConstantOfShape", constant_of_shape},
      {"EyeLike", eye_like},
      {"OneHot", hot},
      {"Range", [](const Call& c) { return arange(c[0], c[1], c[2]).astype(c[0].dtype()); }},
      {"Size", [](const Call& c) { return scalar(c[0].numel()); }},

      {"Concat", [](const Call& c) { return concat(c.inputs, c.integer("axis", 0)); }},
      {"Expand", [](const Call& c) { return broadcast_arrays({c[0], zeros(c.read(1))})[0]; }},
      {"Flatten", flatten},
      {"Pad", padded},
      {"Reshape", reshaped},
      {"ReverseSequence", reverse_sequence},
      {"Split", parts},
      {"Squeeze", [](const Call& c) { return squeeze(c[0], c.read(1)); }},
      {"Tile", [](const Call& c) { return tile(c[0], c.read(1)); }},
      {"Transpose", transposed},
      {"Trilu", triangle},

      {"Compress", compress},
      {"NonZero", nonzero},
      {"Gather", [](const Call& c) { return take(c[0], c[1], c.integer("axis", 0)); }},
      {"GatherElements",
       [](const Call& c) { return take_along_axis(c[0], c[1], c.integer("axis", 0)); }},
      {"GatherND", [](const Call& c) { return gather_nd(c[0], c[1], c.integer("batch_dims", 0)); }},
      {"Scatter", scatter_elements},
      {"ScatterElements", scatter_elements},
      {"ScatterND", [](const Call& c) { return scatter_nd(c[0], c[1], c[2], scatter_mode(c)); }},
  };
}

}  // namespace conformance
