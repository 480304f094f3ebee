#include "absl/container/flat_hash_map.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/substitution.h"
#include "runtime/windows.h"

namespace dy2st::passes {
namespace {

using ir::Op;
using ir::Value;

class Fuser {
 public:
  bool run(ir::Graph& graph) {
    count_uses(graph.body);
    fuse(graph.body);
    return changed_;
  }

 private:
  void count_uses(const ir::Region& region) {
    for (const Value* value : region.yields) ++uses_[value];
    for (const auto& operation : region.operations) {
      for (const Value* value : operation->operands) ++uses_[value];
      for (const ir::Region& nested : operation->regions) count_uses(nested);
    }
  }

  /// The convolution of which this is the only reader, and the relu; or null.
  Value* rectified_by(const ir::Operation& operation) const {
    if (operation.kind != ir::Kind::kPrimitive || operation.op != Op::kMaximum) return nullptr;
    Value* x = operation.operands[0];
    const bool fits = ir::produced_by(x, Op::kConvolve) != nullptr && uses_.at(x) == 1 &&
                      ir::constant_bits(operation.operands[1]) == 0;
    return fits ? x : nullptr;
  }

  void fuse(ir::Region& region) {
    for (auto& operation : region.operations) {
      Value* convolved = rectified_by(*operation);
      substitution_.apply(operation->operands);
      for (ir::Region& nested : operation->regions) fuse(nested);
      if (convolved == nullptr) continue;
      convolved->producer->attributes[runtime::kIsRectified] = 1;
      changed_ |= substitution_.add(operation->result(), convolved);
    }
    substitution_.apply(region.yields);
  }

  absl::flat_hash_map<const Value*, int> uses_;
  Substitution substitution_;
  bool changed_ = false;
};

}  // namespace

bool fuse_rectifiers(ir::Graph& graph) { return Fuser().run(graph); }

}  // namespace dy2st::passes
