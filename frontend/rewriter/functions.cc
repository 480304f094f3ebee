#include "frontend/rewriter/functions.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

#include "dy2st/staged/frame.h"
#include "frontend/rewriter/packs.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.

namespace {

bool overrides_system_method(const FunctionDecl* function, const Source& source) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return method != nullptr && !isa<CXXDestructorDecl>(method) &&
         std::ranges::any_of(method->overridden_methods(), [&](const CXXMethodDecl* base) {
           return !source.is_user_code(base->getLocation()) ||
                  overrides_system_method(base, source);
         });
}

/// Whether each label stands directly in the switch, and no section uses another's variable.
bool is_plain(const SwitchStmt* statement) {
  const auto* block = dyn_cast<CompoundStmt>(statement->getBody());
  const Stmt* const only = statement->getBody();
  size_t labels = 0;
  llvm::DenseSet<const Decl*> earlier;
  llvm::DenseSet<const Decl*> current;
  for (const Stmt* item : block != nullptr
                              ? ArrayRef<const Stmt*>(block->body_begin(), block->size())
                              : ArrayRef(only)) {
    for (; isa<SwitchCase>(item); item = cast<SwitchCase>(item)->getSubStmt()) {
      ++labels;
      earlier.insert_range(current);
    }
    if (labels == 0) return false;
    if (const auto* declaration = dyn_cast<DeclStmt>(item))
      current.insert_range(declaration->decls());
    if (contains(item, true, [&](const Stmt* part) {
          return isa<DeclRefExpr>(part) && earlier.contains(cast<DeclRefExpr>(part)->getDecl());
        })) {
      return false;
    }
  }
  for (const SwitchCase* label = statement->getSwitchCaseList(); label != nullptr;
       label = label->getNextSwitchCase()) {
    --labels;
  }
  return labels == 0;
}

const char* unsupported(const Stmt* statement) {
  if (isa<GotoStmt, IndirectGotoStmt, LabelStmt>(statement)) return "it uses goto";
  if (isa<AsmStmt>(statement)) return "it uses asm";
  if (isa<StmtExpr, BinaryConditionalOperator>(statement)) return "it uses a GNU expression";
  if (llvm::StringRef(statement->getStmtClassName()).starts_with("OMP")) return kUsesOpenMp;
  if (const auto* choice = dyn_cast<SwitchStmt>(statement);
      choice != nullptr && !is_plain(choice)) {
    return "its switch has a nested label, or cases that share a variable";
  }
  if (const auto* loop = dyn_cast<ForStmt>(statement);
      loop != nullptr && loop->getConditionVariable() != nullptr) {
    return "it declares a variable in the condition of a for loop";
  }
  if (const auto* value = dyn_cast<Expr>(statement); value != nullptr &&
                                                     !value->getType().isNull() &&
                                                     value->getType()->isVariablyModifiedType()) {
    return "it uses a variable-length array";
  }
  return nullptr;
}

bool is_inside(const Decl* declaration, const FunctionDecl* function) {
  return function->Encloses(declaration->getDeclContext());
}

/// Whether an lvalue is part of a parameter, a constant or the object under construction.
bool is_own(const Expr* lvalue) {
  lvalue = lvalue->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<MemberExpr>(lvalue)) {
    if (member->getMemberDecl()->getType()->isReferenceType()) return false;
    return isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()) ||
           (!member->isArrow() && is_own(member->getBase()));
  }
  const auto* name = dyn_cast<DeclRefExpr>(lvalue);
  return name != nullptr && (isa<ParmVarDecl>(name->getDecl()) || name->isNonOdrUse() != NOUR_None);
}

}  // namespace

void walk(const Stmt* statement, llvm::function_ref<bool(const Stmt*)> visit) {
  if (statement == nullptr || !visit(statement)) return;
  if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement)) return;
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(statement))
    walk(argument->getExpr(), visit);
  if (const auto* member = dyn_cast<CXXDefaultInitExpr>(statement)) walk(member->getExpr(), visit);
  if (const auto* list = dyn_cast<InitListExpr>(statement)) walk(list->getArrayFiller(), visit);
  for (const Stmt* child : statement->children()) walk(child, visit);
}

bool contains(const Stmt* statement, bool in_lambdas, llvm::function_ref<bool(const Stmt*)> test) {
  bool found = false;
  walk(statement, [&](const Stmt* part) {
    found = found || test(part);
    return !found && (in_lambdas || !isa<LambdaExpr>(part));
  });
  return found;
}

bool has_static_local(const FunctionDecl* function) {
  return contains(function->getBody(), true, [](const Stmt* statement) {
    const auto* declarations = dyn_cast<DeclStmt>(statement);
    return declarations != nullptr &&
           std::ranges::any_of(declarations->decls(), [](const Decl* decl) {
             const auto* variable = dyn_cast<VarDecl>(decl);
             return variable != nullptr && variable->isStaticLocal() &&
                    !(variable->getType().isConstant(variable->getASTContext()) &&
                      variable->hasConstantInitialization());
           });
  });
}

const FieldDecl* initialised_by(const ParmVarDecl* parameter) {
  const auto* constructor = cast<CXXConstructorDecl>(parameter->getDeclContext());
  const auto names_it = [&](const Stmt* node) {
    return isa<DeclRefExpr>(node) && cast<DeclRefExpr>(node)->getDecl() == parameter;
  };
  const FieldDecl* found = nullptr;
  for (const CXXCtorInitializer* initialiser : constructor->inits()) {
    const Expr* init = initialiser->getInit();
    if (contains(init, true, llvm::IsaPred<CXXThisExpr>)) return nullptr;
    if (!contains(init, true, names_it)) continue;
    if (const auto* list = dyn_cast<InitListExpr>(init);
        list != nullptr && list->getNumInits() == 1) {
      init = list->getInit(0);
    }
    const FieldDecl* field = initialiser->getMember();
    if (found != nullptr || field == nullptr || field->isBitField() ||
        !names_it(init->IgnoreParenImpCasts()) || !parameter->getType()->isScalarType() ||
        !parameter->getASTContext().hasSameUnqualifiedType(field->getType(),
                                                           parameter->getType())) {
      return nullptr;
    }
    found = field;
  }
  return found;
}

bool is_noexcept(const FunctionDecl* function) {
  const auto* type = function->getType()->getAs<FunctionProtoType>();
  return isa<CXXDestructorDecl>(function) ||
         (type != nullptr && !isUnresolvedExceptionSpec(type->getExceptionSpecType()) &&
          type->isNothrow());
}

bool is_virtual_call(const CallExpr* call) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee());
  if (method == nullptr || !method->isVirtual()) return false;
  const auto* member = dyn_cast<MemberExpr>(call->getCallee()->IgnoreParenImpCasts());
  return member == nullptr || !member->hasQualifier();
}

std::vector<const CXXMethodDecl*> call_operators(const CXXRecordDecl* record) {
  std::vector<const CXXMethodDecl*> operators;
  if (!record->hasDefinition()) return operators;
  for (const NamedDecl* found :
       record->lookup(record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call))) {
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(found)) {
      for (const FunctionDecl* instance : generic->specializations()) {
        if (instance->hasBody()) operators.push_back(cast<CXXMethodDecl>(instance));
      }
    } else if (const auto* method = dyn_cast<CXXMethodDecl>(found)) {
      operators.push_back(method);
    }
  }
  return operators;
}

std::string display_name(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (method != nullptr && method->getParent()->isLambda()) return "a lambda";
  const std::string owner = method != nullptr ? name_of(method->getParent()).str() : "";
  if (isa<CXXConstructorDecl>(function)) return "the constructor of `" + owner + "`";
  if (isa<CXXDestructorDecl>(function)) return "the destructor of `" + owner + "`";
  if (isa<CXXConversionDecl>(function)) return "a conversion from `" + owner + "`";
  return "`" + owner + (owner.empty() ? "" : "::") + function->getNameAsString() + "`";
}

uint32_t callee_id(const FunctionDecl* function) {
  if (isa<CXXDestructorDecl>(function)) return staged::Call::kNoCallee;
  std::string name = isa<CXXConversionDecl>(function) ? "" : function->getNameAsString();
  // A class's constructors call one another. Instantiations of one share its location.
  if (isa<CXXConstructorDecl>(function)) {
    const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
    const FunctionDecl* first = (pattern != nullptr ? pattern : function)->getFirstDecl();
    const SourceManager& manager = function->getASTContext().getSourceManager();
    name = display_name(function) +
           std::to_string(manager.getFileOffset(manager.getSpellingLoc(first->getLocation())));
  }
  return static_cast<uint32_t>(llvm::xxh3_64bits(name)) | 2U;
}

Functions::Functions(ASTContext& context, const Source& source, Types& types, bool trust_macros)
    : context_(context),
      source_(source),
      types_(types),
      trust_macros_(trust_macros),
      mangler_(context.createMangleContext()) {}

bool Functions::has_hook(const FunctionDecl* function) const {
  function = function->getDefinition();
  if (function == nullptr || function->isDefaulted() || function->isImplicit() ||
      function->isMain() || function->isConsteval() || function->isDependentContext()) {
    return false;
  }
  const auto* body = dyn_cast_or_null<CompoundStmt>(function->getBody());
  return body != nullptr && source_.typed_at(body->getLBracLoc()) &&
         !source_.span(body->getSourceRange()).empty() && !in_library(function) &&
         !overrides_system_method(function, source_);
}

std::string Functions::obstacle(const FunctionDecl* function) {
  function = function->getDefinition();
  if (const auto it = obstacles_.find(function); it != obstacles_.end()) return it->second;
  obstacles_[function] = "";
  std::string found = find_obstacle(function);
  return obstacles_[function] = found;
}

std::string Functions::find_obstacle(const FunctionDecl* function) {
  const Stmt* body = function->getBody();
  const auto is_parallel = [](const Stmt* part) { return unsupported(part) == kUsesOpenMp; };
  if (contains(body, false, is_parallel)) return kUsesOpenMp;
  if (!can_keep_expansions(function, source_, types_, *this))
    return "it is variadic in more than tensors";
  const char* reason = nullptr;
  if (contains(body, false, [&](const Stmt* part) { return (reason = unsupported(part)); })) {
    return reason;
  }
  if (isa<CXXDestructorDecl>(function)) return "it is a destructor";
  if (!trust_macros_ && source_.depends_on_compiler(body->getSourceRange())) {
    return "the preprocessor may give each compiler different code for it";
  }
  if (has_static_local(function) && (!uses_tensors(function) || function->isConstexpr())) {
    return "it has a static variable";
  }
  const QualType result = function->getReturnType();
  if (function->getDeclaredReturnType()->getContainedAutoType() != nullptr) {
    if (mentions(result, [&](const CXXRecordDecl* type) { return is_inside(type, function); })) {
      return "it returns a type of its own";
    }
    if (contains(body, true, [&](const Stmt* part) {
          return isa<CallExpr>(part) && cast<CallExpr>(part)->getDirectCallee() == function;
        })) {
      return "it calls itself and has a deduced return type";
    }
  }
  const CXXRecordDecl* record = result->getAsCXXRecordDecl();
  if (record == nullptr || in_library(record)) return "";
  // A result is built in one place and moved to another, which must go unnoticed.
  const Layout layout = types_.layout_of(result);
  if (layout.has_effects && !is_std(result, {"unique_ptr", "vector"})) {
    return "its result has a destructor";
  }
  if (!in_std(record) && !record->hasSimpleMoveConstructor() &&
      !record->hasSimpleCopyConstructor() &&
      std::ranges::any_of(record->ctors(), [](const CXXConstructorDecl* constructor) {
        return constructor->isCopyOrMoveConstructor() &&
               (constructor->isUserProvided() ||
                (constructor->isDeleted() && !constructor->getParent()->hasMoveConstructor()));
      })) {
    return "its result has its own way of being copied";
  }
  if (is_noexcept(function) && !record->hasDefaultConstructor()) {
    return "it is noexcept and its result has no default constructor";
  }
  return "";
}

Callee Functions::classify(const FunctionDecl* function) {
  if (has_hook(function)) return obstacle(function).empty() ? Callee::kStaged : Callee::kUnknown;
  const FunctionDecl* definition = function->getDefinition();
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  const bool is_memberwise =
      method != nullptr && method->isDefaulted() &&
      is_one_of(name_of(method->getParent()),
                {"RandomGenerator", "RaggedTensor", "StringTensor", "RaggedStringTensor"});
  // It only names a target, whose tensors then report the write themselves.
  if (method != nullptr && name_of(method) == "at" &&
      is_library(method->getFunctionObjectParameterType(), {"StringTensor"})) {
    return Callee::kAccessor;
  }
  if (in_library(function) && !is_memberwise) return Callee::kLibrary;
  if (function->isConsteval()) return Callee::kAccessor;
  if (!in_std(function) && method != nullptr &&
      (function->isImplicit() || (definition != nullptr && definition->isDefaulted()))) {
    return method->isConst() || isa<CXXConstructorDecl>(method) ? Callee::kReader
                                                                : Callee::kMutator;
  }
  if (function->isDefaulted() && !in_std(function)) return Callee::kReader;
  if (function->getBuiltinID() != 0 || !source_.is_user_code(function->getLocation())) {
    return classify_standard(function);
  }
  return definition == nullptr && !function->isVariadic() ? Callee::kElsewhere : Callee::kUnknown;
}

bool Functions::has_staged_call(const CXXRecordDecl* record) {
  const std::vector<const CXXMethodDecl*> operators = call_operators(record);
  return !operators.empty() && std::ranges::all_of(operators, [&](const CXXMethodDecl* method) {
    return !method->isVirtual() && classify(method) == Callee::kStaged;
  });
}

const Expr* Functions::list_reached_by(const Stmt* node) {
  const auto* call = dyn_cast<CallExpr>(node);
  const auto* made = dyn_cast<CXXConstructExpr>(node);
  const FunctionDecl* callee = call != nullptr   ? call->getDirectCallee()
                               : made != nullptr ? made->getConstructor()
                                                 : nullptr;
  if (callee == nullptr || !in_std(callee) || classify(callee) != Callee::kAccessor) return nullptr;
  const auto* method = dyn_cast<CXXMemberCallExpr>(node);
  const Expr* first = method != nullptr ? method->getImplicitObjectArgument()
                      : call != nullptr ? (call->getNumArgs() > 0 ? call->getArg(0) : nullptr)
                                        : (made->getNumArgs() > 0 ? made->getArg(0) : nullptr);
  const bool looks_inside =
      isa<CXXMethodDecl>(callee) || is_one_of(name_of(callee), {"size", "ssize", "empty", "begin",
                                                                "end", "cbegin", "cend", "data"});
  if (first == nullptr || !looks_inside) return nullptr;
  const QualType type = method != nullptr && first->getType()->isPointerType()
                            ? first->getType()->getPointeeType()
                            : first->getType();
  const auto is_list = [&](const CXXRecordDecl* record) {
    return record->hasDefinition() && types_.is_list(context_.getCanonicalTagType(record));
  };
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const bool is_indirect = record != nullptr && record->hasDefinition() &&
                           (is_std(type, {"reverse_view", "ref_view"}) ||
                            (!in_std(record) && record->getNumBases() > 0));
  return types_.is_list(type) || (is_indirect && mentions(type, is_list)) ? first : nullptr;
}

bool Functions::is_tensor_type(QualType type) {
  if (type.isNull()) return false;
  const auto [it, added] = tensor_types_.try_emplace(type.getCanonicalType().getTypePtr());
  if (added) it->second = mentions(type, in_library);
  return it->second;
}

bool Functions::uses_tensors(const Stmt* statement) {
  return contains(statement, true, [&](const Stmt* part) {
    if (const auto* value = dyn_cast<Expr>(part);
        value != nullptr && is_tensor_type(value->getType())) {
      return true;
    }
    if (const auto* made = dyn_cast<CXXConstructExpr>(part))
      return uses_tensors(made->getConstructor());
    const auto* call = dyn_cast<CallExpr>(part);
    if (call == nullptr) return false;
    const FunctionDecl* callee = call->getDirectCallee();
    return callee == nullptr || is_virtual_call(call) || uses_tensors(callee) ||
           (in_std(callee) && callee->getOverloadedOperator() == OO_Call &&
            classify(callee) == Callee::kUnknown);
  });
}

bool Functions::uses_tensors(const FunctionDecl* function) {
  if (!source_.is_user_code(function->getLocation()) || function->getBuiltinID() != 0) return false;
  const FunctionDecl* definition = function->getDefinition();
  if (definition == nullptr) return !function->isImplicit() && !function->isDefaulted();
  if (!tensor_users_.try_emplace(definition, false).second) return tensor_users_[definition];
  const bool uses = uses_tensors(definition->getBody());
  return tensor_users_[definition] = uses;
}

bool Functions::has_inner_tensor_loop(const Stmt* statement) {
  return contains(statement, true, [&](const Stmt* part) {
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(part))
      return part != statement && uses_tensors(part);
    const auto* call = dyn_cast<CallExpr>(part);
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    if (callee == nullptr || !has_hook(callee)) return false;
    if (!loop_owners_.try_emplace(callee, false).second) return loop_owners_[callee];
    const bool has_loop = has_inner_tensor_loop(callee->getBody());
    return loop_owners_[callee] = has_loop;
  });
}

Impact Functions::impact_of(const Stmt* untraced) {
  Impact impact = Impact::kNone;
  const auto raise = [&](Impact other) { impact = std::max(impact, other); };
  walk(untraced, [&](const Stmt* part) {
    const auto* binary = dyn_cast<BinaryOperator>(part);
    const auto* unary = dyn_cast<UnaryOperator>(part);
    const auto* conversion = dyn_cast<ImplicitCastExpr>(part);
    if ((binary != nullptr && binary->isAssignmentOp()) ||
        (unary != nullptr && unary->isIncrementDecrementOp())) {
      raise(Impact::kAnything);
    }
    // It could trap, on a path that never runs.
    if (binary != nullptr && (binary->getOpcode() == BO_Div || binary->getOpcode() == BO_Rem) &&
        binary->getType()->isIntegerType() && !binary->getRHS()->isEvaluatable(context_)) {
      raise(Impact::kAnything);
    }
    if (conversion != nullptr && conversion->getCastKind() == CK_LValueToRValue &&
        types_.is_number(conversion->getType()) && !is_own(conversion->getSubExpr())) {
      raise(Impact::kReads);
    }
    const auto* call = dyn_cast<CallExpr>(part);
    const auto* made = dyn_cast<CXXConstructExpr>(part);
    if (call == nullptr && made == nullptr) return !isa<LambdaExpr>(part);
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : made->getConstructor();
    const Callee kind = callee != nullptr && (call == nullptr || !is_virtual_call(call))
                            ? classify(callee)
                            : Callee::kUnknown;
    if (kind == Callee::kElsewhere || kind >= Callee::kMutator) raise(Impact::kAnything);
    if (const Expr* list = list_reached_by(part); list != nullptr && !is_own(list))
      raise(Impact::kReads);
    if (made != nullptr) raise(impact_of_initialisers(made->getConstructor()));
    if (kind != Callee::kReader && kind != Callee::kLibrary && made == nullptr) return true;
    for (const Stmt* child : part->children()) {
      const auto* argument = cast<Expr>(child)->IgnoreParenImpCasts();
      const QualType viewed = viewed_by(argument->getType());
      if (argument->isLValue() && !isa<StringLiteral>(argument) && !is_own(argument) &&
          !argument->getType()->isFunctionType() &&
          types_
              .layout_of(viewed.isNull() || viewed->isFunctionType() ? argument->getType() : viewed)
              .has_numbers) {
        raise(Impact::kReads);
      }
    }
    return true;
  });
  return impact;
}

Impact Functions::impact_of_initialisers(const CXXConstructorDecl* constructor) {
  const auto* definition = cast_or_null<CXXConstructorDecl>(constructor->getDefinition());
  if (definition == nullptr || !source_.is_user_code(definition->getLocation()))
    return Impact::kNone;
  if (!impacts_.try_emplace(definition, Impact::kNone).second) return impacts_[definition];
  Impact impact = Impact::kNone;
  for (const CXXCtorInitializer* initialiser : definition->inits()) {
    const bool copies_member = definition->isDefaulted() && definition->isCopyOrMoveConstructor();
    const Impact found = impact_of(initialiser->getInit());
    if (!copies_member || found == Impact::kAnything) impact = std::max(impact, found);
  }
  return impacts_[definition] = impact;
}

Impact Functions::impact_of_elements(const FunctionDecl* standard) {
  std::vector<QualType> types = {standard->getReturnType()};
  if (const auto* method = dyn_cast<CXXMethodDecl>(standard)) {
    types.push_back(method->getFunctionObjectParameterType());
  }
  Impact impact = Impact::kNone;
  for (const QualType type : types) {
    for (const QualType element : type_arguments(type)) {
      mentions(element, [&](const CXXRecordDecl* record) {
        if (!record->hasDefinition() || in_std(record) || in_library(record)) return false;
        // Nothing will show when a shared object dies.
        if (name_of(standard) == "make_shared" && has_user_destructor(record->getDefinition()))
          impact = Impact::kAnything;
        for (const CXXConstructorDecl* constructor : record->getDefinition()->ctors()) {
          if (!constructor->isUsed()) continue;
          impact = std::max(impact, classify(constructor) == Callee::kElsewhere
                                        ? Impact::kAnything
                                        : impact_of_initialisers(constructor));
        }
        return false;
      });
    }
  }
  return impact;
}

std::string Functions::symbol(const FunctionDecl* function) const {
  if (!mangler_->shouldMangleDeclName(function)) return function->getNameAsString();
  std::string name;
  llvm::raw_string_ostream out(name);
  mangler_->mangleName(GlobalDecl(function), out);
  return name;
}

std::string Functions::type_symbol(const CXXRecordDecl* record) const {
  std::string name;
  llvm::raw_string_ostream out(name);
  mangler_->mangleCXXRTTIName(context_.getCanonicalTagType(record), out);
  return name.substr(std::string_view("_ZTS").size());
}

std::string Functions::slot_symbol(const CXXMethodDecl* method) const {
  while (method->size_overridden_methods() > 0) method = *method->begin_overridden_methods();
  return symbol(method);
}

}  // namespace dy2st::rewriter
