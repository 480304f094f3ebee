#include <llvm/Support/SaveAndRestore.h>
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrCat;
using absl::Substitute;

namespace {

/// Whether a constructor's member initialisers read a parameter, or at most bind to it.
Callee use_by_initialisers(const CXXConstructorDecl* constructor, unsigned index) {
  const auto* definition = cast<CXXConstructorDecl>(constructor->getDefinition());
  const bool reads =
      std::ranges::any_of(definition->inits(), [&](const CXXCtorInitializer* initialiser) {
        const FieldDecl* field = initialiser->getAnyMember();
        if (field != nullptr && !field->getType()->getPointeeType().isNull()) return false;
        return contains(initialiser->getInit(), true, [&](const Stmt* part) {
          return isa<DeclRefExpr>(part) &&
                 cast<DeclRefExpr>(part)->getDecl() == definition->getParamDecl(index);
        });
      });
  return reads ? Callee::kReader : Callee::kAccessor;
}

}  // namespace

const Expr* without_no_ops(const Expr* node) {
  while (true) {
    node = bare(node)->IgnoreParens();
    const auto* conversion = dyn_cast<ImplicitCastExpr>(node);
    if (conversion == nullptr || conversion->getCastKind() != CK_NoOp) return node;
    node = conversion->getSubExpr();
  }
}

bool is_temporary(const Expr* node) {
  return isa<MaterializeTemporaryExpr>(bare(node)->IgnoreParens()) ||
         (isa<ImplicitCastExpr>(bare(node)) && node->isGLValue() &&
          is_temporary(cast<ImplicitCastExpr>(bare(node))->getSubExpr()));
}

std::string Printer::layout(QualType type) { return quoted(unit_.types.layout_of(type).text); }

bool Printer::is_moved(const Expr* node) const {
  return node->isXValue() && !node->getType().isConstQualified() && !is_temporary(node) &&
         !(copies_returned_ && isa<DeclRefExpr>(node->IgnoreParenImpCasts()));
}

void Printer::note_aliases(const Stmt* node) {
  const auto note = [&](QualType type, const Expr* source) {
    if (!type->isReferenceType() && viewed_by(type).isNull()) return;
    walk(source, [&](const Stmt* part) {
      if (const auto* name = dyn_cast<DeclRefExpr>(part)) aliased_.insert(name->getDecl());
      return true;
    });
  };
  if (const auto* names = dyn_cast<DeclStmt>(node)) {
    for (const Decl* declared : names->decls()) {
      const auto* variable = dyn_cast<VarDecl>(declared);
      if (variable != nullptr && !variable->isImplicit())
        note(variable->getType(), variable->getInit());
    }
  }
  if (const auto* binary = dyn_cast<BinaryOperator>(node);
      binary != nullptr && binary->isAssignmentOp()) {
    note(binary->getType(), binary->getRHS());
  }
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(node);
      call != nullptr && call->isAssignmentOp()) {
    note(call->getType(), call->getArg(1));
  }
}

bool Printer::is_unaliased(const Expr* node) {
  if (!unit_.types.layout_of(node->getType()).has_blocks) return true;
  node = node->IgnoreParenImpCasts();
  if (const auto* call = dyn_cast<CallExpr>(node); call != nullptr && call->isCallToStdMove()) {
    return is_unaliased(call->getArg(0));
  }
  if (const auto* member = dyn_cast<MemberExpr>(node))
    return !member->isArrow() && is_unaliased(member->getBase());
  const auto* name = dyn_cast<DeclRefExpr>(node);
  if (name == nullptr || name->refersToEnclosingVariableOrCapture() ||
      aliased_.contains(name->getDecl())) {
    return false;
  }
  const auto* variable = dyn_cast<VarDecl>(name->getDecl());
  return isa<BindingDecl>(name->getDecl()) || (variable != nullptr && variable->hasLocalStorage() &&
                                               !variable->getType()->isReferenceType());
}

std::string Printer::object(const Expr* node, const Place& place) {
  if (!expansion_of(node).empty()) return verbatim(node);
  if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(node) || node == element_ || node->isGLValue()) {
    return native(node);
  }
  const QualType type = node->getType();
  if (unit_.types.is_number(type)) {
    return place.carry.empty() ? native(node) : number(node, StrCat(".send(", place.text(), ")"));
  }
  if (!type->isRecordType() && !type->isArrayType() && !isa<InitListExpr>(bare(node))) {
    return native_parts(node);
  }
  node = bare(node);
  if (node == element_) return element_text_;
  if (unit_.types.layout_of(type).has_effects && !isa<CastExpr, ParenExpr>(node)) {
    untraced(Impact::kAnything, "an object with a destructor");
  }
  if (const auto* made = dyn_cast<CXXConstructExpr>(node)) return construct(made, place);
  if (const auto* called = dyn_cast<CallExpr>(node)) return call(called, place);
  if (const auto* list = dyn_cast<InitListExpr>(node)) {
    std::vector<Piece> pieces;
    aggregate(list, place, pieces);
    return with(node, std::move(pieces));
  }
  if (const auto* choice = dyn_cast<ConditionalOperator>(node);
      choice != nullptr && unit_.types.layout_of(type).is_transparent) {
    return merged(choice, place);
  }
  const Expr* inner = nullptr;
  if (const auto* parentheses = dyn_cast<ParenExpr>(node)) inner = parentheses->getSubExpr();
  if (const auto* conversion = dyn_cast<CastExpr>(node)) inner = conversion->getSubExpr();
  if (inner == nullptr || inner->isGLValue()) return native_parts(node);
  return with(node, {piece(inner, object(inner, place))});
}

void Printer::aggregate(const InitListExpr* node, const Place& place, std::vector<Piece>& pieces) {
  const QualType type = node->getType();
  const auto* array = unit_.context.getAsConstantArrayType(type);
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  std::vector<Member> members;
  if (node->isTransparent() || (array == nullptr && record == nullptr)) {
    members.push_back({type, 0});
  } else if (array != nullptr && !node->isStringLiteralInit()) {
    const int64_t stride = unit_.types.size_of(array->getElementType());
    for (unsigned i = 0; i < node->getNumInits(); ++i) {
      members.push_back({array->getElementType(), i * stride});
    }
  } else if (record != nullptr && !record->isUnion() &&
             std::ranges::none_of(record->fields(), &FieldDecl::isBitField)) {
    members = unit_.types.members_of(type);
  }
  untraced(unit_.functions.impact_of(node->getArrayFiller()), "a default value");
  // A default member initialiser may read the members before it.
  if (contains(node, true, [](const Stmt* part) {
        return isa<CXXDefaultInitExpr>(part) && contains(part, true, llvm::IsaPred<CXXThisExpr>);
      })) {
    members.clear();
  }
  for (unsigned i = 0; i < node->getNumInits(); ++i) {
    const Expr* init = node->getInit(i);
    if (init == nullptr || isa<ImplicitValueInitExpr>(init)) continue;
    const Place at = i < members.size() ? place.shifted(members[i].offset) : Place{};
    // The inner lists of elided braces have no tokens of their own.
    if (const auto* list = dyn_cast<InitListExpr>(init)) {
      aggregate(list, at, pieces);
    } else {
      pieces.push_back(piece(init, object(init, at)));
    }
  }
}

std::string Printer::copied(const Expr* source, QualType type, const Place& place) {
  const Layout contents = unit_.types.layout_of(type);
  const Expr* inner = without_no_ops(source);
  if (const auto* choice = dyn_cast<ConditionalOperator>(inner);
      choice != nullptr && contents.is_transparent) {
    return merged(choice, place);
  }
  const bool moves = is_moved(source);
  if (!contents.has_numbers && !(moves && contents.has_blocks)) return native(source);
  const Expr* written = as_written(source);
  if (written == nullptr || !contents.is_transparent ||
      !unit_.context.hasSameUnqualifiedType(written->getType(), type)) {
    return argument(source, unit_.context.getRValueReferenceType(source->getType()),
                    Callee::kReader, "a copy");
  }
  const bool steals = is_temporary(source) && !source->getType().isConstQualified();
  return Substitute("$0copied($1, $2, $3, $0Source::$4)", kStaged, native(source), layout(type),
                    place.text(),
                    moves    ? "kMoved"
                    : steals ? "kTemporary"
                             : "kCopied");
}

std::string Printer::merged(const ConditionalOperator* node, const Place& place) {
  const std::string type = is_tensor(node->getType())
                               ? "::dy2st::Tensor"
                               : StrCat("::std::remove_cvref_t<decltype(", verbatim(node), ")>");
  const std::string result = fresh("result");
  const std::string text = either(node, [&](const Expr* side) {
    if (side->getType()->isVoidType()) return evaluate([&] { return discarded(side) + ";"; });
    return give(result, type, side, true);
  });
  return Substitute(
      "$0Result<$1>($2, $3).of_expression($4, [&]($0ResultBase& $5) DY2ST_UNOPTIMISED { $6 })",
      kStaged, type, frame_, layout(node->getType()), place.text(), result, text);
}

bool Printer::forward_elements(QualType type, llvm::ArrayRef<const Expr*> arguments,
                               const Place& place, std::vector<Piece>& pieces) {
  const Layout contents = unit_.types.layout_of(type);
  const bool is_aggregate =
      type->isRecordType() && type->isAggregateType() && !in_std(type->getAsCXXRecordDecl());
  if ((!is_std(type, {"tuple", "pair", "optional"}) && !is_aggregate) || contents.is_opaque ||
      contents.has_effects) {
    return false;
  }
  const std::vector<Member> members = unit_.types.members_of(type);
  const auto fits = [&](const Expr* argument, QualType member) {
    return unit_.context.hasSameUnqualifiedType(argument->getType(), member) ||
           (unit_.types.is_number(argument->getType()) && unit_.types.is_number(member));
  };
  if (members.size() != arguments.size() ||
      (members.size() == 1 && !fits(arguments[0], members[0].type))) {
    return false;
  }
  // Which variable that gives, only the graph may know.
  const auto chooses = [](const Stmt* part) {
    const FunctionDecl* callee =
        isa<CallExpr>(part) ? cast<CallExpr>(part)->getDirectCallee() : nullptr;
    return isa<ConditionalOperator>(part) || (callee != nullptr && !math_name(callee).empty());
  };
  const auto is_variable = [&](const auto& pair) {
    const auto& [member, element] = pair;
    const Layout copy = unit_.types.layout_of(member.type);
    return element->isGLValue() && !is_temporary(element) && !is_constant(element) &&
           copy.has_numbers && copy.is_transparent && !element->refersToBitField() &&
           as_written(element) != nullptr && !contains(element, false, chooses) &&
           unit_.context.hasSameUnqualifiedType(as_written(element)->getType(), member.type);
  };
  const auto has_effects = [&](const auto& pair) {
    const Expr* element = std::get<1>(pair);
    return !is_constant(element) && element->HasSideEffects(unit_.context) &&
           !verbatim(element).starts_with("{");
  };
  const auto pairs = llvm::zip(members, arguments);
  std::string later;
  if (members.size() > 1 && llvm::any_of(pairs, is_variable) && llvm::any_of(pairs, has_effects)) {
    later = fresh("forwarded");
    const auto count = llvm::count_if(
        pairs, [&](const auto& pair) { return is_variable(pair) || has_effects(pair); });
    prelude_ += Substitute("$0Forwarded $1($2); ", kStaged, later, count);
  }
  for (const auto& pair : pairs) {
    const auto& [member, element] = pair;
    const Place at = place.shifted(member.offset);
    std::string text;
    if (!later.empty() && is_variable(pair)) {
      pieces.push_back(
          piece(element, Substitute("$0.copied($1, $2, $3, $4Source::$5)", later, native(element),
                                    layout(member.type), at.text(), kStaged,
                                    is_moved(element) ? "kMoved" : "kCopied")));
      continue;
    }
    if (member.type->isReferenceType()) {
      text = native(element);
    } else if (!fits(element, member.type)) {
      text = argument(element, unit_.context.getRValueReferenceType(element->getType()),
                      Callee::kReader, "a conversion");
    } else if (!unit_.types.is_number(member.type)) {
      text = copied(element, member.type, at);
    } else {
      text = is_constant(element) ? verbatim(element)
                                  : StrCat(as(value(element), element->getType(), member.type),
                                           ".send(", at.text(), ")");
    }
    if (!later.empty() && has_effects(pair)) text = StrCat(later, ".evaluated(", text, ")");
    pieces.push_back(piece(element, text));
  }
  return true;
}

bool Printer::construct_with_token(const CXXConstructExpr* node, const Place& place,
                                   std::vector<Piece>& pieces) {
  const auto* constructor = cast<CXXConstructorDecl>(node->getConstructor()->getDefinition());
  // No text can come before a constructor's call, so the token is made among its arguments.
  const auto is_plain = [&](const Expr* given) {
    return !isa<CXXDefaultArgExpr>(given) && !verbatim(given).starts_with("{") &&
           !given->getType()->isPointerType() && !given->getType()->isMemberPointerType();
  };
  const auto bearer = std::find_if(node->arg_begin(), node->arg_end(), is_plain);
  if (bearer == node->arg_end()) return false;
  const std::string carry = new_carry();
  const std::string name = display_name(constructor);
  for (unsigned i = 0; i < node->getNumArgs(); ++i) {
    const Expr* given = node->getArg(i);
    const ParmVarDecl* parameter = constructor->getParamDecl(i);
    const Callee use = use_by_initialisers(constructor, i);
    const bool is_carried =
        given->isPRValue() && (use == Callee::kAccessor || initialised_by(parameter) != nullptr);
    std::string text = is_carried ? object(given, {carry, static_cast<int>(i)})
                                  : argument(given, parameter->getType(), use, name);
    if (given == *bearer) {
      // After a comma it is no constant, and so must not narrow.
      if (is_constant(given) && given->isPRValue()) text = value(given) + ".host(\"\")";
      text = Substitute("(static_cast<void>($0Call($1, $2, $3U, &$4, $5)), $6)", kStaged, frame_,
                        quoted(name), callee_id(constructor), carry, place.text(), text);
    }
    pieces.push_back(piece(given, text));
  }
  return true;
}

std::string Printer::construct(const CXXConstructExpr* node, const Place& place) {
  const CXXConstructorDecl* constructor = node->getConstructor();
  const QualType type = node->getType();
  const llvm::ArrayRef<const Expr*> arguments(node->getArgs(), node->getNumArgs());
  const Callee kind = unit_.functions.classify(constructor);
  const llvm::SaveAndRestore reached(whole_, guard_list(node));
  const std::string name = display_name(constructor);
  std::vector<Piece> pieces;
  if (kind == Callee::kLibrary && arguments.size() == 1 && arguments[0]->isPRValue() &&
      unit_.types.is_number(arguments[0]->getType()) && !is_constant(arguments[0])) {
    if (!is_library(type, {"Scalar", "Operand", "RaggedOperand", "Index", "Integer", "Integers",
                           "Bound", "Printable"})) {
      return with(node, {piece(arguments[0], host(arguments[0], "the value of", true))});
    }
    return with(node, {piece(arguments[0],
                             StrCat("::", constructor->getParent()->getQualifiedNameAsString(), "(",
                                    value(arguments[0]), ")"))});
  }
  if (kind == Callee::kElsewhere || kind == Callee::kUnknown) {
    untraced(Impact::kAnything, name + ", which has no staged copy here,");
  } else {
    untraced(unit_.functions.impact_of_initialisers(constructor),
             "a member initialiser of " + name);
  }
  if (constructor->isCopyOrMoveConstructor() && (kind == Callee::kReader || is_tensor(type))) {
    return with(node, {piece(arguments[0], copied(arguments[0], type, place))});
  }
  untraced_callee(constructor, kind);
  if ((in_std(constructor) && forward_elements(type, arguments, place, pieces)) ||
      (kind == Callee::kStaged && construct_with_token(node, place, pieces))) {
    return with(node, std::move(pieces));
  }
  for (unsigned i = 0; i < arguments.size(); ++i) {
    const QualType parameter = i < constructor->getNumParams()
                                   ? constructor->getParamDecl(i)->getType()
                                   : arguments[i]->getType();
    Callee use = kind == Callee::kStaged ? use_by_initialisers(constructor, i) : kind;
    // A std::function only stores what it is given.
    if (is_std(type, {"function"})) use = Callee::kLibrary;
    pieces.push_back(piece(arguments[i], argument(arguments[i], parameter, use, name)));
  }
  return with(node, std::move(pieces));
}

std::string Printer::assign(const std::string& target, const Expr* shown, QualType type,
                            const std::string& source, QualType source_type, const char* kind) {
  return Substitute("$0assignment<$0Source::$1>($2, $3).to($4, $5, $6)", kStaged, kind, source,
                    layout(source_type), target, layout(type), what("assigning to", shown));
}

std::optional<std::string> Printer::memberwise(const CXXOperatorCallExpr* node) {
  const Expr* target = node->getArg(0);
  const Expr* source = node->getArg(1);
  const QualType type = target->getType();
  const Expr* written = as_written(source);
  const Expr* written_target = as_written(target);
  if (!unit_.types.layout_of(type).is_transparent || written_target == nullptr ||
      !unit_.context.hasSameUnqualifiedType(written_target->getType(), type)) {
    return std::nullopt;
  }
  const std::string target_text = is_temporary(target) ? object(written_target, {})
                                  : is_list(target)    ? list(target) + ".assignable()"
                                                       : native(target);
  const bool is_alike =
      written != nullptr &&
      (unit_.context.hasSameUnqualifiedType(written->getType(), type) ||
       (is_std(type, {"tuple", "pair"}) && is_std(written->getType(), {"tuple", "pair"}) &&
        unit_.types.layout_of(written->getType()).is_transparent));
  if (is_alike) {
    if (is_moved(source) && !is_unaliased(source)) return std::nullopt;
    const char* kind = is_moved(source)       ? "kMoved"
                       : is_temporary(source) ? "kTemporary"
                                              : "kCopied";
    const auto* choice = dyn_cast<ConditionalOperator>(without_no_ops(source));
    if (choice == nullptr)
      return assign(target_text, target, type, native(source), written->getType(), kind);
    const std::string carry = new_carry();
    return assign(target_text, target, type,
                  Substitute("$0Temporary($1, $2, &$3).get()", kStaged, merged(choice, {carry}),
                             layout(written->getType()), carry),
                  written->getType(), "kTemporary");
  }
  // Anything else is first made into a value of the target's type.
  if (is_temporary(target) || (written != nullptr && !is_std(type, {"optional"})))
    return std::nullopt;
  const std::string carry = new_carry();
  const Expr* inner = without_no_ops(source);
  std::vector<Piece> pieces;
  std::string text;
  if (const auto* made = dyn_cast<MaterializeTemporaryExpr>(inner);
      made != nullptr && unit_.context.hasSameUnqualifiedType(made->getType(), type)) {
    text = object(made->getSubExpr(), {carry});
  } else if (in_std(type->getAsCXXRecordDecl()) &&
             forward_elements(type, source, {carry}, pieces)) {
    text = pieces[0].text;
  } else {
    text = argument(source, node->getDirectCallee()->getParamDecl(0)->getType(), Callee::kReader,
                    "an assignment");
  }
  return assign(
      target_text, target, type,
      Substitute("$0Temporary($0Box<::std::remove_cvref_t<decltype($1)>>{$2}.value, $3, &$4).get()",
                 kStaged, verbatim(target), text, layout(type), carry),
      type, "kTemporary");
}

}  // namespace dy2st::rewriter
