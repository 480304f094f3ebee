#include "frontend/rewriter/uses.h"

#include <algorithm>

#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.

namespace {

/// Whether `parent` is the same object as `child`, a part of it, or a pointer on the way to one.
bool leads_on(const Stmt* parent, const Expr* child) {
  if (const auto* conversion = dyn_cast<CastExpr>(parent)) {
    return conversion->isGLValue() ||
           (isa<ImplicitCastExpr>(parent) && conversion->getType()->isPointerType() &&
            conversion->getCastKind() != CK_LValueToRValue);
  }
  if (const auto* choice = dyn_cast<ConditionalOperator>(parent))
    return choice->isGLValue() && choice->getCond() != child;
  if (const auto* pair = dyn_cast<BinaryOperator>(parent))
    return pair->isCommaOp() && pair->getRHS() == child;
  if (const auto* unary = dyn_cast<UnaryOperator>(parent)) return unary->getOpcode() == UO_Deref;
  return isa<ParenExpr, FullExpr, MemberExpr, ArraySubscriptExpr>(parent);
}

}  // namespace

const ParentMap& Uses::parents_in(const FunctionDecl* function) {
  std::unique_ptr<ParentMap>& parents = parents_[function];
  if (!parents) parents = std::make_unique<ParentMap>(function->getBody());
  return *parents;
}

Use Uses::by_call(const Expr* node, const Expr* given, bool& is_passed_on) {
  const auto* call = dyn_cast<CallExpr>(node);
  const auto* made = dyn_cast<CXXConstructExpr>(node);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : made->getConstructor();
  const llvm::ArrayRef<const Expr*> arguments =
      call != nullptr ? arguments_of(call) : llvm::ArrayRef(made->getArgs(), made->getNumArgs());
  const auto index = static_cast<unsigned>(llvm::find(arguments, given) - arguments.begin());
  const bool is_object = index == arguments.size();
  if (callee == nullptr || (!is_object && index >= callee->getNumParams())) return Use::kEscape;
  const Callee kind = functions_.classify(callee);
  const FunctionDecl* definition = callee->getDefinition();
  if (kind == Callee::kStaged && call != nullptr && !is_virtual_call(call)) {
    return through(is_object ? nullptr : definition->getParamDecl(index), definition);
  }
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  const QualType parameter = is_object ? QualType() : callee->getParamDecl(index)->getType();
  if (!is_object && !parameter->isReferenceType()) return Use::kEscape;
  const bool is_const = is_object ? method == nullptr || method->isConst() || method->isStatic()
                                  : parameter->getPointeeType().isConstQualified();
  // Of the operands of an assignment or of `<<`, only the first comes back.
  is_passed_on = node->isGLValue() && (!callee->isOverloadedOperator() || call->getArg(0) == given);
  if (kind == Callee::kLibrary) {
    if (name_of(callee) == "from_memory") return Use::kEscape;
    return is_const ? Use::kRead : Use::kAssign;
  }
  const Layout result = node->getType()->isVoidType() || node->isGLValue()
                            ? Layout{}
                            : types_.layout_of(node->getType());
  const bool may_point =
      result.has_references || result.is_opaque || result.text.find("p ") != std::string::npos;
  if (may_point || (kind < Callee::kAccessor && node->isGLValue())) return Use::kEscape;
  if (is_const || kind == Callee::kAccessor) return Use::kRead;
  if (kind == Callee::kReader) return given->isXValue() ? Use::kAssign : Use::kRead;
  return kind == Callee::kMutator ? Use::kAssign : Use::kShare;
}

Use Uses::of(const Expr* lvalue, const FunctionDecl* function) {
  Use use = Use::kRead;
  for (const Stmt* parent = nullptr;; lvalue = cast<Expr>(parent)) {
    parent = parents_in(function).getParent(lvalue);
    if (parent == nullptr) return Use::kEscape;
    if (leads_on(parent, lvalue)) continue;
    const auto* binary = dyn_cast<BinaryOperator>(parent);
    const auto* unary = dyn_cast<UnaryOperator>(parent);
    if ((binary != nullptr && binary->isAssignmentOp() && binary->getLHS() == lvalue) ||
        (unary != nullptr && unary->isIncrementDecrementOp())) {
      use = std::max(use, Use::kAssign);
      if (cast<Expr>(parent)->isGLValue()) continue;
      return use;
    }
    if (isa<CallExpr, CXXConstructExpr>(parent)) {
      bool is_passed_on = false;
      use = std::max(use, by_call(cast<Expr>(parent), lvalue, is_passed_on));
      if (is_passed_on && use != Use::kEscape) continue;
      return use;
    }
    if (const auto* declarations = dyn_cast<DeclStmt>(parent)) {
      for (const Decl* declared : declarations->decls()) {
        const auto* variable = dyn_cast<VarDecl>(declared);
        if (variable == nullptr || variable->getInit() != lvalue) continue;
        const bool is_local = variable->hasLocalStorage() &&
                              variable->getType()->isReferenceType() && !variable->isImplicit();
        return is_local ? std::max(use, through(variable, function)) : Use::kEscape;
      }
    }
    const bool is_done = isa<CastExpr>(parent) ? !lvalue->getType()->isPointerType()
                                               : (binary != nullptr && binary->isCommaOp()) ||
                                                     !isa<Expr, ReturnStmt, DeclStmt>(parent);
    return is_done ? use : Use::kEscape;
  }
}

Use Uses::through(const ValueDecl* reference, const FunctionDecl* function) {
  const auto [known, is_new] = references_.try_emplace({reference, function}, Use::kEscape);
  if (!is_new) return known->second;
  Use use = Use::kRead;
  walk(function->getBody(), [&](const Stmt* node) {
    const auto* name = dyn_cast<DeclRefExpr>(node);
    const auto* binding = name != nullptr ? dyn_cast<BindingDecl>(name->getDecl()) : nullptr;
    const bool is_it =
        reference == nullptr
            ? isa<CXXThisExpr>(node)
            : name != nullptr &&
                  (name->getDecl() == reference ||
                   (binding != nullptr && binding->getDecomposedDecl() == reference));
    if (is_it) use = std::max(use, of(cast<Expr>(node), function));
    return true;
  });
  return references_[{reference, function}] = use == Use::kAssign ? Use::kShare : use;
}

}  // namespace dy2st::rewriter
