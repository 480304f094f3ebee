// How far a reference to a container's element travels, and whether it is written.
#pragma once

#include <clang/AST/Expr.h>
#include <clang/AST/ParentMap.h>
#include <llvm/ADT/DenseMap.h>

#include <memory>

#include "dy2st/staged/use.h"
#include "frontend/rewriter/functions.h"
#include "frontend/rewriter/types.h"

namespace dy2st::rewriter {

using staged::Use;

class Uses {
 public:
  Uses(Types& types, Functions& functions) : types_(types), functions_(functions) {}

  /// Of an lvalue in the function's body, or of what an `operator->` there leads to.
  Use of(const clang::Expr* lvalue, const clang::FunctionDecl* function);
  /// Of what a reference variable or parameter is bound to. Null stands for `*this`.
  Use through(const clang::ValueDecl* reference, const clang::FunctionDecl* function);
  const clang::ParentMap& parents_in(const clang::FunctionDecl* function);

 private:
  /// `is_passed_on` says that the call's result refers to the same element.
  Use by_call(const clang::Expr* call, const clang::Expr* given, bool& is_passed_on);

  Types& types_;
  Functions& functions_;
  llvm::DenseMap<const clang::FunctionDecl*, std::unique_ptr<clang::ParentMap>> parents_;
  llvm::DenseMap<std::pair<const clang::ValueDecl*, const clang::FunctionDecl*>, Use> references_;
};

}  // namespace dy2st::rewriter
