#include "compiler/picture/listing.h"

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "compiler/codegen/kernel_names.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/ir/text.h"
#include "compiler/ir/walk.h"

namespace dy2st::picture {
namespace {

using ir::Op;

constexpr size_t kLongestFolded = 32;

enum Looseness : uint8_t { kAtom, kPrefix, kProduct, kSum, kComparison, kLogic, kChoice };

struct Infix {
  Op op;
  const char* sign;
  Looseness looseness;
};

constexpr auto kInfixes = std::to_array<Infix>({
    {Op::kMultiply, " * ", kProduct},
    {Op::kDivide, " / ", kProduct},
    {Op::kAdd, " + ", kSum},
    {Op::kSubtract, " - ", kSum},
    {Op::kEqual, " == ", kComparison},
    {Op::kNotEqual, " != ", kComparison},
    {Op::kLess, " < ", kComparison},
    {Op::kLessEqual, " <= ", kComparison},
    {Op::kAnd, " & ", kLogic},
    {Op::kOr, " | ", kLogic},
    {Op::kXor, " ^ ", kLogic},
});

/// The others' attributes are part of their names, are plain from their types, or mean nothing to a
/// reader.
bool shows_attributes(const ir::Operation& operation) {
  switch (operation.op) {
    case Op::kIota:
    case Op::kReshape:
    case Op::kPermute:
    case Op::kTranspose:
      return true;
    case Op::kTake:
    case Op::kPut:
    case Op::kConcat:
      return operation.attributes[0] != 0;
    default:
      return codegen::is_reduction(operation);
  }
}

/// A reshape to a scalar or to the same shape, or one that drops an axis which an index has fixed.
bool goes_without_saying(const ir::Operation& reshape) {
  const ir::Value* from = reshape.operands[0];
  const int rank = reshape.result()->type.rank();
  if (rank == 0 ||
      reshape.attributes == ir::Attributes(from->type.extents.begin(), from->type.extents.end()))
    return true;
  return rank < from->type.rank() && codegen::keeps_axes(reshape) &&
         ir::produced_by(from, Op::kSlice) != nullptr;
}

}  // namespace

Values::Values(const ir::Graph& graph) {
  for (const auto& argument : graph.body.arguments) {
    names_[argument.get()] = absl::StrCat("arg", argument->index);
  }
  find_needed(graph.body);
  add_uses(graph.body.yields, nullptr);
  size_t states = 0;
  ir::walk(graph.body, [&](const ir::Operation& operation) {
    add_uses(operation.operands, &operation);
    for (const ir::Region& region : operation.regions) {
      add_uses(region.yields, &operation);
      for (const auto& state : region.arguments) {
        const std::string name = absl::StrCat("s", ++states);
        names_[state.get()] = name;
        names_[operation.result(state->index)] = name;
      }
    }
  });
}

void Values::find_needed(const ir::Region& region) {
  needed_.insert(region.yields.begin(), region.yields.end());
  for (const auto& operation : std::views::reverse(region.operations)) {
    for (const ir::Region& nested : operation->regions) find_needed(nested);
    if (operation->kind == ir::Kind::kCheck || only_serves_checks(*operation)) continue;
    needed_.insert(operation->operands.begin(), operation->operands.end());
  }
}

bool Values::only_serves_checks(const ir::Operation& operation) const {
  return codegen::is_pointwise(operation) && codegen::is_tiny(operation.result()->type) &&
         !needed_.contains(operation.result());
}

void Values::add_uses(const std::vector<ir::Value*>& values, const ir::Operation* user) {
  for (const ir::Value* value : values) {
    const auto [entry, is_first] = users_.emplace(value, user);
    if (!is_first) entry->second = nullptr;
  }
}

std::string Values::name(const ir::Value* value) {
  std::string& name = names_[value];
  if (name.empty()) name = absl::StrCat("v", ++numbered_);
  return name;
}

const ir::Operation* Values::only_user(const ir::Value* value) const {
  const auto found = users_.find(value);
  return found == users_.end() ? nullptr : found->second;
}

void Listing::add(const ir::Operation& operation) {
  if (operation.results.empty() && operation.regions.empty()) {
    const std::string text = effect(operation);
    label_.move_to(operation.location);
    label_.add_row(text);
  }
  for (const auto& result : operation.results) {
    const ir::Value* value = result.get();
    const auto yield = [&](size_t side) { return operation.regions[side].yields[value->index]; };
    define(value,
           operation.kind == ir::Kind::kCond ? choice(operation.operands[0], yield(0), yield(1))
                                             : expression(operation),
           operation.kind != ir::Kind::kCall && run_.contains(values_->only_user(value)) &&
               is_for_same_line(value));
    results_.push_back(value);
  }
}

void Listing::add(const std::vector<const ir::Operation*>& operations) {
  run_.insert(operations.begin(), operations.end());
  for (const ir::Operation* operation : operations) add(*operation);
}

void Listing::add_condition(const std::vector<const ir::Operation*>& operations,
                            const ir::Operation& control) {
  run_.insert(&control);
  add(operations);
  for (const ir::Operation* operation : std::views::reverse(operations)) {
    if (label_.empty()) label_.move_to(operation->location);
  }
}

void Listing::add(const codegen::Output& output) {
  if (output.role != codegen::Role::kPiece) return add(*output.operation);
  const std::string piece = text_of(output.sources[0].value);
  ++computations_;
  label_.move_to(output.operation->location);
  label_.add_row(absl::StrCat("part of ", values_->name(output.result()), " = ", piece),
                 to_string(output.result()->type));
  results_.push_back(output.result());
}

void Listing::merge(const ir::Value* result, const ir::Value* taken, const ir::Value* otherwise) {
  std::vector<std::string> sides;
  for (const ir::Value* side : {taken, otherwise}) {
    if (!ir::is_undefined(side)) sides.push_back(text_of(side));
  }
  label_.add_row(absl::StrCat(values_->name(result), " = ",
                              sides.empty() ? "unset" : absl::StrJoin(sides, ", else ")),
                 to_string(result->type));
}

void Listing::assign(const ir::Value* state, const ir::Value* value) {
  label_.add_row(absl::StrCat(values_->name(state), " = ", text_of(value)), to_string(state->type));
}

bool Listing::is_for_same_line(const ir::Value* value) const {
  const ir::Operation* user = values_->only_user(value);
  const ir::Location& location = value->producer->location;
  return user != nullptr && (!user->regions.empty() || location.file.empty() ||
                             user->location.file.empty() || is_same_line(location, user->location));
}

void Listing::define(const ir::Value* value, Expression expression, bool may_fold) {
  if (!may_fold || expression.text.size() > kLongestFolded) {
    const std::string name = values_->name(value);
    label_.move_to(value->producer->location);
    label_.add_row(absl::StrCat(name, " = ", expression.text), to_string(value->type));
    expression = {name};
  }
  known_[value] = std::move(expression);
}

Listing::Expression Listing::operand(const ir::Value* value) {
  if (ir::is_undefined(value)) return {"unset"};
  if (const std::optional<int64_t> bits = ir::constant_bits(value)) {
    std::string text = ir::constant_text(value->type.dtype, *bits);
    const Looseness looseness = text[0] == '-' ? kPrefix : kAtom;
    return {std::move(text), looseness};
  }
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  if (!placements_->is_inlined(value)) {
    reads_.push_back(value);
    return known_[value] = {values_->name(value)};
  }
  const ir::Operation& producer = *value->producer;
  if (producer.op == Op::kBroadcast) return operand(producer.operands[0]);
  define(value, expression(producer), codegen::is_view(producer) || is_for_same_line(value));
  return known_[value];
}

std::string Listing::operand_within(const ir::Value* value, int looseness) {
  const Expression inner = operand(value);
  return inner.looseness <= looseness ? inner.text : absl::StrCat("(", inner.text, ")");
}

Listing::Expression Listing::expression(const ir::Operation& operation) {
  if (operation.kind == ir::Kind::kCall) return {effect(operation)};
  computations_ += codegen::is_view(operation) ? 0 : 1;
  const std::vector<ir::Value*>& operands = operation.operands;
  if (const auto* infix = std::ranges::find(kInfixes, operation.op, &Infix::op);
      infix != kInfixes.end()) {
    const int right = infix->looseness - 1;
    const std::string left =
        operand_within(operands[0], infix->looseness <= kSum ? right + 1 : right);
    return {left + infix->sign + operand_within(operands[1], right), infix->looseness};
  }
  switch (operation.op) {
    case Op::kNegate:
      return {"-" + operand_within(operands[0], kAtom), kPrefix};
    case Op::kNot:
      return {(operands[0]->type.dtype == bool_ ? "!" : "~") + operand_within(operands[0], kAtom),
              kPrefix};
    case Op::kReshape:
      return goes_without_saying(operation) ? operand(operands[0]) : Expression{call(operation)};
    case Op::kSelect:
      return choice(operands[0], operands[1], operands[2]);
    case Op::kExtent:
      return {extent(placements_->shapes().of(operands[0])[axis_of(operation)])};
    case Op::kSlice: {
      const std::string whole = operand_within(operands[0], kAtom);
      return {whole + window(operation)};
    }
    case Op::kUpdate: {
      const std::string whole = operand_within(operands[0], kAtom);
      const std::string part = window(operation);
      return {absl::StrCat(whole, " with ", part, " = ", text_of(operands[1])), kChoice};
    }
    default:
      return {call(operation)};
  }
}

Listing::Expression Listing::choice(const ir::Value* condition, const ir::Value* if_true,
                                    const ir::Value* if_false) {
  if (ir::is_undefined(if_true)) return operand(if_false);
  if (ir::is_undefined(if_false)) return operand(if_true);
  std::string text = operand_within(condition, kLogic);
  text += " ? " + operand_within(if_true, kLogic);
  text += " : " + operand_within(if_false, kLogic);
  return {text, kChoice};
}

std::string Listing::call(const ir::Operation& operation) {
  const bool casts = operation.op == Op::kCast || operation.op == Op::kUnsignedCast;
  const std::string name = casts ? std::string(to_string(operation.result()->type.dtype))
                                 : codegen::primitive_name(operation);
  const ir::Value* first = operation.operands.empty() ? nullptr : operation.operands[0];
  if (codegen::is_total(operation)) {
    return absl::StrCat(name, "(", text_of(codegen::total_source(operation)), ")");
  }
  if (codegen::is_reduction(operation) && first->type.rank() == 1) {
    return absl::StrCat(name, "(", text_of(placements_->storage_of(first)), ")");
  }
  const size_t tensors =
      operation.operands.size() - std::ranges::count(operation.attributes, runtime::kDynamic);
  std::vector<std::string> arguments;
  for (const ir::Value* value : std::span(operation.operands).first(tensors)) {
    arguments.push_back(text_of(value));
  }
  for (size_t i = 0; shows_attributes(operation) && i < operation.attributes.size(); ++i) {
    arguments.push_back(extent(placements_->shapes().attribute(operation, i)));
  }
  if (codegen::is_view(operation) && arguments.size() > tensors) {
    arguments[tensors].insert(0, "{");
    arguments.back() += "}";
  }
  return absl::StrCat(name, "(", absl::StrJoin(arguments, ", "), ")");
}

std::string Listing::effect(const ir::Operation& operation) {
  if (operation.kind == ir::Kind::kCheck) return "may throw: " + operation.message;
  std::vector<std::string> arguments;
  arguments.reserve(operation.operands.size());
  for (const ir::Value* value : operation.operands) arguments.push_back(text_of(value));
  return absl::StrCat(operation.message, "(", absl::StrJoin(arguments, ", "), ")");
}

std::string Listing::extent(const ir::Extent& extent) {
  if (extent.is_static()) return absl::StrCat(extent.size);
  const std::string origin = operand_within(extent.origin, kAtom);
  return extent.origin->type.rank() == 0 ? origin
                                         : absl::StrCat(origin, ".size(", extent.axis, ")");
}

/// As in "[:, 1:4, v2:+3]", where a plus gives the length in place of the end.
std::string Listing::window(const ir::Operation& operation) {
  const ir::Shapes& shapes = placements_->shapes();
  std::vector<std::string> axes;
  for (const ir::Extent& whole : shapes.of(operation.operands[0])) {
    const ir::Extent start = shapes.attribute(operation, ir::start_attribute(axes.size()));
    const ir::Extent length = shapes.attribute(operation, ir::length_attribute(axes.size()));
    const int64_t step = operation.attributes[ir::step_attribute(axes.size())];
    if (length == whole && step == 1) {
      axes.emplace_back(":");
      continue;
    }
    std::string text = extent(start);
    if (!length.is_unit()) {
      const bool has_end = start.is_static() && length.is_static() && step == 1;
      text += has_end ? absl::StrCat(":", start.size + length.size) : ":+" + extent(length);
      if (step != 1) absl::StrAppend(&text, ":", step);
    }
    axes.push_back(std::move(text));
  }
  return absl::StrCat("[", absl::StrJoin(axes, ", "), "]");
}

}  // namespace dy2st::picture
