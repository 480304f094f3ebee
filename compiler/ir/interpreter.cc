#include "compiler/ir/interpreter.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "compiler/ir/walk.h"
#include "runtime/op.h"

namespace dy2st::ir {
namespace {

using runtime::Array;
using runtime::ArrayPtr;

bool holds(const Interpreter::Held& flag) { return *flag.array->data() != std::byte{0}; }

}  // namespace

Interpreter::Interpreter(const Graph& graph, std::span<const ArrayPtr> arguments)
    : arguments_(arguments.begin(), arguments.end()) {
  find_last_uses(graph.body);
  Helds given(arguments.size());
  for (size_t i = 0; i < given.size(); ++i) given[i].array = arguments[i];
  enter({nullptr, &graph.body}, std::move(given));
}

void Interpreter::find_last_uses(const Region& region) {
  absl::flat_hash_map<const Value*, const void*> last_users;
  const auto note = [&](const std::vector<Value*>& used, const void* user) {
    for (const Value* value : used) {
      if (const auto own = last_users.find(value); own != last_users.end()) own->second = user;
    }
  };
  for (const auto& argument : region.arguments) last_users[argument.get()] = &region;
  for (const auto& operation : region.operations) {
    const auto note_uses = [&](const Operation& part) {
      note(part.operands, operation.get());
      for (const Region& nested : part.regions) note(nested.yields, operation.get());
    };
    note_uses(*operation);
    for (const Region& nested : operation->regions) {
      walk(nested, note_uses);
      find_last_uses(nested);
    }
    for (const auto& result : operation->results) last_users[result.get()] = operation.get();
  }
  note(region.yields, &region);
  for (const auto& [value, user] : last_users) last_used_by_[user].push_back(value);
}

void Interpreter::release_after(const void* operation_or_region) {
  const auto dead = last_used_by_.find(operation_or_region);
  if (dead == last_used_by_.end()) return;
  for (const Value* value : dead->second) values_[value].array.reset();
}

const Operation* Interpreter::step() {
  while (true) {
    Level& level = levels_.back();
    const auto& operations = level.region->operations;
    if (level.next > 0) release_after(operations[level.next - 1].get());
    if (level.next < operations.size()) {
      const Operation& operation = *operations[level.next++];
      if (run(operation)) return &operation;
    } else if (level.owner == nullptr) {
      return nullptr;
    } else {
      leave_region();
    }
  }
}

bool Interpreter::run(const Operation& operation) {
  switch (operation.kind) {
    case Kind::kPrimitive: {
      absl::InlinedVector<const ArrayPtr*, 4> operands;
      for (const Value* operand : operation.operands) operands.push_back(&(*this)[operand].array);
      set(operation, runtime::evaluate(operation.op, operands, bind(operation.attributes)));
      return true;
    }
    case Kind::kConstant:
      set(operation, filled(operation.result()->type, operation.attributes[0]));
      return false;
    case Kind::kUndefined:
      set(operation, filled(operation.result()->type, 0));
      return false;
    case Kind::kCheck:
      return !holds((*this)[operation.operands[0]]);
    case Kind::kCall:
      return true;
    case Kind::kCond:
      enter({&operation, &operation.regions[holds((*this)[operation.operands[0]]) ? 0 : 1]}, {});
      return false;
    case Kind::kWhile:
      enter({&operation, operation.regions.data()}, held(operation.operands));
      return false;
  }
  return false;
}

void Interpreter::set(const Operation& operation, ArrayPtr array) {
  Held result{std::move(array), &operation, {}, ++time_, operation.kind != Kind::kUndefined};
  for (const Value* operand : operation.operands) result.is_defined &= (*this)[operand].is_defined;
  for (const Level& level : levels_) {
    if (level.owner != nullptr && level.owner->kind == Kind::kWhile)
      result.trips.push_back(level.trip);
  }
  values_[operation.result()] = std::move(result);
}

void Interpreter::enter(Level level, Helds arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    values_[level.region->arguments[i].get()] = std::move(arguments[i]);
  }
  levels_.push_back(level);
}

void Interpreter::leave_region() {
  const Level level = levels_.back();
  levels_.pop_back();
  Helds yields = held(level.region->yields);
  release_after(level.region);
  if (level.owner->kind == Kind::kWhile) {
    const bool again = holds(yields[0]);
    yields.erase(yields.begin());
    if (again) return enter({level.owner, level.region, 0, level.trip + 1}, std::move(yields));
  }
  for (size_t i = 0; i < yields.size(); ++i) values_[level.owner->result(i)] = std::move(yields[i]);
}

Interpreter::Helds Interpreter::held(const std::vector<Value*>& values) const {
  Helds helds;
  for (const Value* value : values) helds.push_back((*this)[value]);
  return helds;
}

template <class Sizes>
Sizes Interpreter::bind(Sizes sizes) const {
  for (int64_t& size : sizes) {
    if (!runtime::is_symbol(size)) continue;
    size = *reinterpret_cast<const int64_t*>(arguments_[runtime::argument_of(size)]->data());
  }
  return sizes;
}

ArrayPtr Interpreter::filled(Type type, int64_t bits) const {
  if (bits == 0) {
    type.extents = bind(type.extents);
    std::ranges::replace(type.extents, runtime::kDynamic, 0);
    const size_t bytes = type.numel() * runtime::size_of(type.dtype);
    ArrayPtr zeros = Array::allocate(std::move(type));
    std::fill_n(zeros->data(), bytes, std::byte{0});
    return zeros;
  }
  // Only a constant has other bits, and it has rank 0.
  ArrayPtr wide = Array::allocate({runtime::is_float(type.dtype) ? float64 : int64, {}});
  std::memcpy(wide->data(), &bits, sizeof(bits));
  if (wide->type().dtype == type.dtype) return wide;
  return runtime::evaluate(Op::kCast, {{&wide}}, {static_cast<int64_t>(type.dtype)});
}

}  // namespace dy2st::ir
