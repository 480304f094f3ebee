// The graph IR: SSA with structured control flow. It holds no host pointers.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::ir {

using runtime::Attributes;
using runtime::Op;
using runtime::Type;

struct Operation;

/// The user's source line; an empty file where there is none.
struct Location {
  std::string file;
  int line = 0;
};

/// An immutable tensor: an operation's result or a region's argument.
struct Value {
  Type type;
  Operation* producer = nullptr;  // Null for an argument.
  int index = 0;                  // Among its producer's results or its region's arguments.
};

/// Operations in the order they run. They may use the values of enclosing regions.
struct Region {
  std::vector<std::unique_ptr<Value>> arguments;
  std::vector<std::unique_ptr<Operation>> operations;
  std::vector<Value*> yields;

  Value* add_argument(Type type);
};

enum class Kind : uint8_t {
  /// `op` with `attributes`.
  kPrimitive,
  /// Rank 0, and not narrow. Its one attribute is the integer, or the bits of the float as a
  /// double.
  kConstant,
  /// A value that the path yielding it never reads. Its run-time extents are 0.
  kUndefined,
  /// (bool[] ok, int64[] details...) {id}. Ends the run unless `ok`. Checks keep their order, and
  /// are never speculated or dropped. In `message`, $0, $1, ... stand for the details.
  kCheck,
  /// (operands...) {id}, with at most one result. Calls the host, which may end the run. It keeps
  /// its place among the checks and the other calls. `message` says what it is for.
  kCall,
  /// (bool[]). Runs the first or else the second region; the results are what that yields.
  kCond,
  /// (initial values...). Runs its region, which yields (bool[] again, next values...), once and
  /// then for as long as `again` holds. The results are the last values yielded. A loop that may
  /// not run at all stands in a cond.
  kWhile,
};

/// Where a yield or an initial value has a constant extent, the type it flows into may have a
/// run-time one.
struct Operation {
  Kind kind = Kind::kPrimitive;
  Op op = Op::kCast;
  std::vector<Value*> operands;
  Attributes attributes;
  std::string message;
  std::vector<Region> regions;
  std::vector<std::unique_ptr<Value>> results;
  Location location;

  Value* result(size_t index = 0) const { return results[index].get(); }
  Value* add_result(Type type);
};

/// A check or a call.
inline bool has_effect(const Operation& operation) {
  return operation.kind == Kind::kCheck || operation.kind == Kind::kCall;
}

/// A function from the arguments of `body` to its yields. Its symbols must have the values that
/// SymbolLimits allows.
struct Graph {
  Region body;
};

struct OpCounts {
  int ops = 0;
  int while_ops = 0;
  int cond_ops = 0;
};
OpCounts count_ops(const Graph& graph);

}  // namespace dy2st::ir
