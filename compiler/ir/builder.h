#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "compiler/ir/graph.h"

namespace dy2st::ir {

/// Appends operations to a region.
class Builder {
 public:
  explicit Builder(Region& region, Location location = {})
      : region_(&region), location_(std::move(location)) {}

  Value* primitive(Op op, std::vector<Value*> operands, Attributes attributes = {});
  /// `bits` as Kind::kConstant describes them.
  Value* constant(DType dtype, int64_t bits);
  Value* undefined(Type type);
  void check(Value* ok, std::vector<Value*> details, int64_t id, std::string message);
  /// The regions are complete; the results' types follow from their yields.
  Operation* cond(Value* condition, Region if_true, Region if_false);
  /// The body is complete; the results have the types of its arguments.
  Operation* loop(std::vector<Value*> initial, Region body);

 private:
  Region* region_;
  Location location_;
};

}  // namespace dy2st::ir
