#include "frontend/rewriter/packs.h"

#include <algorithm>

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.

namespace {

bool needs_no_staging(const Expr* node, Types& types, Functions& functions) {
  if (isa<LambdaExpr, CXXNewExpr, CXXDeleteExpr, CXXDefaultArgExpr>(node)) return false;
  const auto* binary = dyn_cast<BinaryOperator>(node);
  const auto* unary = dyn_cast<UnaryOperator>(node);
  if ((binary != nullptr && binary->isAssignmentOp()) ||
      (unary != nullptr && unary->isIncrementDecrementOp())) {
    return false;
  }
  if (node->isPRValue() && !node->getType()->isVoidType() &&
      !node->getType()->isPlaceholderType()) {
    const Layout layout = types.layout_of(node->getType());
    const bool is_literal =
        isa<IntegerLiteral, FloatingLiteral, CXXBoolLiteralExpr>(node->IgnoreImpCasts());
    if (layout.has_effects || (layout.has_numbers && !layout.has_only_lists() && !is_literal))
      return false;
  }
  const auto* call = dyn_cast<CallExpr>(node);
  const auto* made = dyn_cast<CXXConstructExpr>(node);
  if (call == nullptr && made == nullptr) return true;
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : made->getConstructor();
  if (callee == nullptr || (call != nullptr && is_virtual_call(call))) return false;
  const Callee kind = functions.classify(callee);
  if (kind == Callee::kStaged) return made == nullptr;
  return kind == Callee::kAccessor ||
         (kind == Callee::kLibrary &&
          std::ranges::all_of(callee->parameters(), [](const ParmVarDecl* p) {
            const QualType type = p->getType().getNonReferenceType();
            return type->isArithmeticType() ||
                   is_library(type, {"Tensor", "Operand", "RaggedOperand", "Index", "Handle"});
          }));
}

}  // namespace

std::vector<Span> expansions_in(const FunctionDecl* function, const Source& source) {
  std::vector<Span> spans;
  const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  walk(pattern != nullptr ? pattern->getBody() : nullptr, [&](const Stmt* node) {
    if (!isa<PackExpansionExpr, CXXFoldExpr>(node)) return true;
    spans.push_back(source.span(node->getSourceRange()));
    return false;
  });
  return spans;
}

bool is_from_pack(const ParmVarDecl* parameter) {
  const FunctionDecl* pattern =
      cast<FunctionDecl>(parameter->getDeclContext())->getTemplateInstantiationPattern();
  return pattern != nullptr &&
         std::ranges::any_of(pattern->parameters(), [&](const ParmVarDecl* p) {
           return p->isParameterPack() && p->getIdentifier() == parameter->getIdentifier();
         });
}

bool can_keep_expansions(const FunctionDecl* function, const Source& source, Types& types,
                         Functions& functions) {
  const std::vector<Span> spans = expansions_in(function, source);
  const auto is_expanded = [&](Span tokens) {
    return std::ranges::any_of(spans, [&](Span span) { return span.contains(tokens); });
  };
  const Span body = source.span(function->getBody()->getSourceRange());
  for (size_t i = body.begin; i < body.end; ++i) {
    if (source.token(i).is(tok::ellipsis) && !is_expanded({i, i + 1}) &&
        !source.token(i - 2).is(tok::kw_catch) && !source.token(i - 1).is(tok::kw_sizeof)) {
      return false;
    }
  }
  const bool copies_objects =
      std::ranges::any_of(function->parameters(), [&](const ParmVarDecl* p) {
        const Layout layout = types.layout_of(p->getType());
        return ((layout.has_numbers && !layout.has_only_lists()) || layout.has_effects) &&
               is_from_pack(p);
      });
  return !function->isVariadic() && !copies_objects &&
         (spans.empty() || !contains(function->getBody(), true, [&](const Stmt* node) {
            return isa<Expr>(node) && is_expanded(source.span(node->getSourceRange())) &&
                   !needs_no_staging(cast<Expr>(node), types, functions);
          }));
}

}  // namespace dy2st::rewriter
