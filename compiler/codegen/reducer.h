// The arithmetic of the reductions and of products, apart from any loop.
#pragma once

#include <vector>

#include "compiler/codegen/code.h"
#include "compiler/codegen/index.h"
#include "compiler/ir/graph.h"
#include "dy2st/dtype.h"

namespace dy2st::codegen {

/// What is known of some terms: their sum, their greatest key, or that and its position. Each lane
/// stands alone.
///
/// Floats are compared by integer keys. That takes one instruction a term where IEEE's `maximum`
/// takes several, and gives NaN and -0 their places in the order.
using Partial = llvm::SmallVector<llvm::Value*, 2>;

class Reducer {
 public:
  Reducer(Code& code, const ir::Operation& operation);

  Partial empty(int lanes) const;
  /// Takes in one more term, the product of `factors`, which comes after the others.
  Partial add(const Partial& partial, llvm::ArrayRef<llvm::Value*> factors, const Index& position,
              Lanes lanes) const;
  Partial combine(const Partial& a, const Partial& b) const;
  /// Folds the lanes of each row in halves. The result has a lane for each row, and their number is
  /// a power of two.
  Partial fold(std::vector<Partial> rows) const;
  /// In the type in which blocks are combined.
  Partial widen(Partial block) const;
  llvm::Value* finish(const Partial& partial) const;

  /// Combines a scalar partial of a total into `cell`, which other threads may be doing too.
  void combine_atomically(const Partial& partial, llvm::Value* cell) const;

 private:
  bool sums() const { return op_ == ir::Op::kSum || op_ == ir::Op::kMatmul; }
  bool finds_position() const { return op_ == ir::Op::kArgMax || op_ == ir::Op::kArgMin; }
  bool minimizes() const { return op_ == ir::Op::kMin || op_ == ir::Op::kArgMin; }
  llvm::Type* key_type(int lanes) const;
  llvm::Value* key_of(llvm::Value* term) const;
  llvm::Value* term_of(llvm::Value* key) const;
  llvm::Value* flip_negatives(llvm::Value* bits) const;
  llvm::Value* nan_count(int lanes) const;
  Partial select(llvm::Value* condition, const Partial& a, const Partial& b) const;
  Partial fold_once(const Partial& a, const Partial* b, int width) const;

  Code* code_;
  ir::Op op_;
  DType dtype_;
  DType position_dtype_;
};

}  // namespace dy2st::codegen
