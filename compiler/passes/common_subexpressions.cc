#include <iterator>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/substitution.h"

namespace dy2st::passes {
namespace {

using ir::Kind;
using ir::Operation;

/// Compares ops by what they compute. Checks are equal if their conditions are.
struct Computation {
  const Operation* operation;

  auto key() const {
    return std::tie(operation->op, operation->operands, operation->attributes,
                    operation->result()->type.dtype);
  }
  bool is_check() const { return operation->kind == Kind::kCheck; }

  bool operator==(const Computation& other) const {
    if (operation->kind != other.operation->kind) return false;
    return is_check() ? operation->operands[0] == other.operation->operands[0]
                      : key() == other.key();
  }

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Computation& self) {
    if (self.is_check()) return Hash::combine(std::move(hash), self.operation->operands[0]);
    return Hash::combine(std::move(hash), self.key());
  }
};

class Merger {
 public:
  bool run(ir::Graph& graph) {
    visit(graph.body, 0);
    auto& operations = graph.body.operations;
    operations.insert(operations.begin(), std::make_move_iterator(constants_.begin()),
                      std::make_move_iterator(constants_.end()));
    return changed_;
  }

 private:
  void visit(ir::Region& region, int depth) {
    for (auto& operation : std::exchange(region.operations, {})) {
      substitution_.apply(operation->operands);
      for (ir::Region& inner : operation->regions) visit(inner, depth + 1);
      if (merge_with_earlier(*operation)) {
        changed_ = true;
        substitution_.retire(std::move(operation));
      } else if (operation->kind == Kind::kConstant) {
        changed_ = changed_ || depth > 0;
        constants_.push_back(std::move(operation));
      } else {
        region.operations.push_back(std::move(operation));
      }
    }
    substitution_.apply(region.yields);
    for (const auto& operation : region.operations) {
      if (is_mergeable(*operation)) available_.erase({operation.get()});
    }
  }

  /// An undefined value costs nothing where it stands, and might if it were shared.
  static bool is_mergeable(const Operation& operation) {
    return operation.regions.empty() && operation.kind != Kind::kUndefined &&
           operation.kind != Kind::kCall;
  }

  bool merge_with_earlier(const Operation& operation) {
    if (!is_mergeable(operation)) return false;
    const auto [earlier, is_first] = available_.insert({&operation});
    if (is_first) return false;
    if (!earlier->is_check()) substitution_.add(operation.result(), earlier->operation->result());
    return true;
  }

  absl::flat_hash_set<Computation> available_;
  std::vector<std::unique_ptr<Operation>> constants_;
  Substitution substitution_;
  bool changed_ = false;
};

}  // namespace

bool merge_common_subexpressions(ir::Graph& graph) { return Merger().run(graph); }

}  // namespace dy2st::passes
