// What the rewriter needs to know of a function: whether it is staged, and what calling it does.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <memory>
#include <string>

#include "frontend/rewriter/source.h"
#include "frontend/rewriter/types.h"

namespace dy2st::rewriter {

/// Visits a statement and all that runs as part of it. `visit` says whether to look inside.
void walk(const clang::Stmt* statement, llvm::function_ref<bool(const clang::Stmt*)> visit);
/// Whether `test` holds anywhere in the statement, lambdas' bodies included or not.
bool contains(const clang::Stmt* statement, bool in_lambdas,
              llvm::function_ref<bool(const clang::Stmt*)> test);

enum class Callee : uint8_t {
  kStaged,     // Defined here, with a staged copy.
  kElsewhere,  // A user's, defined in another file: looked up when it is called.
  kLibrary,    // dy2st's own.
  // Without a staged copy, but known to touch only what its arguments lead to:
  kAccessor,  // it reads and writes no number,
  kReader,    // it writes nothing, but may move from an rvalue,
  kMutator,   // it writes its object, and what it takes by non-const reference,
  kWriter,    // it writes through its iterators.
  kUnknown,
};

/// What code that has no staged copy, such as a member initialiser, may do.
enum class Impact : uint8_t { kNone, kReads, kAnything };

/// The obstacle under which a function runs eagerly, since other threads use its tensors.
inline constexpr const char* kUsesOpenMp = "it uses OpenMP";

class Functions {
 public:
  Functions(clang::ASTContext& context, const Source& source, Types& types, bool trust_macros);

  /// Whether the rewriter can add code to the start of its body.
  bool has_hook(const clang::FunctionDecl* function) const;
  /// Why a function with a hook has no staged copy; empty if it has one.
  std::string obstacle(const clang::FunctionDecl* function);
  Callee classify(const clang::FunctionDecl* function);
  /// Whether calling a function object of this type always reaches a staged copy.
  bool has_staged_call(const clang::CXXRecordDecl* record);

  /// The container whose length or memory a call or a construction reaches, if that may be a list
  /// and nothing else would say so. It may be a pointer to it, or a view.
  const clang::Expr* list_reached_by(const clang::Stmt* node);

  bool uses_tensors(const clang::Stmt* statement);
  bool uses_tensors(const clang::FunctionDecl* function);
  /// Whether a loop over tensors is inside the statement, or in a function that it names.
  bool has_inner_tensor_loop(const clang::Stmt* statement);
  Impact impact_of(const clang::Stmt* untraced);
  Impact impact_of_initialisers(const clang::CXXConstructorDecl* constructor);

  /// The same for the users' objects that a standard container or factory may construct.
  Impact impact_of_elements(const clang::FunctionDecl* standard);

  std::string symbol(const clang::FunctionDecl* function) const;
  std::string type_symbol(const clang::CXXRecordDecl* record) const;
  /// Names a virtual function alike in every class that overrides it.
  std::string slot_symbol(const clang::CXXMethodDecl* method) const;

 private:
  std::string find_obstacle(const clang::FunctionDecl* function);
  bool is_tensor_type(clang::QualType type);

  clang::ASTContext& context_;
  const Source& source_;
  Types& types_;
  bool trust_macros_;
  std::unique_ptr<clang::MangleContext> mangler_;
  llvm::DenseMap<const clang::FunctionDecl*, std::string> obstacles_;
  llvm::DenseMap<const clang::FunctionDecl*, bool> tensor_users_;
  llvm::DenseMap<const clang::FunctionDecl*, bool> loop_owners_;
  llvm::DenseMap<const clang::Type*, bool> tensor_types_;
  llvm::DenseMap<const clang::FunctionDecl*, Impact> impacts_;
};

/// For a function of the standard library or of C's.
Callee classify_standard(const clang::FunctionDecl* function);
/// Whether a call never returns and does nothing but report why.
bool stops_program(const clang::FunctionDecl* function);
/// The name by which staged::math knows a function; empty if it does not.
std::string math_name(const clang::FunctionDecl* function);

bool has_static_local(const clang::FunctionDecl* function);
/// The field that a constructor's parameter is copied to, if its initialisers do no more with it.
const clang::FieldDecl* initialised_by(const clang::ParmVarDecl* parameter);
bool is_noexcept(const clang::FunctionDecl* function);
bool is_virtual_call(const clang::CallExpr* call);
std::vector<const clang::CXXMethodDecl*> call_operators(const clang::CXXRecordDecl* record);
/// As in messages.
std::string display_name(const clang::FunctionDecl* function);
/// What a call's token and its callee's frame agree on.
uint32_t callee_id(const clang::FunctionDecl* function);

}  // namespace dy2st::rewriter
