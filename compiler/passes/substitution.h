#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/ir/graph.h"

namespace dy2st::passes {

/// Replaces uses lazily: a pass that walks in program order calls `apply` on each operand list as
/// it comes to it, so the IR needs no use lists.
class Substitution {
 public:
  /// False if `from` was replaced before.
  bool add(const ir::Value* from, ir::Value* to) { return map_.emplace(from, resolve(to)).second; }
  bool contains(const ir::Value* value) const { return map_.contains(value); }

  ir::Value* resolve(ir::Value* value) const {
    for (auto found = map_.find(value); found != map_.end(); found = map_.find(value)) {
      value = found->second;
    }
    return value;
  }

  void apply(std::vector<ir::Value*>& uses) const {
    for (ir::Value*& use : uses) use = resolve(use);
  }

  /// Keeps a removed op alive, or a new value could take the address of one that is replaced.
  void retire(std::unique_ptr<ir::Operation> operation) {
    retired_.push_back(std::move(operation));
  }

 private:
  absl::flat_hash_map<const ir::Value*, ir::Value*> map_;
  std::vector<std::unique_ptr<ir::Operation>> retired_;
};

}  // namespace dy2st::passes
