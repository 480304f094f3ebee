// Operations as short assignments, such as `v3 = 0.5 * (s1 + v2)`.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "compiler/codegen/nest.h"
#include "compiler/codegen/placement.h"
#include "compiler/ir/graph.h"
#include "compiler/picture/label.h"

namespace dy2st::picture {

/// The names and the users of a graph's values.
class Values {
 public:
  explicit Values(const ir::Graph& graph);

  /// arg0, ... for arguments, s1, ... for the state of loops, and v1, ... in order of asking.
  std::string name(const ir::Value* value);
  /// Null if there are several uses, or if the graph yields it. A region's yields are uses by its
  /// operation.
  const ir::Operation* only_user(const ir::Value* value) const;
  /// Whether it is tiny arithmetic on which nothing depends but checks.
  bool only_serves_checks(const ir::Operation& operation) const;

 private:
  void find_needed(const ir::Region& region);
  void add_uses(const std::vector<ir::Value*>& values, const ir::Operation* user);

  absl::flat_hash_map<const ir::Value*, std::string> names_;
  absl::flat_hash_map<const ir::Value*, const ir::Operation*> users_;
  absl::flat_hash_set<const ir::Value*> needed_;
  size_t numbered_ = 0;
};

/// Fills one node's label. Constants become literals, inlined values are written out where they are
/// read, and a value that one operation of the same line uses gets no name.
class Listing {
 public:
  Listing(Values& values, const codegen::Placements& placements, Sources& sources)
      : values_(&values), placements_(&placements), label_(sources) {}

  void add(const ir::Operation& operation);
  /// A run of tiny operations, or of calls.
  void add(const std::vector<const ir::Operation*>& operations);
  /// The tiny operations that only give `control` its condition.
  void add_condition(const std::vector<const ir::Operation*>& operations,
                     const ir::Operation& control);
  void add(const codegen::Output& output);
  /// A result of a branch.
  void merge(const ir::Value* result, const ir::Value* taken, const ir::Value* otherwise);
  /// Sets the state of a loop.
  void assign(const ir::Value* state, const ir::Value* value);
  /// An expression for a value, after any rows that it needs.
  std::string text_of(const ir::Value* value) { return operand(value).text; }

  Label& label() { return label_; }
  /// The values from other nodes that it has named, and those that it gives them.
  const std::vector<const ir::Value*>& reads() const { return reads_; }
  const std::vector<const ir::Value*>& results() const { return results_; }
  /// How many operations it has written, not counting views.
  size_t computations() const { return computations_; }

 private:
  struct Expression {
    std::string text;
    /// 0 for one that never needs brackets; higher binds less tightly.
    int looseness = 0;
  };

  Expression operand(const ir::Value* value);
  std::string operand_within(const ir::Value* value, int looseness);
  Expression expression(const ir::Operation& operation);
  Expression choice(const ir::Value* condition, const ir::Value* if_true,
                    const ir::Value* if_false);
  std::string call(const ir::Operation& operation);
  std::string effect(const ir::Operation& operation);
  std::string extent(const ir::Extent& extent);
  std::string window(const ir::Operation& operation);
  /// Keeps an expression for its user if it `may_fold` and is short, and else gives it a row.
  void define(const ir::Value* value, Expression expression, bool may_fold);
  bool is_for_same_line(const ir::Value* value) const;

  Values* values_;
  const codegen::Placements* placements_;
  Label label_;
  absl::flat_hash_map<const ir::Value*, Expression> known_;
  absl::flat_hash_set<const ir::Operation*> run_;
  std::vector<const ir::Value*> reads_;
  std::vector<const ir::Value*> results_;
  size_t computations_ = 0;
};

}  // namespace dy2st::picture
