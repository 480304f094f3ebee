// Proving that a call depends on nothing but its arguments, so that its host code need not run
// again for arguments like earlier ones. Whatever is not known to be harmless counts against it.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <vector>

#include "frontend/rewriter/unit.h"

namespace dy2st::rewriter {

class Purity {
 public:
  explicit Purity(Unit& unit) : unit_(unit) {}

  /// Whether it, and all that it may call, reaches no variable, file or clock outside the call.
  bool is_pure(const clang::FunctionDecl* function);
  /// The same for a function object, whose members must be values that cannot change.
  bool is_pure(const clang::CXXRecordDecl* record);

 private:
  using FunctionSet = llvm::DenseSet<const clang::FunctionDecl*>;

  /// These add the user's functions that they lead to to `reached_`.
  bool allows_body(const clang::FunctionDecl* function);
  bool allows(const clang::Stmt* statement);
  bool allows_use_of(const clang::ValueDecl* declaration);
  bool allows_call(const clang::FunctionDecl* function);
  bool is_value(clang::QualType type) const;

  Unit& unit_;
  FunctionSet pure_;
  FunctionSet impure_;
  std::vector<const clang::FunctionDecl*> reached_;
};

}  // namespace dy2st::rewriter
