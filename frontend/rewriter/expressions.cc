#include <llvm/Support/SaveAndRestore.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "dy2st/staged/way.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

const Expr* bare(const Expr* node) {
  while (true) {
    if (const auto* full = dyn_cast<FullExpr>(node)) {
      node = full->getSubExpr();
    } else if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(node)) {
      node = bound->getSubExpr();
    } else {
      return node;
    }
  }
}

const Expr* as_written(const Expr* node) {
  while (true) {
    node = bare(node);
    if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(node)) {
      node = temporary->getSubExpr();
      continue;
    }
    const auto* conversion = dyn_cast<ImplicitCastExpr>(node);
    if (conversion == nullptr) break;
    if (conversion->getCastKind() == CK_ConstructorConversion ||
        conversion->getCastKind() == CK_UserDefinedConversion) {
      return nullptr;
    }
    node = conversion->getSubExpr();
  }
  const bool is_made_up =
      isa<InitListExpr, CXXStdInitializerListExpr, CXXDefaultArgExpr, CXXDefaultInitExpr>(node) ||
      (isa<CXXConstructExpr>(node) && !isa<CXXTemporaryObjectExpr>(node));
  return is_made_up ? nullptr : node;
}

std::string Printer::with(const Stmt* node, std::vector<Piece> pieces) const {
  return unit_.splice(unit_.span(node), std::move(pieces));
}

Span Printer::expansion_of(const Stmt* node) const {
  const auto found =
      std::ranges::find_if(expansions_, [&](Span span) { return span.contains(unit_.span(node)); });
  return found != expansions_.end() ? *found : Span{};
}

std::string Printer::verbatim(const Stmt* node) const {
  const Span expansion = expansion_of(node);
  return unit_.copy(expansion.empty() ? unit_.span(node) : expansion);
}

Piece Printer::piece(const Expr* node, std::string text) const {
  if (!expansion_of(node).empty()) return {};
  const auto* self = dyn_cast<CXXThisExpr>(node->IgnoreImpCasts());
  if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(node) || (self != nullptr && self->isImplicit())) {
    return {};
  }
  return {unit_.span(node), std::move(text)};
}

std::string Printer::what(const char* verb, const Expr* node) const {
  constexpr size_t kLongest = 48;
  const Span span = unit_.span(node);
  std::string text;
  for (size_t i = span.begin; i < span.end && text.size() <= kLongest; ++i) {
    StrAppend(&text, i > span.begin && unit_.source.token(i).hasLeadingSpace() ? " " : "",
              unit_.source.spelling(i));
  }
  if (text.size() > kLongest) text = text.substr(0, kLongest) + "...";
  return quoted(*verb == '\0' ? text : StrCat(verb, " `", text, "`"));
}

void Printer::untraced(Impact impact, const std::string& description) {
  if (impact == Impact::kReads)
    StrAppend(&prelude_, kStaged, "observe_all(", quoted(description), "); ");
  if (impact == Impact::kAnything) {
    StrAppend(&prelude_, kStaged, "effect(", frame_, ", ", quoted(description), "); ");
  }
}

void Printer::untraced_callee(const FunctionDecl* callee, Callee kind) {
  if (!in_std(callee)) return;
  if (kind == Callee::kReader || kind == Callee::kMutator) {
    untraced(unit_.functions.impact_of_elements(callee),
             "a member initialiser or destructor of an element");
  }
  const auto* constructor = dyn_cast<CXXConstructorDecl>(callee);
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  const bool starts_thread =
      name_of(callee) == "async" ||
      (method != nullptr && (constructor != nullptr || name_of(callee) == "emplace_back") &&
       mentions(method->getFunctionObjectParameterType(), [](const CXXRecordDecl* type) {
         return in_std(type) && is_one_of(name_of(type), {"thread", "jthread"});
       }));
  if (!starts_thread || callee->getNumParams() == 0 || prelude_.find("Eager ") != std::string::npos)
    return;
  // The thread may only be given tensors that are no part of the trace.
  eager_ = fresh("eager");
  StrAppend(&prelude_, "const ", kStaged, "Eager ", eager_, "(\"starting a thread\"); ");
}

std::string Printer::discarded(const Expr* node) {
  const Expr* inner = bare(node)->IgnoreParens();
  if (const auto* conversion = dyn_cast<CastExpr>(inner);
      conversion != nullptr && conversion->getCastKind() == CK_ToVoid) {
    return discarded(conversion->getSubExpr());
  }
  std::string text;
  if (inner->isPRValue() && unit_.types.is_number(inner->getType())) {
    text = value(inner);
  } else if (inner->isPRValue() && inner->getType()->isRecordType()) {
    text = tracked(inner);
  } else {
    text = native(inner);
  }
  return StrCat("static_cast<void>(", text, ")");
}

std::string Printer::tracked(const Expr* node) {
  const Layout contents = unit_.types.layout_of(node->getType());
  if ((!contents.has_numbers && !contents.has_effects) || as_written(node) == nullptr ||
      (isa<LambdaExpr>(as_written(node)) && !cast<LambdaExpr>(as_written(node))->isMutable())) {
    return object(node, {});
  }
  const std::string carry = new_carry();
  return Substitute("$0Temporary($1, $2, &$3).get()", kStaged, object(node, {carry}),
                    layout(node->getType()), carry);
}

std::string Printer::temporary(const MaterializeTemporaryExpr* node, bool is_tracked) {
  const Expr* inner = node->getSubExpr();
  if (node->getExtendingDecl() != nullptr) return object(inner, {});
  if (inner->getType()->isRecordType()) return tracked(inner);
  if (!is_tracked || !unit_.types.is_number(inner->getType()) ||
      (is_constant(inner) && node->getType().isConstQualified())) {
    return native(inner);
  }
  return Substitute("$0NumberTemporary($1).get()", kStaged, value(inner));
}

std::string Printer::native(const Expr* node) {
  if (node == whole_) {
    const llvm::SaveAndRestore inside(whole_, static_cast<const Expr*>(nullptr));
    return Substitute("$0whole($1, $2)", kStaged, native(node), what("this use of", node));
  }
  if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(node)) {
    untraced(unit_.functions.impact_of(node), "a default value");
    return "";
  }
  if (node == element_) return element_text_;
  if (node->isPRValue() && unit_.types.is_number(node->getType()))
    return host(node, "the value of");
  if (node->isPRValue() && node->getType()->isRecordType()) return object(node, {});
  return native_parts(node);
}

std::string Printer::native_parts(const Expr* node) {
  if (!expansion_of(node).empty()) return verbatim(node);
  node = bare(node);
  if (node == element_) return element_text_;
  if (const auto* called = dyn_cast<CallExpr>(node)) return call(called, {});
  if (const auto* made = dyn_cast<MaterializeTemporaryExpr>(node)) return temporary(made, false);
  if (const auto* choice = dyn_cast<ConditionalOperator>(node)) return conditional(choice);
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(node)) return subscript(element);
  if (const auto* lambda = dyn_cast<LambdaExpr>(node)) return closure(lambda);
  if (const auto* made = dyn_cast<CXXConstructExpr>(node)) return construct(made, {});
  if (const auto* name = dyn_cast<PredefinedExpr>(node)) {
    const bool is_portable = name->getIdentKind() == PredefinedIdentKind::Func;
    return is_portable || in_stop_ ? quoted(name->getFunctionName()->getString())
                                   : frame_ + "_name";
  }
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(node)) {
    return native_parts(rewritten->getDecomposedForm().InnerBinOp->IgnoreImplicit());
  }
  if (const auto* list = dyn_cast<InitListExpr>(node)) return object(list, {});
  const auto* type_query = dyn_cast<CXXTypeidExpr>(node);
  if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, SubstNonTypeTemplateParmExpr, OffsetOfExpr>(
          node) ||
      (type_query != nullptr && !type_query->isPotentiallyEvaluated())) {
    return verbatim(node);
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(node)) {
    if (operation->isAssignmentOp()) return assignment(node, operation->getLHS());
    if (operation->isCommaOp()) {
      return StrCat("(", discarded(operation->getLHS()), ", ", native(operation->getRHS()), ")");
    }
  }
  if (const auto* operation = dyn_cast<UnaryOperator>(node)) {
    const Expr* operand = operation->getSubExpr();
    if (operation->isIncrementDecrementOp()) return assignment(node, operand);
    if (operation->getOpcode() == UO_Deref && node != addressed_) {
      return with(node, {piece(operand, pointer(operand))});
    }
    if (operation->getOpcode() == UO_AddrOf) addressed_ = operand->IgnoreParens();
  }
  if (const auto* member = dyn_cast<MemberExpr>(node); member != nullptr && member->isArrow()) {
    return with(node, {piece(member->getBase(), pointer(member->getBase()))});
  }
  if (const auto* conversion = dyn_cast<CastExpr>(node)) {
    const Expr* operand = conversion->getSubExpr();
    if (conversion->getCastKind() == CK_ToVoid) return discarded(operand);
    if (isa<ImplicitCastExpr>(node) && node->isXValue() && operand->isLValue() &&
        !copies_returned_) {
      return StrCat("::std::move(", native(operand), ")");
    }
  }
  if (const auto* raising = dyn_cast<CXXThrowExpr>(node)) return thrown(raising);
  if (isa<CXXNewExpr, CXXDeleteExpr>(node)) untraced(Impact::kAnything, "`new` or `delete`");
  if (isa<ArrayInitLoopExpr>(node)) untraced(Impact::kReads, "copying an array");
  if (isa<AtomicExpr, VAArgExpr>(node)) untraced(Impact::kAnything, "a compiler built-in");
  std::vector<Piece> pieces;
  for (const Stmt* child : node->children()) {
    const auto* operand = dyn_cast_or_null<Expr>(child);
    if (operand != nullptr) pieces.push_back(piece(operand, native(operand)));
  }
  return with(node, std::move(pieces));
}

std::string Printer::pointer(const Expr* node) {
  const Expr* inner = node->IgnoreParenImpCasts();
  if (isa<CXXThisExpr, CXXOperatorCallExpr>(inner) || !inner->getType()->isPointerType() ||
      inner->getType()->isFunctionPointerType()) {
    return native(node);
  }
  return StrCat(kStaged, "not_null(", native(node), ")");
}

std::string Printer::subscript(const ArraySubscriptExpr* node) {
  const Expr* base = node->getBase();
  const Expr* index = node->getIdx();
  const auto* array = unit_.context.getAsConstantArrayType(base->IgnoreImpCasts()->getType());
  const bool is_checked = array != nullptr && array->getZExtSize() > 1 && node != addressed_;
  const std::string container = native(base);
  const std::string position =
      unit_.types.is_number(index->getType()) ? host(index, "the index", true) : native(index);
  if (is_checked && !is_constant(index)) {
    return Substitute("$0Indexed($1).at($2)", kStaged, container, position);
  }
  return with(node, {piece(base, container), piece(index, position)});
}

std::string Printer::conditional(const ConditionalOperator* node) {
  const Expr* test = node->getCond();
  if (!node->getType()->isVoidType()) {
    std::string chooses = host(test, "choosing by");
    if (const int first = sides(node); first != staged::kNoWay) {
      chooses =
          Substitute("$0take_side($1, $2, static_cast<bool>($3))", kStaged, frame_, first, chooses);
    }
    return with(node,
                {piece(test, chooses), piece(node->getTrueExpr(), native(node->getTrueExpr())),
                 piece(node->getFalseExpr(), native(node->getFalseExpr()))});
  }
  const std::string text = either(
      node, [&](const Expr* side) { return evaluate([&] { return discarded(side) + ";"; }); });
  return Substitute("[&] { $0 $1leave_dead_path($2); }()", text, kStaged, frame_);
}

std::string Printer::either(const ConditionalOperator* node,
                            llvm::function_ref<std::string(const Expr*)> side) {
  const std::string name = fresh("if");
  const std::string test = condition(node->getCond(), name + "_test");
  const std::string then = guarded(name, [&] { return side(node->getTrueExpr()); });
  const std::string otherwise = guarded(name, [&] { return side(node->getFalseExpr()); });
  return if_statement(name, test, sides(node), then, otherwise);
}

std::string Printer::closure(const LambdaExpr* node) {
  std::vector<Piece> pieces;
  std::string checks;
  const auto* init = node->capture_init_begin();
  for (const LambdaCapture& capture : node->captures()) {
    const Expr* captured = *init++;
    if (node->isInitCapture(&capture)) {
      pieces.push_back(piece(captured, native(captured)));
    } else if (capture.getCaptureKind() == LCK_StarThis) {
      StrAppend(&checks, kStaged, "observe_all(\"capturing `*this`\"), ");
    } else if (capture.getCaptureKind() == LCK_ByCopy) {
      const ValueDecl* variable = capture.getCapturedVar();
      const QualType type = variable->getType().getNonReferenceType();
      if (type->isFunctionType() || !unit_.types.layout_of(type).has_numbers) continue;
      StrAppend(&checks, Substitute("$0capture($0Object($1, $2), \"capturing `$1` by copy\"), ",
                                    kStaged, variable->getNameAsString(), layout(type)));
    }
  }
  const std::string text = with(node, std::move(pieces));
  return checks.empty() ? text : StrCat("(", checks, text, ")");
}

}  // namespace dy2st::rewriter
