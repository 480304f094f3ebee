#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrCat;
using absl::Substitute;

namespace {

/// Null for an operator that staged::Operator does not have.
const char* operator_name(BinaryOperatorKind kind) {
  static const std::map<BinaryOperatorKind, const char*> kNames = {
      {BO_Add, "kAdd"}, {BO_Sub, "kSub"}, {BO_Mul, "kMul"}, {BO_Div, "kDiv"},
      {BO_Rem, "kRem"}, {BO_Shl, "kShl"}, {BO_Shr, "kShr"}, {BO_And, "kAnd"},
      {BO_Or, "kOr"},   {BO_Xor, "kXor"}, {BO_EQ, "kEQ"},   {BO_NE, "kNE"},
      {BO_LT, "kLT"},   {BO_LE, "kLE"},   {BO_GT, "kGT"},   {BO_GE, "kGE"}};
  const auto it = kNames.find(kind);
  return it == kNames.end() ? nullptr : it->second;
}

std::string staged_operator(BinaryOperatorKind kind) {
  return StrCat(kStaged, "Operator::", operator_name(kind));
}

}  // namespace

std::string spelled(QualType builtin) {
  return builtin->isBooleanType() ? "bool"
                                  : builtin.getCanonicalType().getUnqualifiedType().getAsString();
}

bool Printer::is_staged_lvalue(const Expr* node) const {
  return unit_.types.is_number(node->getType()) && node->isOrdinaryOrBitFieldObject() &&
         !node->refersToBitField();
}

bool Printer::is_constant(const Expr* node) const {
  if (!unit_.types.is_number(node->getType())) return false;
  if (isa<ConstantExpr>(node)) return true;
  // A call of the user's would meet its hook, so it is staged like any other.
  Expr::EvalResult result;
  return node->EvaluateAsRValue(result, unit_.context) && !result.HasSideEffects &&
         !contains(node, false, [&](const Stmt* part) {
           const auto* call = dyn_cast<CallExpr>(part);
           return part == element_ || (call != nullptr && call->getDirectCallee() != nullptr &&
                                       unit_.functions.has_hook(call->getDirectCallee()));
         });
}

std::string Printer::known(const std::string& text, QualType type) const {
  if (type->isEnumeralType()) return StrCat(kStaged, "known(", text, ")");
  if (text.starts_with("{")) return StrCat(kStaged, "known<", spelled(type), ">(", text, ")");
  return StrCat(kStaged, "known(static_cast<", spelled(type), ">(", text, "))");
}

std::string Printer::as(const std::string& number, QualType from, QualType to) const {
  if (unit_.context.hasSameUnqualifiedType(from, to) || to->isEnumeralType()) return number;
  return StrCat(number, ".template to<", spelled(to), ">()");
}

std::string Printer::number(const Expr* node, const std::string& suffix) {
  if (is_constant(node)) return verbatim(node);
  if (const auto* list = dyn_cast<InitListExpr>(bare(node))) {
    return with(list, {piece(list->getInit(0), number(list->getInit(0), suffix))});
  }
  return value(node) + suffix;
}

std::string Printer::host(const Expr* node, const char* use, bool is_index) {
  return number(node, StrCat(".host(", what(use, node), is_index ? ", true)" : ")"));
}

std::string Printer::lazy(const std::string& result, Text text) {
  return StrCat("[&]() DY2ST_UNOPTIMISED", result, " { ",
                evaluate([&] { return "return " + text(); }), "; }");
}

std::string Printer::value(const Expr* node) {
  if (is_constant(node)) return known(verbatim(node), node->getType());
  node = bare(node);
  if (node == element_ && node->isPRValue()) return known(element_text_, node->getType());
  if (const auto* inner = dyn_cast<ParenExpr>(node)) return value(inner->getSubExpr());
  if (const auto* inner = dyn_cast<MaterializeTemporaryExpr>(node))
    return value(inner->getSubExpr());
  if (const auto* list = dyn_cast<InitListExpr>(node)) return value(list->getInit(0));
  if (const auto* choice = dyn_cast<ConditionalOperator>(node)) {
    const Expr* other = isa<CXXThrowExpr>(choice->getTrueExpr()->IgnoreParenImpCasts())
                            ? choice->getFalseExpr()
                            : choice->getTrueExpr();
    const auto side = [&](const Expr* branch) {
      if (!branch->getType()->isVoidType()) return lazy("", [&] { return value(branch); });
      return lazy("", [&] {
        return StrCat("(", native(branch), ", ", known(verbatim(other), other->getType()), ")");
      });
    };
    return Substitute("$0choose($1, $2, $3, $4, $5)", kStaged, frame_, value(choice->getCond()),
                      side(choice->getTrueExpr()), side(choice->getFalseExpr()), sides(choice));
  }
  if (const auto* pair = dyn_cast<BinaryOperator>(node); pair != nullptr && pair->isCommaOp()) {
    return StrCat("(", discarded(pair->getLHS()), ", ", value(pair->getRHS()), ")");
  }
  const auto* called = dyn_cast<CallExpr>(node);
  if (called != nullptr && node != element_) {
    if (auto text = math(called)) return *text;
  }
  if (const auto* conversion = dyn_cast<CastExpr>(node);
      conversion != nullptr && (node->isPRValue() || conversion->getCastKind() == CK_NoOp)) {
    return converted(conversion);
  }
  if (node->isGLValue()) return read(node);
  if (auto text = algorithm(node)) return *text;
  if (const auto* operation = dyn_cast<UnaryOperator>(node)) return unary(operation);
  if (const auto* operation = dyn_cast<BinaryOperator>(node)) return binary(operation);
  if (called == nullptr) return known(native_parts(node), node->getType());
  if (auto text = special_number(called)) return *text;
  if (!takes_token(called)) return known(call(called, {}), node->getType());
  const std::string carry = new_carry();
  const std::string text = call(called, {carry});
  return Substitute("$0returned($1, $2)", kStaged, carry,
                    node->getType()->isEnumeralType()
                        ? text
                        : StrCat("static_cast<", spelled(node->getType()), ">(", text, ")"));
}

std::string Printer::read(const Expr* lvalue) {
  return is_staged_lvalue(lvalue) ? StrCat(kStaged, "read(", native(lvalue), ")")
                                  : known(native(lvalue), lvalue->getType());
}

std::string Printer::converted(const CastExpr* node) {
  const Expr* operand = node->getSubExpr();
  const QualType from = operand->getType().getUnqualifiedType();
  if (!unit_.types.is_number(from)) return known(native_parts(node), node->getType());
  const auto* written = dyn_cast<ExplicitCastExpr>(node);
  if (node->getCastKind() == CK_LValueToRValueBitCast) {
    return Substitute("$0known($1)", kStaged,
                      with(node, {piece(operand, value(operand) + ".host(\"a bit cast\")")}));
  }
  if (written == nullptr || !node->getType()->isEnumeralType() || node->isGLValue()) {
    return as(value(operand), from, node->getType());
  }
  const Span type =
      unit_.source.span(written->getTypeInfoAsWritten()->getTypeLoc().getSourceRange());
  return StrCat(value(operand), ".template to<", unit_.copy(type), ">()");
}

std::string Printer::unary(const UnaryOperator* node) {
  const Expr* operand = node->getSubExpr();
  if (node->isPostfix() && is_staged_lvalue(operand)) {
    return Substitute("$0step_after($1, $2)", kStaged,
                      staged_operator(node->isIncrementOp() ? BO_Add : BO_Sub), native(operand));
  }
  if (node->isPostfix()) return known(assignment(node, operand), node->getType());
  if (!unit_.types.is_number(operand->getType())) return known(native_parts(node), node->getType());
  if (node->getOpcode() == UO_Minus) return value(operand) + ".negated()";
  if (node->getOpcode() == UO_Not || node->getOpcode() == UO_LNot)
    return value(operand) + ".inverted()";
  return value(operand);
}

std::string Printer::binary(const BinaryOperator* node) {
  const Expr* lhs = node->getLHS();
  const Expr* rhs = node->getRHS();
  if (node->isLogicalOp()) {
    const bool is_and = node->getOpcode() == BO_LAnd;
    const std::string decided =
        StrCat("[] { return ", kStaged, "known(", is_and ? "false" : "true", "); }");
    const std::string first = value(lhs);
    const std::string second = lazy("", [&] { return value(rhs); });
    return Substitute("$0choose($1, $2, $3, $4, $5)", kStaged, frame_, first,
                      is_and ? second : decided, is_and ? decided : second,
                      sides(node, node->getOperatorLoc(), lhs,
                            is_and ? "the left side of &&" : "the left side of ||"));
  }
  if (operator_name(node->getOpcode()) == nullptr || !unit_.types.is_number(lhs->getType()) ||
      !unit_.types.is_number(rhs->getType())) {
    return known(native_parts(node), node->getType());
  }
  const auto* loaded = dyn_cast<ImplicitCastExpr>(lhs->IgnoreParens());
  const auto* name =
      loaded != nullptr ? dyn_cast<DeclRefExpr>(loaded->getSubExpr()->IgnoreParens()) : nullptr;
  const bool can_swap = node->isComparisonOp() || node->isBitwiseOp() ||
                        node->getOpcode() == BO_Add || node->getOpcode() == BO_Mul;
  const bool is_left_variable =
      can_swap && name != nullptr && loaded->getCastKind() == CK_LValueToRValue &&
      !is_constant(lhs) && isa<VarDecl>(name->getDecl()) &&
      !name->getDecl()->getType()->isReferenceType() &&
      !name->refersToEnclosingVariableOrCapture() && contains(rhs, false, llvm::IsaPred<CallExpr>);
  return Substitute(
      "$0.$1($2, $3)",
      is_left_variable ? StrCat(kStaged, "LeftVariable(", verbatim(name), ")") : value(lhs),
      node->isComparisonOp() ? "compare" : "apply", staged_operator(node->getOpcode()), value(rhs));
}

std::optional<std::string> Printer::math(const CallExpr* node) {
  const FunctionDecl* callee = node->getDirectCallee();
  std::string name = callee != nullptr ? math_name(callee) : "";
  if (name.empty() || unit_.functions.has_hook(callee) ||
      !std::ranges::all_of(node->arguments(), [&](const Expr* argument) {
        return unit_.types.is_number(argument->getType());
      })) {
    return std::nullopt;
  }
  const bool is_test = name.starts_with("is") || name == "signbit";
  QualType computed = is_test ? node->getArg(0)->getType() : node->getType();
  if (is_test && !computed->isFloatingType()) computed = unit_.context.DoubleTy;
  // The compiler folds such a call, and may round it better than libm does.
  if (std::ranges::all_of(node->arguments(), [&](const Expr* e) { return is_constant(e); })) {
    return known(verbatim(node), node->getType());
  }
  std::vector<std::string> arguments;
  for (const Expr* argument : node->arguments()) {
    const Expr* inner = without_no_ops(argument);
    const bool is_reference =
        inner->isLValue() && is_staged_lvalue(inner) && !is_constant(argument) &&
        !isa<MaterializeTemporaryExpr, ConditionalOperator>(inner) &&
        !(isa<CallExpr>(inner) && cast<CallExpr>(inner)->getDirectCallee() != nullptr &&
          !math_name(cast<CallExpr>(inner)->getDirectCallee()).empty());
    arguments.push_back(is_reference ? StrCat(kStaged, "reference(", native(inner), ")")
                                     : as(value(argument), argument->getType(), computed));
  }
  // Optimising compilers replace these powers, and may then round differently from libm.
  Expr::EvalResult power;
  if (name == "pow" && unit_.source.is_optimised() &&
      node->getArg(1)->EvaluateAsRValue(power, unit_.context)) {
    const double exponent = power.Val.isInt() ? power.Val.getInt().roundToDouble(true)
                                              : power.Val.getFloat().convertToDouble();
    if (exponent == 2) name = "square";
    if (exponent == -1) name = "reciprocal";
  }
  const std::string type = computed->isEnumeralType()
                               ? StrCat("::std::remove_cvref_t<decltype(", verbatim(node), ")>")
                               : spelled(is_test ? unit_.context.BoolTy : computed);
  return as(Substitute("$0Num<$1>($0math(\"$2\", $3))", kStaged, type, name,
                       absl::StrJoin(arguments, ", ")),
            is_test ? unit_.context.BoolTy : computed, node->getType());
}

std::string Printer::assignment(const Expr* node, const Expr* target) {
  const auto* operation = dyn_cast<BinaryOperator>(node);
  const auto* compound = dyn_cast<CompoundAssignOperator>(node);
  if (!is_staged_lvalue(target) ||
      (compound != nullptr && !unit_.types.is_number(compound->getComputationResultType()))) {
    std::vector<Piece> pieces;
    if (operation != nullptr)
      pieces.push_back(piece(operation->getRHS(), native(operation->getRHS())));
    if (target->getObjectKind() != OK_Ordinary) {
      untraced(Impact::kAnything, "writing a bit-field");
      pieces.push_back(piece(target, native(target)));
    } else {
      pieces.push_back(piece(target, Substitute("$0modify($1, \"p 0\", $2)", kStaged,
                                                native(target), what("changing", target))));
    }
    return with(node, std::move(pieces));
  }
  if (operation == nullptr) {
    QualType computed = target->getType();
    if (unit_.context.isPromotableIntegerType(computed)) {
      computed = unit_.context.getPromotedIntegerType(computed);
    }
    return Substitute("$0.template update<$1>($2, $3)", known("1", computed), spelled(computed),
                      staged_operator(cast<UnaryOperator>(node)->isIncrementOp() ? BO_Add : BO_Sub),
                      native(target));
  }
  if (compound == nullptr)
    return StrCat(value(operation->getRHS()), ".store(", native(target), ")");
  return Substitute(
      "$0.template update<$1>($2, $3)", value(compound->getRHS()),
      spelled(compound->getComputationResultType()),
      staged_operator(BinaryOperator::getOpForCompoundAssignment(compound->getOpcode())),
      native(target));
}

}  // namespace dy2st::rewriter
