// Calls into dy2st and the standard library that have a staged form of their own.
#include <llvm/Support/SaveAndRestore.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrCat;
using absl::Substitute;

namespace {

/// A method of dy2st's that gives a number may have a twin that leaves it unknown: `staged_size`
/// for `size`. Empty if it has none.
std::string staged_twin(const CXXMethodDecl* method) {
  if (!in_library(method)) return "";
  const std::string name = method->getOverloadedOperator() == OO_Subscript ? "staged_at"
                           : isa<CXXConversionDecl>(method) ? "staged_bool"
                                                            : "staged_" + name_of(method).str();
  return method->getParent()->lookup(&method->getASTContext().Idents.get(name)).empty() ? "" : name;
}

const CallExpr* standard_call(const Expr* node, std::initializer_list<llvm::StringRef> names) {
  const auto* call = dyn_cast<CallExpr>(node->IgnoreUnlessSpelledInSource());
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && in_std(callee) && is_one_of(name_of(callee), names) ? call : nullptr;
}

}  // namespace

std::optional<std::string> Printer::counted(const CallExpr* node) {
  const Expr* object = object_of(node);
  const llvm::ArrayRef<const Expr*> arguments = arguments_of(node);
  if (arguments.size() != (object != nullptr ? 1 : 3) ||
      (object != nullptr && !is_std(object_type(node), {"set", "unordered_set"}))) {
    return std::nullopt;
  }
  const QualType element = object != nullptr ? type_arguments(object_type(node)).front()
                                             : viewed_by(arguments[0]->getType());
  const QualType wanted = arguments.back()->getType();
  const Expr* listed = object == nullptr ? list_between(arguments[0], arguments[1]) : nullptr;
  if (element.isNull() || !unit_.types.is_number(element) || element->isBooleanType() ||
      !unit_.types.is_number(wanted) || (is_constant(arguments.back()) && listed == nullptr)) {
    return std::nullopt;
  }
  QualType common = wanted;
  if (!unit_.context.hasSameUnqualifiedType(element, wanted)) {
    if (!element->isSignedIntegerType() || !wanted->isSignedIntegerType()) return std::nullopt;
    common = unit_.context.LongTy;
  }
  if (listed != nullptr) {
    const std::string container = list(listed);
    return StrCat(container, ".count(", as(value(arguments.back()), wanted, common), ")");
  }
  return Substitute("$0count($1, $2)", kStaged,
                    object != nullptr ? referent(object)
                                      : StrCat(native(arguments[0]), ", ", native(arguments[1])),
                    as(value(arguments.back()), wanted, common));
}

std::optional<std::string> Printer::algorithm(const Expr* node) {
  const QualType type = node->getType();
  const auto* operation = dyn_cast<CXXOperatorCallExpr>(node);
  const auto* pointers = dyn_cast<BinaryOperator>(node);
  const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(node);
  std::optional<CXXRewrittenBinaryOperator::DecomposedForm> test;
  if (rewritten != nullptr) test = rewritten->getDecomposedForm();
  if (pointers != nullptr)
    test = {pointers->getOpcode(), pointers->getLHS(), pointers->getRHS(), node};
  if (operation != nullptr && operation->isComparisonOp()) {
    test = {BinaryOperator::getOverloadedOpcode(operation->getOperator()), operation->getArg(0),
            operation->getArg(1), node};
  }
  if (test && BinaryOperator::isEqualityOp(test->Opcode)) {
    if (is_library(test->LHS->getType(), {"Shape"}) && as_written(test->LHS) != nullptr) {
      return Substitute("$0Num<bool>(($1).staged_equals($2))$3", kStaged, native(test->LHS),
                        native(test->RHS), test->Opcode == BO_NE ? ".inverted()" : "");
    }
    const CallExpr* find = standard_call(test->LHS, {"find"});
    const bool is_membership = find != nullptr && find->getNumArgs() == 3 &&
                               object_of(find) == nullptr &&
                               verbatim(find->getArg(1)) == verbatim(test->RHS);
    const auto count = is_membership ? counted(find) : std::nullopt;
    if (!count) return std::nullopt;
    return StrCat(*count, ".template to<bool>()", test->Opcode == BO_EQ ? ".inverted()" : "");
  }
  if (const CallExpr* call =
          isa<CallExpr>(node) ? standard_call(node, {"count", "contains"}) : nullptr) {
    const auto count = counted(call);
    return count ? std::optional(as(*count, unit_.context.LongTy, type)) : std::nullopt;
  }
  const CallExpr* call = isa<CallExpr>(node)
                             ? standard_call(node, {"exchange", "any_of", "all_of", "none_of"})
                             : nullptr;
  if (call == nullptr) return std::nullopt;
  const llvm::StringRef name = name_of(call->getDirectCallee());
  const Expr* last = call->getArg(call->getNumArgs() - 1);
  if (name == "exchange") {
    if (!unit_.types.is_number(last->getType())) return std::nullopt;
    return Substitute("$0exchange($1, $2)", kStaged, native(call->getArg(0)),
                      as(value(last), last->getType(), type));
  }
  const CXXRecordDecl* predicate = last->getType()->getAsCXXRecordDecl();
  if (call->getNumArgs() != 3 || predicate == nullptr ||
      !unit_.functions.has_staged_call(predicate) ||
      !std::ranges::all_of(call_operators(predicate), [](const CXXMethodDecl* method) {
        return method->getReturnType()->isBooleanType() && method->isConst();
      })) {
    return std::nullopt;
  }
  const auto iterator = [&](const Expr* given) {
    return argument(given, given->getType(), Callee::kReader, "an algorithm");
  };
  return Substitute("$0any_gives($1, $2, $3, $4, $5)$6", kStaged, frame_, name != "all_of",
                    iterator(call->getArg(0)), iterator(call->getArg(1)), native(last),
                    name == "any_of" ? "" : ".inverted()");
}

std::optional<std::string> Printer::special_number(const CallExpr* node) {
  const FunctionDecl* callee = node->getDirectCallee();
  const Expr* object = object_of(node);
  if (callee == nullptr) return std::nullopt;
  if (auto text = list_number(node)) return text;
  if ((in_std(callee) || callee->isExternC()) &&
      is_one_of(name_of(callee), {"lround", "llround"}) &&
      unit_.types.is_number(node->getArg(0)->getType())) {
    const QualType real = unit_.context.DoubleTy;
    return as(Substitute("$0Num<double>($0math(\"round\", $1))", kStaged,
                         as(value(node->getArg(0)), node->getArg(0)->getType(), real)),
              real, node->getType());
  }
  if (name_of(callee) == "__builtin_expect") return value(node->getArg(0));
  const auto* list = node->getNumArgs() == 1
                         ? dyn_cast<CXXStdInitializerListExpr>(bare(node->getArg(0)))
                         : nullptr;
  if (list != nullptr && standard_call(node, {"min", "max"}) != nullptr &&
      !node->getType()->isEnumeralType()) {
    std::string text;
    for (const Expr* item : cast<InitListExpr>(list->getSubExpr()->IgnoreImplicit())->inits()) {
      text = text.empty() ? value(item)
                          : Substitute("$0math(\"$1\", $2, $3)", kStaged, name_of(callee).str(),
                                       text, value(item));
    }
    return Substitute("$0Num<$1>($2)", kStaged, spelled(node->getType()), text);
  }
  if (object == nullptr) return std::nullopt;
  const QualType type = object_type(node);
  if (const std::string twin = staged_twin(cast<CXXMethodDecl>(callee)); !twin.empty()) {
    std::vector<std::string> arguments;
    for (const Expr* given : arguments_of(node)) arguments.push_back(native(given));
    return Substitute("$0Num<$1>(($2).$3($4))", kStaged, spelled(node->getType()), referent(object),
                      twin, absl::StrJoin(arguments, ", "));
  }
  const bool is_test = isa<CXXConversionDecl>(callee);
  if (is_tensor(type) && name_of(callee) == "defined") {
    return Substitute("$0Num<bool>($0is_defined($1))", kStaged, referent(object));
  }
  if (is_tensor(type) && (is_test || name_of(callee) == "item")) {
    return Substitute("$0item<$1>($2, $3)", kStaged,
                      node->getType()->isEnumeralType() ? StrCat("decltype(", verbatim(node), ")")
                                                        : spelled(node->getType()),
                      referent(object), is_test ? "\"a condition\"" : "\"item()\"");
  }
  if (is_staged_optional(type) && name_of(callee) == "value_or" &&
      unit_.types.is_number(node->getArg(0)->getType())) {
    return Substitute("$0value_or($1, $2, $3)", kStaged, frame_, referent(object),
                      as(value(node->getArg(0)), node->getArg(0)->getType(), node->getType()));
  }
  if (is_staged_optional(type) && (is_test || name_of(callee) == "has_value")) {
    return Substitute("$0has_value($1, $2)", kStaged, referent(object),
                      unit_.types.size_of(type_arguments(type).front()));
  }
  return std::nullopt;
}

bool Printer::is_staged_optional(QualType type) {
  return is_std(type, {"optional"}) && !unit_.types.layout_of(type).is_opaque;
}

std::optional<std::string> Printer::listed_tensor(const CallExpr* node) {
  const auto* list = dyn_cast<CXXStdInitializerListExpr>(bare(node->getArg(0)));
  if (list == nullptr) return std::nullopt;
  const auto* items = cast<InitListExpr>(list->getSubExpr()->IgnoreImplicit());
  if (items->getNumInits() == 0 || !unit_.types.is_number(items->getInit(0)->getType()) ||
      std::ranges::all_of(items->inits(), [&](const Expr* item) { return is_constant(item); })) {
    return std::nullopt;
  }
  std::string numbers;
  for (const Expr* item : items->inits()) absl::StrAppend(&numbers, value(item), ", ");
  std::string flat = StrCat(kStaged, "tensor_of({", numbers, "})");
  if (node->getNumArgs() == 1) return flat;
  return StrCat("::dy2st::reshape(", flat, ", ", native(node->getArg(1)), ")");
}

std::optional<std::string> Printer::special_call(const CallExpr* node, const Place& result) {
  const FunctionDecl* callee = node->getDirectCallee();
  const llvm::StringRef name = name_of(callee);
  const OverloadedOperatorKind op = callee->getOverloadedOperator();
  const llvm::ArrayRef<const Expr*> arguments = arguments_of(node);
  if (stops_program(callee) && std::ranges::all_of(arguments, [&](const Expr* argument) {
        return argument->isEvaluatable(unit_.context);
      })) {
    const llvm::SaveAndRestore stopping(in_stop_, true);
    return Substitute("$0abort_path([] { $1; })", kStaged, untraced_call(node, Callee::kAccessor));
  }
  std::vector<Piece> pieces;
  if (in_std(callee) && is_one_of(name, {"make_tuple", "make_pair", "make_optional"}) &&
      forward_elements(node->getType(), arguments, result, pieces)) {
    return with(node, std::move(pieces));
  }
  if (in_std(callee) && name == "swap" && arguments.size() == 2 &&
      !is_tensor(arguments[0]->getType()) &&
      unit_.types.layout_of(arguments[0]->getType()).is_transparent && is_unaliased(arguments[0]) &&
      is_unaliased(arguments[1])) {
    return Substitute("$0swap_values($1, $2, $3, $4)", kStaged, native(arguments[0]),
                      native(arguments[1]), layout(arguments[0]->getType()),
                      what("swapping", arguments[0]));
  }
  if (in_std(callee) && name == "swap" && arguments.size() == 2 &&
      is_tensor(arguments[0]->getType())) {
    return Substitute("$0swap_tensors($1, $2)", kStaged, native(arguments[0]),
                      native(arguments[1]));
  }
  if (in_library(callee) && name == "tensor") return listed_tensor(node);
  const Expr* object = object_of(node);
  if (object == nullptr) return std::nullopt;
  const QualType type = object_type(node);
  if (op == OO_Equal && isa<CXXOperatorCallExpr>(node)) {
    if (is_tensor(type)) {
      return with(
          node,
          {piece(object, Substitute("$0named($1, $2)", kStaged, native(object), what("", object))),
           piece(arguments[0], read_only(arguments[0]))});
    }
    if (unit_.functions.classify(callee) == Callee::kMutator)
      return memberwise(cast<CXXOperatorCallExpr>(node));
  }
  if (!in_std(callee) || piece(object, "").span.empty()) return std::nullopt;
  const bool is_sequence =
      is_std(type, {"vector", "array", "deque", "span", "basic_string", "basic_string_view"});
  if (is_sequence && (op == OO_Subscript || name == "at") &&
      unit_.types.is_number(arguments[0]->getType())) {
    const bool is_checked = op == OO_Subscript && node != addressed_;
    const std::string container = referent(object);
    const std::string index = host(arguments[0], "the index", true);
    return Substitute(is_checked           ? "$0Indexed($1).at($2)"
                      : op == OO_Subscript ? "$1[$2]"
                                           : "$1.at($2)",
                      kStaged, container, index);
  }
  if (op == OO_Subscript && is_std(type, {"map", "unordered_map"}) && object->isLValue() &&
      unit_.functions.impact_of_elements(callee) == Impact::kNone) {
    const QualType key = type_arguments(type).front();
    if (unit_.types.is_number(key) || is_std(key, {"basic_string"})) {
      return Substitute("$0Keyed($1, $2, $3).at($4)", kStaged, referent(object), layout(type),
                        what("adding a key to", object),
                        argument(arguments[0], key, Callee::kReader, "a map"));
    }
  }
  if (is_one_of(name, {"pop_back", "pop_front", "pop"}) && !object->getType()->isPointerType()) {
    return Substitute("$0not_empty($0modify($1, $2, $3)).$4()", kStaged, referent(object),
                      layout(type), what("changing", object), name.str());
  }
  if (is_one_of(name, {"front", "back", "top"})) {
    return Substitute("$0not_empty($1).$2()", kStaged, referent(object), name.str());
  }
  if (op == OO_Star && is_std(type, {"__normal_iterator"})) {
    return with(node, {piece(object, StrCat(kStaged, "not_null_iterator(", native(object), ")"))});
  }
  if ((op == OO_Arrow || op == OO_Star) && isa<CXXOperatorCallExpr>(node) &&
      is_std(type, {"optional", "unique_ptr", "__shared_ptr_access"})) {
    return with(node, {piece(object, StrCat(kStaged, "not_null(", native(object), ")"))});
  }
  if (is_staged_optional(type) && name == "value") {
    return Substitute("(*$0engaged($1, $2, $3))", kStaged, frame_, referent(object),
                      unit_.types.size_of(type_arguments(type).front()));
  }
  if (is_staged_optional(type) && name == "reset" && !object->getType()->isPointerType()) {
    return assign(native(object), object, type,
                  StrCat("::std::remove_cvref_t<decltype(", verbatim(object), ")>()"), type,
                  "kTemporary");
  }
  return std::nullopt;
}

}  // namespace dy2st::rewriter
