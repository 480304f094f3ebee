// The uses of a std::vector or std::deque that still work once it is a list in the graph.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

namespace {

QualType container_type(const Expr* container) {
  const QualType type = container->IgnoreImpCasts()->getType();
  return type->isPointerType() ? type->getPointeeType() : type;
}

std::string element_use(const char* use) { return StrCat(kStaged, "Element::Use::", use); }

/// Whether every default-constructed object is like every other.
bool has_one_default(QualType type, const ASTContext& context) {
  const CXXRecordDecl* record = context.getBaseElementType(type)->getAsCXXRecordDecl();
  if (record == nullptr || in_library(record)) return true;
  const auto is_plain = [&](QualType part) { return has_one_default(part, context); };
  if (in_std(record))
    return std::ranges::all_of(type_arguments(context.getBaseElementType(type)), is_plain);
  return !record->hasUserProvidedDefaultConstructor() &&
         std::ranges::all_of(record->bases(), is_plain, &CXXBaseSpecifier::getType) &&
         std::ranges::all_of(record->fields(), [&](const FieldDecl* field) {
           const Expr* init = field->getInClassInitializer();
           return field->hasInClassInitializer() ? init != nullptr && init->isEvaluatable(context)
                                                 : is_plain(field->getType());
         });
}

/// The container in `container.name()`, however that is then converted; null for anything else.
const Expr* called_on(const Expr* node, std::initializer_list<llvm::StringRef> names) {
  const auto* call = dyn_cast_or_null<CXXMemberCallExpr>(
      node != nullptr ? node->IgnoreUnlessSpelledInSource() : nullptr);
  const bool is_it = call != nullptr && call->getMethodDecl() != nullptr &&
                     is_one_of(name_of(call->getMethodDecl()), names);
  return is_it ? call->getImplicitObjectArgument() : nullptr;
}

/// The `v` of `views::reverse(v)` or `v | views::reverse`; null for anything else.
const Expr* reversed_by(const Expr* range) {
  const auto* call = dyn_cast<CXXOperatorCallExpr>(range->IgnoreUnlessSpelledInSource());
  if (call == nullptr || call->getNumArgs() != 2 || !is_std(call->getType(), {"reverse_view"}))
    return nullptr;
  const unsigned adaptor = call->getOperator() == OO_Call ? 0 : 1;
  return is_std(call->getArg(adaptor)->getType(), {"_Reverse"}) &&
                 call->getArg(1 - adaptor)->isLValue()
             ? call->getArg(1 - adaptor)
             : nullptr;
}

bool names(const Expr* node, const VarDecl* variable) {
  const auto* name = dyn_cast<DeclRefExpr>(node->IgnoreUnlessSpelledInSource());
  return name != nullptr && name->getDecl() == variable;
}

/// The `end` of `iterator != end`; null for any other test.
const Expr* limit_in(const Expr* test, const VarDecl* iterator) {
  test = test->IgnoreImplicit();
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(test)) {
    return rewritten->getOperator() == BO_NE && names(rewritten->getLHS(), iterator)
               ? rewritten->getRHS()
               : nullptr;
  }
  const auto* call = dyn_cast<CXXOperatorCallExpr>(test);
  return call != nullptr && call->getOperator() == OO_ExclaimEqual &&
                 names(call->getArg(0), iterator)
             ? call->getArg(1)
             : nullptr;
}

}  // namespace

bool Printer::is_list(const Expr* container) const {
  return unit_.types.is_list(container_type(container)) && !piece(container, "").span.empty();
}

const Expr* Printer::list_between(const Expr* first, const Expr* last) const {
  const Expr* begun = called_on(first, {"begin", "cbegin"});
  const Expr* ended = called_on(last, {"end", "cend"});
  const bool is_one =
      begun != nullptr && ended != nullptr && is_list(begun) && verbatim(begun) == verbatim(ended);
  return is_one && !begun->HasSideEffects(unit_.context) ? begun : nullptr;
}

std::string Printer::list(const std::string& container, QualType type, const std::string& name) {
  return Substitute("$0List($1, $2, $3)", kStaged, container, layout(type), name);
}

std::string Printer::list(const Expr* container) {
  return list(referent(container), container_type(container), what("", container));
}

const Expr* Printer::guard_list(const Expr* node) {
  const Expr* container = unit_.functions.list_reached_by(node);
  if (container == nullptr || (is_list(container) && !container->getType()->isPointerType()))
    return container;
  prelude_ += kListGuard;
  return nullptr;
}

std::optional<std::string> Printer::list_number(const CallExpr* node) {
  const Expr* container = unit_.functions.list_reached_by(node);
  const llvm::StringRef name = name_of(node->getDirectCallee());
  if (container == nullptr || !is_list(container) || !is_one_of(name, {"size", "ssize", "empty"}))
    return std::nullopt;
  if (name == "empty") return list(container) + ".empty()";
  return as(list(container) + ".size()", unit_.context.getSizeType(), node->getType());
}

std::optional<std::string> Printer::list_tensor(const CallExpr* node) {
  const FunctionDecl* callee = node->getDirectCallee();
  const Expr* container = node->getArg(0);
  if (const auto* view = dyn_cast<CXXConstructExpr>(bare(container)->IgnoreImplicit());
      view != nullptr && view->getNumArgs() == 1 && view->getParenOrBraceRange().isInvalid()) {
    container = view->getArg(0);
  }
  if (container->getType()->isPointerType() || !is_list(container)) return std::nullopt;
  const QualType element = type_arguments(container_type(container)).front();
  std::string method = name_of(callee).str();
  if (method == "tensor") {
    const QualType requested = callee->getTemplateSpecializationArgs()->get(0).getAsType();
    if (!element->isBuiltinType() || !(requested->isVoidType() || unit_.types.is_number(requested)))
      return std::nullopt;
    method =
        StrCat("template tensor<", spelled(requested->isVoidType() ? element : requested), ">");
  } else if (!is_tensor(element) && !is_library(element, {"StringTensor"})) {
    return std::nullopt;
  } else if (method == "join") {
    method = "joined";
  }
  const std::string text = list(container);
  return StrCat(text, ".", method, "(", node->getNumArgs() > 1 ? native(node->getArg(1)) : "", ")");
}

std::optional<std::string> Printer::new_element(const std::string& container, QualType type,
                                                llvm::ArrayRef<const Expr*> arguments) {
  const std::string name =
      StrCat("typename ::std::remove_cvref_t<decltype(", container, ")>::value_type");
  const Expr* only = arguments.size() == 1 ? arguments[0] : nullptr;
  if (only != nullptr && unit_.types.is_number(type) && unit_.types.is_number(only->getType())) {
    return Substitute("$0NumberTemporary($1.template to<$2>()).get()", kStaged, value(only), name);
  }
  const bool is_whole =
      only != nullptr && unit_.context.hasSameUnqualifiedType(only->getType(), type);
  const auto* made = is_whole ? dyn_cast<MaterializeTemporaryExpr>(without_no_ops(only)) : nullptr;
  if (is_whole && only->isGLValue() && (made == nullptr || is_tensor(type))) return read_only(only);
  if (!type->isRecordType() ||
      (!is_whole && (is_tensor(type) || !unit_.types.layout_of(type).is_flat)))
    return std::nullopt;
  const std::string carry = new_carry();
  std::string text;
  if (is_whole) {
    text = object(made != nullptr ? made->getSubExpr() : only, {carry});
  } else {
    std::vector<Piece> members;
    if (!forward_elements(type, arguments, {carry}, members)) return std::nullopt;
    // Unlike the call's parentheses, braces do not narrow.
    for (const auto& [member, given] : llvm::zip(unit_.types.members_of(type), members)) {
      StrAppend(&text,
                member.type->isBuiltinType()
                    ? StrCat("static_cast<", spelled(member.type), ">(", given.text, ")")
                    : given.text,
                ", ");
    }
    text = StrCat("{", text, "}");
  }
  return Substitute("$0Temporary($0Box<$1>{$2}.value, $3, &$4).get()", kStaged, name, text,
                    layout(type), carry);
}

std::optional<std::string> Printer::list_change(const CallExpr* node) {
  const Expr* container = object_of(node);
  const llvm::StringRef name = name_of(node->getDirectCallee());
  llvm::ArrayRef<const Expr*> arguments = arguments_of(node);
  const QualType element = type_arguments(container_type(container)).front();
  const std::string spelling = container->getType()->isPointerType() ? "" : verbatim(container);
  const Stmt* parent = unit_.uses.parents_in(function_).getParent(node);
  while (isa_and_nonnull<FullExpr, CXXBindTemporaryExpr>(parent))
    parent = unit_.uses.parents_in(function_).getParent(parent);
  if (!node->getType()->isVoidType() &&
      (parent == nullptr || isa<Expr, DeclStmt, ReturnStmt>(parent)))
    return std::nullopt;
  bool at_front =
      name.ends_with("_front") || (name == "pop" && is_std(container_type(container), {"queue"}));
  if (name == "erase" || name == "insert") {
    const Expr* begun = called_on(arguments[0], {"begin", "cbegin"});
    if (begun == nullptr || verbatim(begun) != spelling || begun->HasSideEffects(unit_.context) ||
        arguments.size() != (name == "erase" ? 1 : 2)) {
      return std::nullopt;
    }
    at_front = true;
    arguments = arguments.drop_front();
  }
  const std::string end = StrCat("<", kStaged, at_front ? "End::kFront>" : "End::kBack>");
  const std::string type = spelling.empty() ? StrCat("*", smart_pointer(container)) : spelling;
  std::string operation;
  if (name == "clear") {
    operation = "clear()";
  } else if (is_one_of(name, {"pop_back", "pop_front", "pop", "erase"})) {
    operation = StrCat("template pop", end, "()");
  } else if (name == "resize") {
    const auto filler = arguments.size() > 1 ? new_element(type, element, arguments[1]) : "";
    if (!filler || (filler->empty() && !has_one_default(element, unit_.context)))
      return std::nullopt;
    operation = StrCat("resize(", value(arguments[0]), filler->empty() ? "" : ", ", *filler, ")");
  } else if (is_one_of(name,
                       {"push_back", "push_front", "emplace_back", "emplace_front", "insert"}) ||
             (is_one_of(name, {"push", "emplace"}) &&
              is_std(container_type(container), {"stack", "queue"}))) {
    const auto given = new_element(type, element, arguments);
    if (!given) return std::nullopt;
    operation = StrCat("template push", end, "(", *given, ")");
  } else {
    return std::nullopt;
  }
  untraced_callee(node->getDirectCallee(), Callee::kMutator);
  // The result is discarded, but that takes a value.
  return StrCat("(", list(container), ".", operation, node->getType()->isVoidType() ? ")" : ", 0)");
}

std::optional<std::string> Printer::list_call(const CallExpr* node) {
  const FunctionDecl* callee = node->getDirectCallee();
  const llvm::StringRef name = name_of(callee);
  const Expr* container = object_of(node);
  if (container == nullptr) {
    return in_library(callee) && is_one_of(name, {"stack", "concat", "join", "tensor"})
               ? list_tensor(node)
               : std::nullopt;
  }
  if (!in_std(callee) || !is_list(container)) return std::nullopt;
  const char* access = callee->getOverloadedOperator() == OO_Subscript ? "kSubscript"
                       : name == "at"                                  ? "kAt"
                       : name == "front"                               ? "kFront"
                       : is_one_of(name, {"back", "top"})              ? "kBack"
                                                                       : nullptr;
  if (access == nullptr) return list_change(node);
  bool is_named = false;
  const Use use = unit_.uses.of(node, function_, &is_named);
  if (use == Use::kEscape || node == addressed_) return std::nullopt;
  std::string element =
      StrCat(kStaged, "Element(", element_use(use == Use::kCopy ? "kCopied" : "kPassed"), ")");
  if (is_named || is_picking_) {
    element = fresh("element");
    StrAppend(is_picking_ ? &picked_elements_ : &prelude_, kStaged, "Element ", element, "(",
              element_use(is_named ? "kNamed" : "kPassed"), "); ");
  }
  const std::string text = list(container);
  return Substitute("$0.get($1, $2Access::$3$4)", text, element, kStaged, access,
                    arguments_of(node).empty() ? "" : ", " + value(arguments_of(node)[0]));
}

std::optional<std::string> Printer::list_declaration(const VarDecl* variable,
                                                     const std::string& specifiers, Span tokens) {
  const QualType type = variable->getType();
  const Expr* init = variable->getInit() != nullptr ? bare(variable->getInit()) : nullptr;
  const auto* made = dyn_cast_or_null<CXXConstructExpr>(init);
  if (made == nullptr || made->getNumArgs() == 0 || !unit_.types.is_list(type) ||
      type.isConstQualified() || type->getContainedDeducedType() != nullptr ||
      variable->isCXXForRangeDecl() || isa<DecompositionDecl>(variable)) {
    return std::nullopt;
  }
  const QualType element = type_arguments(type).front();
  const std::string name = variable->getNameAsString();
  const std::string self = list(name, type, quoted(name));
  const Expr* first = made->getArg(0);
  const auto* braces = dyn_cast<CXXStdInitializerListExpr>(bare(first));
  const auto is_known = [&](const Expr* item) { return is_constant(item); };
  std::string filling;
  if (braces != nullptr && unit_.types.is_number(element)) {
    const auto items = cast<InitListExpr>(braces->getSubExpr()->IgnoreImplicit())->inits();
    if (std::ranges::all_of(items, is_known)) return std::nullopt;
    for (const Expr* item : items) {
      filling += evaluate([&] {
        return Substitute("$0.template push<$1End::kBack>($2); ", self, kStaged,
                          *new_element(name, element, item));
      });
    }
  } else if (unit_.types.is_number(first->getType()) && !is_known(first) &&
             unit_.context.hasSameType(first->getType(), unit_.context.getSizeType())) {
    const bool has_filler =
        unit_.context.hasSameUnqualifiedType(made->getArg(1)->getType(), element);
    if (!has_filler && !has_one_default(element, unit_.context)) return std::nullopt;
    filling = evaluate([&] {
      untraced_callee(made->getConstructor(), Callee::kReader);
      return StrCat(self, ".resize(", value(first),
                    has_filler ? ", " + *new_element(name, element, made->getArg(1)) : "", "); ");
    });
  } else {
    return std::nullopt;
  }
  // It starts out empty, so that its size and its elements need not be known.
  const Span declarator{tokens.begin, unit_.source.span(variable->getLocation()).end};
  return StrCat(specifiers, " ", unit_.copy(declarator), "; ", track(variable, name, ""), "{ ",
                filling, "} ");
}

std::optional<Printer::Walk> Printer::walk_of(const Stmt* loop) {
  Walk found{nullptr};
  if (const auto* range = dyn_cast<CXXForRangeStmt>(loop)) {
    const Expr* reversed = reversed_by(range->getRangeInit());
    found = {reversed != nullptr ? reversed : range->getRangeInit(), reversed != nullptr};
    const VarDecl* variable = range->getLoopVariable();
    if (!is_list(found.container)) return std::nullopt;
    const Expr* element = nullptr;
    walk(variable->getInit(), [&](const Stmt* part) {
      const auto* call = dyn_cast<CXXOperatorCallExpr>(part);
      if (call != nullptr && call->getOperator() == OO_Star) element = call;
      return element == nullptr;
    });
    return element != nullptr && unit_.uses.of(element, function_) != Use::kEscape
               ? std::optional(found)
               : std::nullopt;
  }
  const auto* counted = dyn_cast<ForStmt>(loop);
  const auto* init = counted != nullptr ? dyn_cast_or_null<DeclStmt>(counted->getInit()) : nullptr;
  if (init == nullptr || !init->isSingleDecl() || counted->getCond() == nullptr ||
      counted->getInc() == nullptr)
    return std::nullopt;
  found.iterator = dyn_cast<VarDecl>(init->getSingleDecl());
  const auto* step = dyn_cast<CXXOperatorCallExpr>(counted->getInc()->IgnoreImplicit());
  if (found.iterator == nullptr || step == nullptr || step->getOperator() != OO_PlusPlus ||
      !names(step->getArg(0), found.iterator))
    return std::nullopt;
  const Expr* limit = limit_in(counted->getCond(), found.iterator);
  found.container = called_on(found.iterator->getInit(), {"rbegin", "crbegin"});
  found.is_reversed = found.container != nullptr;
  if (!found.is_reversed)
    found.container = called_on(found.iterator->getInit(), {"begin", "cbegin"});
  const Expr* ended =
      found.is_reversed ? called_on(limit, {"rend", "crend"}) : called_on(limit, {"end", "cend"});
  if (found.container == nullptr || ended == nullptr || !is_list(found.container) ||
      found.container->getType()->isPointerType() || verbatim(ended) != verbatim(found.container) ||
      found.container->HasSideEffects(unit_.context)) {
    return std::nullopt;
  }
  Use use = Use::kCopy;
  walk(counted->getBody(), [&](const Stmt* part) {
    const auto* call = dyn_cast<CXXOperatorCallExpr>(part);
    if (call != nullptr && call->getNumArgs() == 1 &&
        (call->getOperator() == OO_Star || call->getOperator() == OO_Arrow) &&
        names(call->getArg(0), found.iterator)) {
      use = std::max(use, unit_.uses.of(call, function_));
      found.is_read_only = (call->isGLValue() ? call->getType() : call->getType()->getPointeeType())
                               .isConstQualified();
      return false;
    }
    if (isa<DeclRefExpr>(part) && names(cast<Expr>(part), found.iterator)) use = Use::kEscape;
    return true;
  });
  return use <= Use::kFollow ? std::optional(found) : std::nullopt;
}

Printer::LoopText Printer::walk_parts(const Stmt* loop, const Walk& walk, const std::string& name) {
  LoopText text;
  const std::string range = name + "_range";
  text.setup = evaluate([&] {
    if (walk.iterator != nullptr || walk.is_reversed)
      return StrCat("auto&& ", range, " = ", native(walk.container), "; ");
    const auto* variable =
        cast<VarDecl>(cast<CXXForRangeStmt>(loop)->getRangeStmt()->getSingleDecl());
    const std::string carry = new_carry();
    return StrCat("auto&& ", range, " = ", initialiser(variable, carry), "; ",
                  track(variable, range, carry));
  });
  const std::string self = list(range, container_type(walk.container), what("", walk.container));
  StrAppend(&text.setup,
            Substitute("::std::size_t $0_at = 0; const $1Local $0_local($1Object($0_at, \"p 0\")); "
                       "const auto $0_stop = $2.size(); const auto $0_first = $2.begin(); const "
                       "bool $0_is_native = $0_stop.known(); if ($0_is_native) $0.stay_native(); ",
                       name, kStaged, self));
  // An iterator is compared with the end that the container has by then.
  const bool follows_end = walk.iterator != nullptr && !walk.is_reversed;
  const std::string done = Substitute("$0read($1_at)", kStaged, name);
  const std::string one = kStaged + "known(::std::size_t{1})";
  text.test = Substitute("$0.test($1.compare($2Operator::kLT, $3));", name, done, kStaged,
                         follows_end ? self + ".size()" : name + "_stop");
  text.step = Substitute("$0step_after($0Operator::kAdd, $1_at);", kStaged, name);
  text.entry = Substitute("$0.vary($0_at);", name);
  text.element =
      Substitute("$0.walk($1_element, $1_is_native, $1_first, $2)", self, name,
                 walk.is_reversed
                     ? Substitute("$0_stop.apply($1Operator::kSub, $2).apply($1Operator::kSub, $3)",
                                  name, kStaged, done, one)
                     : done);
  text.trip = Substitute("$0Element $1_element($2); ", kStaged, name, element_use("kNamed"));
  if (walk.iterator != nullptr) {
    StrAppend(&text.trip, "const ", kStaged, "Pointing ", walk.iterator->getNameAsString(),
              walk.is_read_only ? "(::std::as_const(" : "((", text.element, ")); ");
  }
  return text;
}

}  // namespace dy2st::rewriter
