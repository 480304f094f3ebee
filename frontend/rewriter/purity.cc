#include "frontend/rewriter/purity.h"

#include <clang/AST/Attr.h>
#include <llvm/Support/Path.h>

#include <algorithm>

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.

namespace {

bool is_pure_library_function(const FunctionDecl* function) {
  const SourceManager& manager = function->getASTContext().getSourceManager();
  const llvm::StringRef path =
      manager.getFilename(manager.getFileLoc(function->getFirstDecl()->getLocation()));
  const llvm::StringRef header = llvm::sys::path::filename(path);
  if (llvm::sys::path::parent_path(path).ends_with("dy2st/ops")) return true;
  // The free functions of random.h use the thread's generator.
  if (header == "random.h") return isa<CXXMethodDecl>(function);
  return is_one_of(
      header, {"creation.h", "dtype.h", "error.h", "index.h", "nested_lists.h", "linalg.h", "nn.h",
               "ragged.h", "scalar.h", "shape.h", "strings.h", "tensor.h"});
}

/// A template that is given a user's type may call any of its members and operators. A closure has
/// only its body, which is looked at where it is written.
bool is_unsafe_in_template(QualType type) {
  type = type.getNonReferenceType().getCanonicalType();
  if (const ArrayType* array = type->getAsArrayTypeUnsafe())
    return is_unsafe_in_template(array->getElementType());
  if (type->isPointerType()) return is_unsafe_in_template(type->getPointeeType());
  const TagDecl* tag = type->getAsTagDecl();
  if (tag == nullptr) return false;
  if (in_std(tag) || in_library(tag))
    return std::ranges::any_of(type_arguments(type), is_unsafe_in_template);
  return !isa<CXXRecordDecl>(tag) || !cast<CXXRecordDecl>(tag)->isLambda();
}

bool may_run_user_code(const FunctionDecl* function) {
  std::vector<QualType> types = {function->getReturnType()};
  for (const ParmVarDecl* parameter : function->parameters()) types.push_back(parameter->getType());
  if (const auto* method = dyn_cast<CXXMethodDecl>(function)) {
    types.push_back(function->getASTContext().getCanonicalTagType(method->getParent()));
  }
  return std::ranges::any_of(types, is_unsafe_in_template);
}

/// The elements of a vector, or of its allocator or iterator. Null for any other type.
QualType element_of(QualType type) {
  type = type.getNonReferenceType();
  const std::vector<QualType> arguments = type_arguments(type);
  if (is_std(type, {"allocator"})) return arguments[0];
  if (is_std(type, {"__normal_iterator"})) return element_of(arguments[1]);
  return is_std(type, {"vector"}) && is_std(arguments[1], {"allocator"}) ? arguments[0]
                                                                         : QualType();
}

/// The type that a function of std::vector does no more than make, copy, assign and destroy. Null
/// for one that may do more, as the comparisons and the member templates may.
QualType only_stored_by(const FunctionDecl* function) {
  if (const auto* method = dyn_cast<CXXMethodDecl>(function)) {
    if (method->getPrimaryTemplate() != nullptr) return {};
    return element_of(function->getASTContext().getCanonicalTagType(method->getParent()));
  }
  const auto is_iterator = [](const ParmVarDecl* parameter) {
    return is_std(parameter->getType().getNonReferenceType(), {"__normal_iterator"});
  };
  if (!function->isOverloadedOperator() ||
      !std::ranges::all_of(function->parameters(), is_iterator)) {
    return {};
  }
  return element_of(function->getParamDecl(0)->getType());
}

/// Whether making, copying or assigning one could run some of the user's code.
bool has_own_lifecycle(QualType type) {
  const auto is_special = [](const Decl* member) {
    const FunctionDecl* function = member->getAsFunction();
    return function != nullptr && !function->isImplicit() &&
           !function->getDeclName().isIdentifier();
  };
  return mentions(type, [&](const CXXRecordDecl* record) {
    if (in_std(record) || in_library(record)) return false;
    record = record->getDefinition();
    return record == nullptr || !record->isAggregate() || record->hasInClassInitializer() ||
           std::ranges::any_of(record->decls(), is_special);
  });
}

/// Whether it can tell an object from a copy of it.
bool sees_identity(const FunctionDecl* standard) {
  return name_of(standard) == "capacity" ||
         std::ranges::any_of(standard->parameters(), [](const ParmVarDecl* parameter) {
           const QualType type = parameter->getType().getNonReferenceType();
           return type->isPointerType() && !type->getPointeeType()->isCharType() &&
                  !type->isFunctionPointerType();
         });
}

/// Its destructor and its overrides run without being named.
bool has_hidden_calls(QualType type) {
  return mentions(type, [](const CXXRecordDecl* record) {
    return !in_std(record) && !in_library(record) && record->hasDefinition() &&
           (record->isPolymorphic() || has_user_destructor(record->getDefinition()));
  });
}

/// Calls that belong to the variable and not to its statement: a cleanup, or a user's `get`.
bool has_unseen_calls(const VarDecl* variable) {
  const auto* parts = dyn_cast<DecompositionDecl>(variable);
  if (parts == nullptr) return variable->hasAttr<CleanupAttr>();
  return !is_std(parts->getType().getNonReferenceType(), {"array", "pair", "tuple"}) &&
         std::ranges::any_of(parts->bindings(), &BindingDecl::getHoldingVar);
}

/// It could tell whether two arguments are one object, or write to a constant one.
bool escapes_types(const Stmt* statement) {
  if (const auto* binary = dyn_cast<BinaryOperator>(statement)) {
    return binary->getLHS()->getType()->isPointerType() &&
           binary->getRHS()->getType()->isPointerType() && !binary->isAssignmentOp();
  }
  const auto* cast = dyn_cast<ExplicitCastExpr>(statement);
  return cast != nullptr && (cast->getTypeAsWritten()->isPointerType() ||
                             cast->getTypeAsWritten()->isReferenceType() ||
                             cast->getCastKind() == CK_PointerToIntegral);
}

}  // namespace

bool Purity::is_value(QualType type) const {
  if (type.isVolatileQualified()) return false;
  if (const ArrayType* array = type->getAsArrayTypeUnsafe()) {
    return is_value(array->getElementType());
  }
  if (type->isArithmeticType() || type->isEnumeralType()) return true;
  if (is_library(type, {"Tensor", "Shape"}) || is_made_of_tensors(type)) return true;
  if (is_std(type, {"vector"})) return is_value(type_arguments(type).front());
  const auto are_values = [&](QualType part) { return is_value(part); };
  if (is_std(type, {"array", "pair", "tuple", "optional"})) {
    return std::ranges::all_of(type_arguments(type), are_values);
  }
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return false;
  if (in_std(record) || in_library(record)) return record->isEmpty();
  const auto holds_itself = [&](const FieldDecl* field) {
    return mentions(field->getType(),
                    [&](const CXXRecordDecl* other) { return declaresSameEntity(other, record); });
  };
  // Its own copy constructor could make two copies of a wrapper differ.
  return record->getNumBases() == 0 &&
         std::ranges::none_of(record->fields(), &FieldDecl::isMutable) &&
         !record->hasUserDeclaredCopyConstructor() && !record->hasUserDeclaredMoveConstructor() &&
         std::ranges::none_of(record->fields(), holds_itself) &&
         std::ranges::all_of(record->fields(), are_values, &FieldDecl::getType);
}

bool Purity::allows_call(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (method != nullptr && method->isVirtual()) return false;
  if (function->isConsteval()) return true;
  if (method != nullptr && method->getParent()->isLambda() &&
      (isa<CXXConversionDecl>(method) || method->isLambdaStaticInvoker())) {
    return true;
  }
  if (!unit_.source.is_user_code(function->getLocation()) || function->getBuiltinID() != 0 ||
      in_library(function)) {
    const bool is_known =
        in_library(function)
            ? is_pure_library_function(function)
            : stops_program(function) || classify_standard(function) != Callee::kUnknown;
    const QualType stored = only_stored_by(function);
    const bool only_stores = !stored.isNull() && is_value(stored) && !has_own_lifecycle(stored);
    return is_known && (only_stores || !may_run_user_code(function)) &&
           (in_library(function) || !sees_identity(function));
  }
  if (function->isTrivial()) return true;
  const FunctionDecl* definition = function->getDefinition();
  if (definition == nullptr || definition->hasAttr<WeakAttr>() ||
      (!definition->isDefaulted() && unit_.functions.classify(definition) != Callee::kStaged)) {
    return false;
  }
  reached_.push_back(definition);
  return true;
}

bool Purity::allows_use_of(const ValueDecl* declaration) {
  if (const auto* function = dyn_cast<FunctionDecl>(declaration)) return allows_call(function);
  if (const auto* binding = dyn_cast<BindingDecl>(declaration)) {
    return allows_use_of(binding->getDecomposedDecl());
  }
  const auto* variable = dyn_cast<VarDecl>(declaration);
  if (variable == nullptr) return true;
  if (variable->hasLocalStorage()) {
    // A lambda may use a reference to a global without capturing it.
    return !variable->getType()->isReferenceType() ||
           !variable->isUsableInConstantExpressions(unit_.context);
  }
  const VarDecl* definition = variable->getDefinition();
  return definition != nullptr && definition->getType().isConstant(unit_.context) &&
         definition->hasConstantInitialization() && !definition->hasAttr<WeakAttr>() &&
         is_value(definition->getType());
}

bool Purity::allows(const Stmt* statement) {
  if (isa<CXXNewExpr, CXXDeleteExpr, AtomicExpr, VAArgExpr, CoroutineBodyStmt,
          CXXInheritedCtorInitExpr>(statement) ||
      escapes_types(statement)) {
    return false;
  }
  if (const auto* name = dyn_cast<DeclRefExpr>(statement)) {
    // A constant of an enclosing function needs no capture either.
    if (name->isNonOdrUse() == NOUR_Constant) return is_value(name->getDecl()->getType());
    return allows_use_of(name->getDecl());
  }
  if (const auto* member = dyn_cast<MemberExpr>(statement)) {
    return allows_use_of(member->getMemberDecl());
  }
  if (const auto* made = dyn_cast<CXXConstructExpr>(statement)) {
    return !has_hidden_calls(made->getType()) && allows_call(made->getConstructor());
  }
  if (const auto* list = dyn_cast<InitListExpr>(statement)) {
    return !has_hidden_calls(list->getType());
  }
  if (const auto* list = dyn_cast<CXXParenListInitExpr>(statement)) {
    return !has_hidden_calls(list->getType());
  }
  if (const auto* lambda = dyn_cast<LambdaExpr>(statement)) {
    return std::ranges::all_of(call_operators(lambda->getLambdaClass()),
                               [&](const FunctionDecl* body) { return allows_call(body); });
  }
  const auto* declarations = dyn_cast<DeclStmt>(statement);
  if (declarations == nullptr) return true;
  return std::ranges::all_of(declarations->decls(), [&](const Decl* declaration) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    return variable == nullptr || (!has_unseen_calls(variable) && allows_use_of(variable));
  });
}

bool Purity::allows_body(const FunctionDecl* function) {
  const auto is_refused = [&](const Stmt* part) { return !allows(part); };
  const auto is_clean = [&](const Stmt* code) {
    bool refused = false;
    walk(code, [&](const Stmt* part) {
      refused = refused || is_refused(part);
      const auto* lambda = dyn_cast<LambdaExpr>(part);
      if (lambda == nullptr) return !refused;
      // The body is a function of its own, and may be a template.
      for (const Expr* capture : lambda->capture_inits()) {
        refused = refused || contains(capture, false, is_refused);
      }
      return false;
    });
    return !refused;
  };
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
    if (!std::ranges::all_of(constructor->inits(), is_clean, &CXXCtorInitializer::getInit)) {
      return false;
    }
  }
  return function->hasBody() && is_clean(function->getBody());
}

bool Purity::is_pure(const FunctionDecl* function) {
  reached_.clear();
  if (!allows_call(function)) return false;
  FunctionSet seen;
  while (!reached_.empty()) {
    const FunctionDecl* next = reached_.back();
    reached_.pop_back();
    if (pure_.contains(next) || !seen.insert(next).second) continue;
    if (impure_.contains(next) || !allows_body(next)) {
      impure_.insert_range(std::array{next, function});
      return false;
    }
  }
  pure_.insert_range(seen);
  return true;
}

bool Purity::is_pure(const CXXRecordDecl* record) {
  const std::vector<const CXXMethodDecl*> operators = call_operators(record);
  return is_value(unit_.context.getCanonicalTagType(record)) && !operators.empty() &&
         std::ranges::all_of(operators, [&](const CXXMethodDecl* method) {
           return (method->isConst() || method->isStatic()) && is_pure(method);
         });
}

}  // namespace dy2st::rewriter
