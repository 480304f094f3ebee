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
    return std::max(Use::kFollow,
                    through(is_object ? nullptr : definition->getParamDecl(index), definition));
  }
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  const QualType parameter = is_object ? QualType() : callee->getParamDecl(index)->getType();
  if (!is_object && !parameter->isReferenceType()) return Use::kEscape;
  const bool is_const = is_object ? method == nullptr || method->isConst() || method->isStatic()
                                  : parameter->getPointeeType().isConstQualified();
  // Of the operands of an assignment or of `<<`, only the first comes back.
  is_passed_on = node->isGLValue() && (!callee->isOverloadedOperator() || call->getArg(0) == given);
  const auto may_point = [&](QualType type) {
    const Layout layout = types_.layout_of(type);
    return layout.text.find_first_of("prx") != std::string::npos;
  };
  const bool is_unseen = kind < Callee::kLibrary || kind == Callee::kUnknown ||
                         callee->getOverloadedOperator() == OO_Call;
  if (made != nullptr && !is_unseen && made->getConstructor()->isCopyConstructor())
    return Use::kCopy;
  if (kind == Callee::kLibrary && !is_unseen)
    return name_of(callee) == "from_memory" ? Use::kEscape : Use::kFollow;
  if (node->isGLValue() ? is_unseen : !node->getType()->isVoidType() && may_point(node->getType()))
    return Use::kEscape;
  if (name_of(callee).starts_with("emplace") && !is_object && object_of(call) != nullptr &&
      may_point(object_type(call)))
    return Use::kEscape;
  if (is_unseen) return is_const ? Use::kExpose : Use::kEscape;
  const bool has_staged_form = callee->getOverloadedOperator() == OO_Equal ||
                               (!is_object && (is_one_of(name_of(callee), {"swap", "exchange"}) ||
                                               name_of(callee).starts_with("emplace")));
  return is_const || kind < Callee::kMutator || given->isXValue() || has_staged_form ? Use::kFollow
                                                                                     : Use::kEscape;
}

Use Uses::of(const Expr* lvalue, const FunctionDecl* function, bool* is_named) {
  Use use = Use::kCopy;
  for (const Stmt* parent = nullptr;; lvalue = cast<Expr>(parent)) {
    parent = parents_in(function).getParent(lvalue);
    if (parent == nullptr) return Use::kEscape;
    if (leads_on(parent, lvalue)) continue;
    const auto* binary = dyn_cast<BinaryOperator>(parent);
    const auto* unary = dyn_cast<UnaryOperator>(parent);
    if ((binary != nullptr && binary->isAssignmentOp() && binary->getLHS() == lvalue) ||
        (unary != nullptr && unary->isIncrementDecrementOp())) {
      use = std::max(use, Use::kFollow);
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
        if (is_named != nullptr) *is_named = true;
        // By the time that untraced code reads a variable, only the element itself is sure to be
        // right.
        return is_local && through(variable, function) <= Use::kFollow ? Use::kFollow
                                                                       : Use::kEscape;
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
  Use use = Use::kCopy;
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
  return references_[{reference, function}] = use;
}

}  // namespace dy2st::rewriter
