#include <clang/AST/DeclTemplate.h>
#include <llvm/Support/SaveAndRestore.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/strings/substitute.h"
#include "frontend/rewriter/packs.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrCat;
using absl::Substitute;

namespace {

/// Whether a call goes through a std::function or a static function to the user's code.
bool calls_wrapper(const CallExpr* node) {
  return isa<CXXOperatorCallExpr>(node) &&
         cast<CXXOperatorCallExpr>(node)->getOperator() == OO_Call &&
         node->getDirectCallee() != nullptr &&
         (is_std(object_type(node), {"function"}) || is_library(object_type(node), {"ExactCall"}));
}

/// Whether an algorithm writes the range that starts at this argument.
bool writes_through(const FunctionDecl* algorithm, unsigned index) {
  const llvm::StringRef name = name_of(algorithm);
  if (is_one_of(name, {"copy", "copy_n", "move", "partial_sum"})) return index == 2;
  if (name == "transform") return index + 2 == algorithm->getNumParams();
  return index == 0 || (name == "swap_ranges" && index == 2);
}

bool is_forwarding(const FunctionDecl* function, unsigned index) {
  const FunctionTemplateDecl* generic = function->getPrimaryTemplate();
  if (generic == nullptr || generic->getTemplatedDecl()->getNumParams() == 0) return false;
  const FunctionDecl* pattern = generic->getTemplatedDecl();
  return pattern->getParamDecl(std::min(index, pattern->getNumParams() - 1))
      ->getType()
      .getNonPackExpansionType()
      ->isRValueReferenceType();
}

/// Whether a method of dy2st's reports to the tracer all that it does to its object.
bool stages_itself(const CXXMethodDecl* method) {
  const QualType type = method->getFunctionObjectParameterType();
  return is_library(type, {"Tensor", "Selection"}) ||
         (is_library(type, {"RandomGenerator"}) && !method->isOverloadedOperator());
}

}  // namespace

const Expr* object_of(const CallExpr* node) {
  if (const auto* member = dyn_cast<CXXMemberCallExpr>(node))
    return member->getImplicitObjectArgument();
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(node->getDirectCallee());
  return isa<CXXOperatorCallExpr>(node) && method != nullptr ? node->getArg(0) : nullptr;
}

llvm::ArrayRef<const Expr*> arguments_of(const CallExpr* node) {
  llvm::ArrayRef<const Expr*> arguments(node->getArgs(), node->getNumArgs());
  if (isa<UserDefinedLiteral>(node)) return {};
  const auto* operation = dyn_cast<CXXOperatorCallExpr>(node);
  if (operation == nullptr) return arguments;
  if (operation->getOperator() == OO_PlusPlus || operation->getOperator() == OO_MinusMinus) {
    arguments = arguments.take_front();
  }
  return object_of(node) != nullptr ? arguments.drop_front() : arguments;
}

QualType object_type(const CallExpr* node) {
  const QualType type = object_of(node)->getType();
  return type->isPointerType() ? type->getPointeeType() : type;
}

bool Printer::may_call_back(const Expr* node) {
  return contains(node, false, [&](const Stmt* part) {
    if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(part)) {
      return contains(part, false, [&](const Stmt* inner) {
        const auto* call = dyn_cast<CallExpr>(inner);
        return call != nullptr && (call->getDirectCallee() == nullptr ||
                                   unit_.functions.has_hook(call->getDirectCallee()));
      });
    }
    const auto* made = dyn_cast<CXXConstructExpr>(part);
    const auto* call = dyn_cast<CallExpr>(part);
    if (made != nullptr) return unit_.functions.has_hook(made->getConstructor());
    if (call != nullptr && !expansion_of(call).empty()) return takes_token(call);
    if (call == nullptr || call->getDirectCallee() == nullptr || calls_wrapper(call)) return false;
    const Callee kind = unit_.functions.classify(call->getDirectCallee());
    return kind == Callee::kUnknown ||
           (kind >= Callee::kReader && std::ranges::any_of(call->arguments(), [&](const Expr* e) {
              return mentions(e->getType(),
                              [](const CXXRecordDecl* type) {
                                return !in_std(type) && !in_library(type);
                              }) ||
                     e->getType()->isFunctionPointerType();
            }));
  });
}

bool Printer::takes_token(const CallExpr* node) {
  const FunctionDecl* callee = node->getDirectCallee();
  const bool is_indirect = callee == nullptr || is_virtual_call(node) || calls_wrapper(node);
  if (callee == nullptr && !node->getCallee()->getType()->isFunctionPointerType()) return false;
  if (callee != nullptr && isa<CXXDestructorDecl>(callee)) return false;
  return is_indirect || unit_.functions.classify(callee) <= Callee::kElsewhere;
}

std::string Printer::call(const CallExpr* node, const Place& result) {
  std::string text = plain_call(node, result);
  // An implicit conversion has no text, so the object alone would be taken for the number.
  const bool converts = isa_and_nonnull<CXXConversionDecl>(node->getDirectCallee()) &&
                        node->isLValue() && unit_.types.is_number(node->getType());
  if (!converts) return text;
  const QualType type = node->getType();
  return StrCat("static_cast<", type.isConstQualified() ? "const " : "", spelled(type), "&>(", text,
                ")");
}

std::string Printer::plain_call(const CallExpr* node, const Place& result) {
  if (takes_token(node)) return staged_call(node, result);
  const FunctionDecl* callee = node->getDirectCallee();
  if (callee == nullptr) return untraced_call(node, Callee::kUnknown);
  if (auto text = list_call(node)) return *text;
  const llvm::SaveAndRestore reached(whole_, guard_list(node));
  if (auto text = special_call(node, result)) return *text;
  return untraced_call(node, unit_.functions.classify(callee));
}

std::string Printer::read_only(const Expr* node) {
  const auto* choice = dyn_cast<ConditionalOperator>(without_no_ops(node));
  if (choice == nullptr || !choice->isLValue() || !node->getType().isConstQualified())
    return native(node);
  if (is_made_of_tensors(node->getType())) return merged(choice, {});
  return is_tensor(node->getType()) ? pick(choice) : native(node);
}

std::string Printer::pick(const ConditionalOperator* node) {
  const auto side = [&](const Expr* branch) {
    const auto* inner = dyn_cast<ConditionalOperator>(without_no_ops(branch));
    return lazy(" -> const ::dy2st::Tensor&", [&] {
      if (branch->getType()->isVoidType()) return StrCat("(", native(branch), ", ", spare_, ")");
      return inner != nullptr ? pick(inner) : native(branch);
    });
  };
  // One spare serves nested choices, since only one of them is under way on each path.
  const bool is_outermost = spare_.empty();
  llvm::SaveAndRestore picking(is_picking_, true);
  const llvm::SaveAndRestore spare(spare_, is_outermost ? fresh("spare") : spare_);
  if (is_outermost) absl::StrAppend(&prelude_, "::dy2st::Tensor ", spare_, "; ");
  const std::string name = std::exchange(spare_, "");
  const std::string test = value(node->getCond());
  spare_ = name;
  std::string text = Substitute("$0choose($1, $2, $3, $4, $5, $6)", kStaged, frame_, test, spare_,
                                side(node->getTrueExpr()), side(node->getFalseExpr()), sides(node));
  if (!picking.get()) prelude_ += std::exchange(picked_elements_, "");
  return text;
}

std::string Printer::staged_call(const CallExpr* node, const Place& result) {
  const FunctionDecl* callee = node->getDirectCallee();
  const Expr* object = object_of(node);
  const bool is_indirect = callee == nullptr || is_virtual_call(node) || calls_wrapper(node);
  const llvm::ArrayRef<const Expr*> arguments = arguments_of(node);
  // Untraced code among the arguments could call something else that the token fits.
  const bool can_be_stolen =
      (is_indirect || callee->isOverloadedOperator()) &&
      std::ranges::any_of(arguments, [&](const Expr* e) { return may_call_back(e); });
  const bool may_alias =
      std::ranges::any_of(arguments,
                          [](const Expr* argument) {
                            return argument->isLValue() && !argument->getType().isConstQualified();
                          }) ||
      (object != nullptr && !object_type(node).isConstQualified());

  const FunctionDecl* definition = callee != nullptr ? callee->getDefinition() : nullptr;
  const bool receives_lists =
      !calls_wrapper(node) &&
      (definition == nullptr || std::ranges::none_of(definition->parameters(), is_from_pack));
  std::string carry;
  std::vector<Piece> pieces;
  for (int index = 0; const Expr* argument : arguments) {
    const auto* made = dyn_cast<MaterializeTemporaryExpr>(without_no_ops(argument));
    const Layout contents = unit_.types.layout_of(argument->getType());
    const bool is_carried = !can_be_stolen && argument->isPRValue() && !is_constant(argument) &&
                            contents.has_numbers && (receives_lists || !contents.has_only_lists());
    if (is_carried && carry.empty()) carry = new_carry();
    if (made != nullptr) {
      pieces.push_back(piece(made, temporary(made, true)));
    } else if (argument->isPRValue() || may_alias) {
      pieces.push_back(piece(argument, this->object(argument, {is_carried ? carry : "", index})));
    } else {
      pieces.push_back(piece(argument, read_only(argument)));
    }
    ++index;
  }

  const std::string token =
      Substitute("$0Call($1, $2, $3, $4, $5)", kStaged, frame_,
                 callee != nullptr && !calls_wrapper(node)
                     ? quoted(display_name(callee))
                     : what("the target of", object ? object : node->getCallee()),
                 can_be_stolen ? kStaged + "Call::kNoCallee"
                 : is_indirect ? kStaged + "Call::kAnyCallee"
                               : StrCat(callee_id(callee), "U"),
                 carry.empty() ? "nullptr" : "&" + carry, result.text());
  if (callee == nullptr) {
    pieces.push_back(
        piece(node->getCallee(), StrCat(token, ".through(", native(node->getCallee()), ")")));
    return with(node, std::move(pieces));
  }
  if (calls_wrapper(node) && in_std(callee)) {
    pieces.push_back(piece(object, StrCat(token, ".through(", native(object), ")")));
    return with(node, std::move(pieces));
  }
  if (is_virtual_call(node)) {
    const std::string slot = quoted(unit_.functions.slot_symbol(cast<CXXMethodDecl>(callee)));
    if (piece(object, "").span.empty()) {
      return StrCat(token, ".on(this, ", slot, ")->", with(node, std::move(pieces)));
    }
    const std::string target =
        object->getType()->isPointerType() ? smart_pointer(object) : native(object);
    pieces.push_back(object_piece(object, StrCat(token, ".on(", target, ", ", slot, ")")));
    return with(node, std::move(pieces));
  }
  if (object != nullptr) pieces.push_back(piece(object, receiver(object)));
  const bool is_arrow =
      callee->getOverloadedOperator() == OO_Arrow && isa<CXXOperatorCallExpr>(node);
  const std::string text =
      is_arrow ? StrCat("(", pieces.back().text, ").operator->()") : with(node, pieces);
  const bool is_elsewhere = unit_.functions.classify(callee) == Callee::kElsewhere;
  return StrCat("(",
                is_elsewhere
                    ? StrCat(token, ".to_symbol(", quoted(unit_.functions.symbol(callee)), ")")
                    : StrCat("static_cast<void>(", token, ")"),
                ", ", text, is_arrow ? ") ->" : ")");
}

std::string Printer::receiver(const Expr* object) {
  return object->getType()->isPointerType() ? pointer(object) : read_only(object);
}

std::string Printer::argument(const Expr* node, QualType parameter, Callee kind,
                              const std::string& callee) {
  if (kind == Callee::kLibrary && is_made_of_tensors(node->getType()) &&
      node->getType().isConstQualified())
    return read_only(node);
  if (kind == Callee::kLibrary && node->isPRValue() && unit_.types.is_number(node->getType())) {
    return host(node, "the value of", true);
  }
  const Expr* written = as_written(node);
  if (kind == Callee::kAccessor || kind == Callee::kUnknown || kind == Callee::kElsewhere ||
      isa_and_nonnull<StringLiteral, CXXNullPtrLiteralExpr, PredefinedExpr>(written) ||
      isa<CXXDefaultArgExpr>(node)) {
    return native(node);
  }
  const QualType type = written != nullptr ? written->getType() : node->getType();
  if (is_tensor(type) || is_constant(node)) return read_only(node);
  if (kind != Callee::kLibrary && calls_untraced(written != nullptr ? written : node)) {
    untraced(Impact::kAnything, "a function passed to " + callee);
  }
  if (type->isFunctionType() || type->isFunctionPointerType()) return native(node);
  const bool writes = kind == Callee::kMutator || kind == Callee::kWriter;
  const Layout contents = unit_.types.layout_of(type);
  const bool is_changed = parameter->isReferenceType() &&
                          !parameter->getPointeeType().isConstQualified() &&
                          (!is_temporary(node) || contents.has_references) &&
                          (is_moved(node) || (writes && parameter->isLValueReferenceType()));
  if (!viewed_by(node->getType()).isNull() && !is_changed) return view(node, kind, callee);
  if (node->isPRValue() || node->refersToBitField() || (!is_changed && !contents.has_numbers) ||
      (is_temporary(node) && (written == nullptr || !type->isRecordType()))) {
    return native(node);
  }
  // A move leaves numbers as they are, and takes tensors in a way that the tracer follows.
  const bool modifies = is_changed && (!is_moved(node) || contents.has_blocks);
  if (written == nullptr) {
    untraced(modifies ? Impact::kAnything : Impact::kReads, "a converted argument of " + callee);
    return native(node);
  }
  const bool is_taken = is_temporary(node) && !node->getType().isConstQualified();
  return Substitute("$0$1($2, $3, $4)", kStaged,
                    modifies   ? "modify"
                    : is_taken ? "hand_on"
                               : "observe",
                    native(node), layout(type), what(modifies ? "changing" : "reading", node));
}

std::string Printer::view(const Expr* node, Callee kind, const std::string& callee) {
  const QualType viewed = viewed_by(node->getType());
  const bool writes = kind == Callee::kWriter && !viewed.isConstQualified();
  const unsigned kinds = unit_.types.reachable_kinds(viewed);
  if (kinds == 0 && !writes) return native(node);
  const std::string description = what(writes ? "writing through" : "reading through", node);
  const auto* made = dyn_cast<CXXConstructExpr>(bare(node));
  if (as_written(node) != nullptr || (made != nullptr && made->getParenOrBraceRange().isInvalid() &&
                                      made->getConstructor()->isCopyOrMoveConstructor())) {
    return Substitute("$0$1_through($2, $3, $4)", kStaged, writes ? "modify" : "observe",
                      native(node), kinds, description);
  }
  // The compiler makes the view, so there is no text to wrap.
  if (writes) untraced(Impact::kAnything, "writing through an argument of " + callee);
  absl::StrAppend(&prelude_, kStaged, "observe_kinds(", kinds, ", ", description, "); ");
  return native(node);
}

bool Printer::calls_untraced(const Expr* function) {
  const QualType type = function->getType();
  if (type->isFunctionType() || type->isFunctionPointerType()) {
    const auto* name = dyn_cast<DeclRefExpr>(function->IgnoreParens());
    const auto* named = name != nullptr ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
    // Stream manipulators are passed as functions, too.
    return named == nullptr ||
           !(in_std(named) || unit_.functions.classify(named) == Callee::kStaged);
  }
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && !in_library(record) &&
         std::ranges::any_of(call_operators(record), [&](const CXXMethodDecl* method) {
           const Callee kind = unit_.functions.classify(method);
           return method->isUsed() && (kind == Callee::kUnknown || kind == Callee::kElsewhere);
         });
}

std::string Printer::untraced_call(const CallExpr* node, Callee kind) {
  const FunctionDecl* callee = node->getDirectCallee();
  const std::string name = callee != nullptr ? display_name(callee) : "a member through a pointer";
  std::vector<Piece> pieces;
  if (callee != nullptr) untraced_callee(callee, kind);
  if (callee == nullptr) {
    pieces.push_back(piece(node->getCallee(), native(node->getCallee())));
  } else if (const Expr* object = object_of(node)) {
    const auto* method = cast<CXXMethodDecl>(callee);
    const QualType type = method->getFunctionObjectParameterType();
    Callee use = kind;
    if (kind == Callee::kLibrary) use = method->isConst() ? Callee::kAccessor : Callee::kMutator;
    if (kind == Callee::kReader && !viewed_by(type).isNull()) use = Callee::kLibrary;
    if (use == Callee::kAccessor || use == Callee::kUnknown || stages_itself(method)) {
      pieces.push_back(piece(object, receiver(object)));
    } else if (!object->getType()->isPointerType()) {
      pieces.push_back(
          piece(object, argument(object, unit_.context.getLValueReferenceType(type),
                                 use == Callee::kMutator ? use : Callee::kLibrary, name)));
    } else {
      const bool is_implicit = piece(object, "").span.empty();
      const std::string text = Substitute(
          "::std::addressof($0$1(*($2), $3, $4))", kStaged,
          use == Callee::kMutator ? "modify" : "observe",
          is_implicit ? "this" : smart_pointer(object),
          layout(object->IgnoreImpCasts()->getType()->getPointeeType()), quoted("calling " + name));
      if (is_implicit) prelude_ += text + "; ";
      pieces.push_back(object_piece(object, text));
    }
  }
  for (unsigned index = 0; const Expr* given : arguments_of(node)) {
    const bool has_parameter = callee != nullptr && index < callee->getNumParams();
    const QualType parameter =
        has_parameter ? callee->getParamDecl(index)->getType() : given->getType();
    Callee use = kind;
    const bool is_stream = is_std(given->getType(), {"basic_ostream", "basic_ostringstream"});
    if (kind == Callee::kMutator && has_parameter && is_forwarding(callee, index))
      use = Callee::kReader;
    if (kind != Callee::kUnknown && is_stream) use = Callee::kMutator;
    if (kind == Callee::kWriter && !writes_through(callee, index)) use = Callee::kReader;
    pieces.push_back(piece(given, argument(given, parameter, use, name)));
    ++index;
  }
  std::string text = with(node, std::move(pieces));
  if (kind != Callee::kUnknown) return text;
  const std::string obstacle =
      callee != nullptr && unit_.functions.has_hook(callee) ? unit_.functions.obstacle(callee) : "";
  return Substitute(
      "($0effect($1, $2), $3)", kStaged, frame_,
      quoted(StrCat("calling ", name, obstacle.empty() ? "" : ", which has no staged copy since ",
                    obstacle, obstacle.empty() ? "" : ",")),
      text);
}

std::string Printer::smart_pointer(const Expr* object) {
  const auto* arrow = dyn_cast<CXXOperatorCallExpr>(object->IgnoreImpCasts());
  if (arrow == nullptr || arrow->getOperator() != OO_Arrow) return pointer(object);
  if (takes_token(arrow)) return std::string(absl::StripSuffix(native(arrow), " ->"));
  const Expr* owner = arrow->getArg(0);
  if (is_std(owner->getType(), {"optional", "unique_ptr", "__shared_ptr_access"})) {
    return StrCat(kStaged, "not_null(", native(owner), ").operator->()");
  }
  return StrCat("(", native(owner), ").operator->()");
}

Piece Printer::object_piece(const Expr* object, std::string text) const {
  Piece result = piece(object, std::move(text));
  // The call of an `operator->` takes in the arrow, which must stay.
  if (!result.span.empty() && unit_.source.token(result.span.end - 1).is(tok::arrow))
    --result.span.end;
  return result;
}

std::string Printer::referent(const Expr* object) {
  if (!object->getType()->isPointerType()) return read_only(object);
  return StrCat("(*", piece(object, "").span.empty() ? "this" : smart_pointer(object), ")");
}

}  // namespace dy2st::rewriter
