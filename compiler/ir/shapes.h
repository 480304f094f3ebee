// Where each run-time extent comes from, so that shapes can be compared before they are known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "compiler/ir/graph.h"

namespace dy2st::ir {

/// A constant, the scalar `origin`, or an extent of the tensor `origin` that no other implies.
/// Extents that compare equal are equal at run time.
struct Extent {
  int64_t size = 1;  // As a type has it.
  const Value* origin = nullptr;
  size_t axis = 0;

  bool is_static() const { return origin == nullptr; }
  bool is_unit() const { return size == 1; }
  bool operator==(const Extent& other) const {
    return origin == other.origin && (is_static() ? size == other.size : axis == other.axis);
  }
};

using Shape = std::vector<Extent>;

/// The number of elements, unless that is known only at run time.
std::optional<int64_t> static_numel(const Shape& shape);
bool same_numel(const Shape& a, const Shape& b);
/// The first axis whose extent is not a constant 1.
std::optional<size_t> leading_axis(const Shape& shape);

/// For choices of speed alone, a run-time extent with no typical value is taken to be large.
inline constexpr int64_t kAssumedExtent = int64_t{1} << 20;
constexpr int64_t assumed(int64_t extent) {
  if (runtime::is_constant(extent)) return extent;
  const int64_t typical = runtime::is_symbol(extent) ? runtime::typical_value(extent) : 0;
  return typical != 0 ? typical : kAssumedExtent;
}
double assumed_numel(const Type& type);
double assumed_numel(const Shape& shape);

class Shapes {
 public:
  explicit Shapes(const Graph& graph) : arguments_(&graph.body.arguments) { add(graph.body); }

  const Shape& of(const Value* value) const { return shapes_.at(value); }
  /// An attribute of a primitive, which may stand for an operand.
  Extent attribute(const Operation& operation, size_t index) const;
  /// The shape of the part that a kSlice, kUpdate, kTake or kPut selects.
  Shape window(const Operation& operation) const;

 private:
  Extent constant_or_symbol(int64_t extent) const;
  void add(const Region& region);
  void add(const Value* value, Shape implied);
  Shape implied_shape(const Operation& operation) const;

  const std::vector<std::unique_ptr<Value>>* arguments_;
  absl::node_hash_map<const Value*, Shape> shapes_;
};

/// The first attribute of an op that works along an axis.
inline size_t axis_of(const Operation& operation) {
  return static_cast<size_t>(operation.attributes.front());
}

/// Where kSlice and kUpdate keep their attributes for an axis.
constexpr size_t start_attribute(size_t axis) { return 3 * axis; }
constexpr size_t step_attribute(size_t axis) { return (3 * axis) + 1; }
constexpr size_t length_attribute(size_t axis) { return (3 * axis) + 2; }

}  // namespace dy2st::ir
