#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "compiler/ir/graph.h"

namespace dy2st::ir {

/// The attribute of a constant of `dtype`, given `bits` that may hold more range or precision.
int64_t narrow_constant(DType dtype, int64_t bits);

/// The type that `primitive` would give its result. Throws Error if the operands do not fit.
Type infer_type(Op op, const std::vector<Value*>& operands, const Attributes& attributes);

/// Appends operations to a region.
class Builder {
 public:
  explicit Builder(Region& region, Location location = {})
      : region_(&region), location_(std::move(location)) {}

  Value* primitive(Op op, std::vector<Value*> operands, Attributes attributes = {});
  /// `bits` as Kind::kConstant describes them. They are rounded or wrapped to `dtype`.
  Value* constant(DType dtype, int64_t bits);
  Value* undefined(Type type);
  void check(Value* ok, std::vector<Value*> details, int64_t id, std::string message);
  /// Gives null if there is no result.
  Value* call(std::vector<Value*> operands, int64_t id, std::string message, const Type* result);

  /// The regions are complete; the results' types follow from their yields.
  Operation* cond(Value* condition, Region if_true, Region if_false);
  /// The body is complete; the results have the types of its arguments.
  Operation* loop(std::vector<Value*> initial, Region body);

 private:
  Operation* append(Kind kind, std::vector<Value*> operands);

  Region* region_;
  Location location_;
};

}  // namespace dy2st::ir
