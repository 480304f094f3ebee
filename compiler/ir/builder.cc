#include "compiler/ir/builder.h"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "dy2st/error.h"

namespace dy2st::ir {
namespace {

/// The most exact type that both `a` and `b` flow into.
Type join(const Type& a, const Type& b) {
  if (a.dtype != b.dtype || a.rank() != b.rank()) {
    throw Error(
        absl::StrCat("cond: one branch yields ", to_string(a), ", the other ", to_string(b)));
  }
  return runtime::common_type(a, b);
}

}  // namespace

int64_t narrow_constant(DType dtype, int64_t bits) {
  if (dtype == bool_) return bits != 0 ? 1 : 0;
  if (dtype == int32) return static_cast<int32_t>(bits);
  if (dtype != float32) return bits;
  const auto rounded = static_cast<float>(std::bit_cast<double>(bits));
  return std::bit_cast<int64_t>(static_cast<double>(rounded));
}

Type infer_type(Op op, const std::vector<Value*>& operands, const Attributes& attributes) {
  absl::InlinedVector<const Type*, 4> types;
  for (const Value* operand : operands) types.push_back(&operand->type);
  return runtime::infer(op, types, attributes);
}

Operation* Builder::append(Kind kind, std::vector<Value*> operands) {
  Operation* operation = region_->operations.emplace_back(std::make_unique<Operation>()).get();
  operation->kind = kind;
  operation->operands = std::move(operands);
  operation->location = location_;
  return operation;
}

Value* Builder::primitive(Op op, std::vector<Value*> operands, Attributes attributes) {
  Type type = infer_type(op, operands, attributes);
  Operation* operation = append(Kind::kPrimitive, std::move(operands));
  operation->op = op;
  operation->attributes = std::move(attributes);
  return operation->add_result(std::move(type));
}

Value* Builder::constant(DType dtype, int64_t bits) {
  Operation* operation = append(Kind::kConstant, {});
  operation->attributes = {narrow_constant(dtype, bits)};
  return operation->add_result({dtype, {}});
}

Value* Builder::undefined(Type type) {
  return append(Kind::kUndefined, {})->add_result(std::move(type));
}

void Builder::check(Value* ok, std::vector<Value*> details, int64_t id, std::string message) {
  details.insert(details.begin(), ok);
  Operation* operation = append(Kind::kCheck, std::move(details));
  operation->attributes = {id};
  operation->message = std::move(message);
}

Value* Builder::call(std::vector<Value*> operands, int64_t id, std::string message,
                     const Type* result) {
  Operation* operation = append(Kind::kCall, std::move(operands));
  operation->attributes = {id};
  operation->message = std::move(message);
  return result != nullptr ? operation->add_result(*result) : nullptr;
}

Operation* Builder::cond(Value* condition, Region if_true, Region if_false) {
  if (if_true.yields.size() != if_false.yields.size()) {
    throw Error(absl::StrCat("cond: one branch yields ", if_true.yields.size(),
                             " values, the other ", if_false.yields.size()));
  }
  Operation* operation = append(Kind::kCond, {condition});
  for (size_t i = 0; i < if_true.yields.size(); ++i) {
    operation->add_result(join(if_true.yields[i]->type, if_false.yields[i]->type));
  }
  operation->regions.push_back(std::move(if_true));
  operation->regions.push_back(std::move(if_false));
  return operation;
}

Operation* Builder::loop(std::vector<Value*> initial, Region body) {
  Operation* operation = append(Kind::kWhile, std::move(initial));
  for (const auto& argument : body.arguments) operation->add_result(argument->type);
  operation->regions.push_back(std::move(body));
  return operation;
}

}  // namespace dy2st::ir
