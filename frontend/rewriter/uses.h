// How far a reference to a container's element travels, and whether it is written.
#pragma once

#include <clang/AST/Expr.h>
#include <clang/AST/ParentMap.h>
#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <memory>

#include "frontend/rewriter/functions.h"
#include "frontend/rewriter/types.h"

namespace dy2st::rewriter {

/// The most that is done with a reference.
enum class Use : uint8_t {
  kCopy,    // Its value is taken at once.
  kFollow,  // It is read or written, in ways that the tracer sees.
  kExpose,  // Untraced code may read it.
  kEscape,  // It may outlive its scope or be written unseen, so the container has to be on the
            // host.
};

class Uses {
 public:
  Uses(Types& types, Functions& functions) : types_(types), functions_(functions) {}

  /// Of an lvalue in the function's body, or of what an `operator->` there leads to.
  /// `is_named` says whether a reference variable is bound to it.
  Use of(const clang::Expr* lvalue, const clang::FunctionDecl* function, bool* is_named = nullptr);
  /// Of what a reference variable or parameter is bound to. Null stands for `*this`.
  Use through(const clang::ValueDecl* reference, const clang::FunctionDecl* function);
  const clang::ParentMap& parents_in(const clang::FunctionDecl* function);

 private:
  /// `is_passed_on` says that the call's result refers to the same element.
  Use by_call(const clang::Expr* node, const clang::Expr* given, bool& is_passed_on);

  Types& types_;
  Functions& functions_;
  llvm::DenseMap<const clang::FunctionDecl*, std::unique_ptr<clang::ParentMap>> parents_;
  llvm::DenseMap<std::pair<const clang::ValueDecl*, const clang::FunctionDecl*>, Use> references_;
};

}  // namespace dy2st::rewriter
