#include "compiler/ir/verifier.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/text.h"
#include "dy2st/error.h"

namespace dy2st::ir {
namespace {

using Definitions = std::vector<std::unique_ptr<Value>>;

void require(bool holds, const char* rule) {
  if (!holds) throw Error(rule);
}

void require_count(const char* what, size_t actual, size_t expected) {
  if (actual == expected) return;
  throw Error(absl::StrCat("the number of ", what, " is ", actual, ", not ", expected));
}

void require_type(const char* what, const Value& value, const Type& expected) {
  if (value.type == expected) return;
  throw Error(absl::StrCat(what, " is ", to_string(value.type), ", not ", to_string(expected)));
}

bool flows_into(const Type& from, const Type& to) {
  return from.dtype == to.dtype &&
         std::ranges::equal(from.extents, to.extents, [](int64_t given, int64_t declared) {
           return given == declared || declared == runtime::kDynamic;
         });
}

void require_flow(const char* what, std::span<Value* const> values, const Definitions& results) {
  require_count(what, values.size(), results.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (flows_into(values[i]->type, results[i]->type)) continue;
    throw Error(absl::StrCat("result ", i, " is ", to_string(results[i]->type), ", but the ", what,
                             " give it ", to_string(values[i]->type)));
  }
}

void verify_primitive(const Operation& operation) {
  require_count("results", operation.results.size(), 1);
  require_type("the result", *operation.result(),
               infer_type(operation.op, operation.operands, operation.attributes));
}

void verify_leaf(const Operation& operation, size_t attributes) {
  require_count("operands", operation.operands.size(), 0);
  require_count("attributes", operation.attributes.size(), attributes);
  require_count("results", operation.results.size(), 1);
}

void verify_constant(const Operation& operation) {
  verify_leaf(operation, 1);
  const DType dtype = operation.result()->type.dtype;
  require_type("the result", *operation.result(), {dtype, {}});
  require(!runtime::is_narrow(dtype), "a narrow dtype has no constants");
  require(operation.attributes[0] == narrow_constant(dtype, operation.attributes[0]),
          "the value does not fit the dtype");
}

void verify_check(const Operation& operation) {
  require_count("attributes", operation.attributes.size(), 1);
  require_count("results", operation.results.size(), 0);
  require(!operation.operands.empty(), "the condition is missing");
  require_type("the condition", *operation.operands[0], {bool_, {}});
  for (const Value* detail : std::span(operation.operands).subspan(1)) {
    require_type("a detail", *detail, {int64, {}});
  }
}

void verify_cond(const Operation& operation) {
  require_count("operands", operation.operands.size(), 1);
  require_type("the condition", *operation.operands[0], {bool_, {}});
  for (const Region& branch : operation.regions) {
    require_count("branch arguments", branch.arguments.size(), 0);
    require_flow("yields", branch.yields, operation.results);
  }
}

void verify_while(const Operation& operation) {
  const Region& body = operation.regions[0];
  require_count("arguments", body.arguments.size(), operation.results.size());
  for (const auto& argument : body.arguments) {
    require_type("an argument", *argument, operation.result(argument->index)->type);
  }
  require_flow("initial values", operation.operands, operation.results);
  require(!body.yields.empty(), "the condition is missing");
  require_type("the condition", *body.yields[0], {bool_, {}});
  require_flow("next values", std::span(body.yields).subspan(1), operation.results);
}

size_t region_count(Kind kind) {
  if (kind == Kind::kCond) return 2;
  return kind == Kind::kWhile ? 1 : 0;
}

void verify_kind(const Operation& operation) {
  require_count("regions", operation.regions.size(), region_count(operation.kind));
  switch (operation.kind) {
    case Kind::kPrimitive:
      verify_primitive(operation);
      break;
    case Kind::kConstant:
      verify_constant(operation);
      break;
    case Kind::kUndefined:
      verify_leaf(operation, 0);
      break;
    case Kind::kCheck:
      verify_check(operation);
      break;
    case Kind::kCall:
      require_count("attributes", operation.attributes.size(), 1);
      require(operation.results.size() <= 1, "a call has several results");
      break;
    case Kind::kCond:
      verify_cond(operation);
      break;
    case Kind::kWhile:
      verify_while(operation);
      break;
  }
}

class Verifier {
 public:
  explicit Verifier(const Graph& graph) : arguments_(&graph.body.arguments) {}

  void verify_region(const Region& region, const Operation* owner) {
    define(region.arguments, nullptr);
    for (const auto& operation : region.operations) verify_operation(*operation);
    current_ = owner;
    require(all_visible(region.yields), "a yielded value is not in scope");
    forget(region.arguments);
    for (const auto& operation : region.operations) forget(operation->results);
  }

  /// The operation under inspection; null for the graph's own arguments and yields.
  const Operation* current() const { return current_; }

 private:
  void verify_operation(const Operation& operation) {
    current_ = &operation;
    require(all_visible(operation.operands), "an operand is not in scope");
    for (const Region& region : operation.regions) verify_region(region, &operation);
    define(operation.results, &operation);
    verify_kind(operation);
    if (operation.kind != Kind::kPrimitive) return;
    for (const int64_t attribute : operation.attributes) verify_symbol(attribute);
  }

  void verify_symbol(int64_t extent) const {
    if (!runtime::is_symbol(extent)) return;
    const size_t index = runtime::argument_of(extent);
    require(index < arguments_->size() && (*arguments_)[index]->type == Type{int64, {}},
            "a symbol is no int64[] argument");
  }

  bool all_visible(const std::vector<Value*>& values) const {
    return std::ranges::all_of(values,
                               [&](const Value* value) { return visible_.contains(value); });
  }

  void define(const Definitions& values, const Operation* producer) {
    int index = 0;
    for (const auto& value : values) {
      require(value->producer == producer && value->index == index,
              "a value has the wrong producer or index");
      for (const int64_t extent : value->type.extents) {
        require(extent >= 0 || !runtime::is_constant(extent), "an extent is negative");
        verify_symbol(extent);
      }
      visible_.insert(value.get());
      ++index;
    }
  }

  void forget(const Definitions& values) {
    for (const auto& value : values) visible_.erase(value.get());
  }

  const Definitions* arguments_;
  absl::flat_hash_set<const Value*> visible_;
  const Operation* current_ = nullptr;
};

}  // namespace

void verify(const Graph& graph) {
  Verifier verifier(graph);
  try {
    verifier.verify_region(graph.body, nullptr);
  } catch (const Error& error) {
    const Operation* culprit = verifier.current();
    const std::string place = culprit == nullptr ? "" : " in `" + print(graph, *culprit) + "`";
    throw Error(absl::StrCat("invalid graph: ", error.what(), place));
  }
}

}  // namespace dy2st::ir
