#include "frontend/rewriter/survey.h"

#include <clang/AST/CXXInheritance.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/QualTypeNames.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "frontend/rewriter/printer.h"
#include "frontend/rewriter/purity.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrAppend;
using absl::StrCat;

namespace {

class Surveyor : public DynamicRecursiveASTVisitor {
 public:
  Surveyor(Unit& unit, Survey& found) : unit_(unit), found_(found) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl* declaration) override {
    if (declaration == nullptr ||
        (!isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl>(declaration) &&
         !unit_.source.is_user_code(declaration->getLocation()))) {
      return true;
    }
    return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    const bool may_be_emitted = function->isUsed() || (method != nullptr && method->isVirtual()) ||
                                (!function->isInlined() && function->isExternallyVisible());
    if (function->doesThisDeclarationHaveABody() && may_be_emitted) add(function);
    return true;
  }

  bool VisitLambdaExpr(LambdaExpr* lambda) override {
    if (!lambda->isGenericLambda()) {
      add(lambda->getCallOperator());
      return true;
    }
    for (FunctionDecl* instance : lambda->getDependentCallOperator()->specializations()) {
      if (add(instance)) TraverseStmt(instance->getBody());
    }
    return true;
  }

  bool VisitCXXRecordDecl(CXXRecordDecl* record) override {
    if (record->isThisDeclarationADefinition() && !record->isDependentContext() &&
        record->isPolymorphic() && !record->isAbstract()) {
      found_.polymorphic_classes.push_back(record);
    }
    return true;
  }

  bool VisitCXXConstructExpr(CXXConstructExpr* made) override {
    note_conversion(made);
    return true;
  }

  bool VisitInitListExpr(InitListExpr* list) override {
    // Only the list as written is traversed, and that has no conversions.
    walk(list->getSemanticForm(), [&](const Stmt* part) {
      if (const auto* made = dyn_cast<CXXConstructExpr>(part)) note_conversion(made);
      return !isa<LambdaExpr>(part);
    });
    return true;
  }

  bool VisitCallExpr(CallExpr* call) override {
    const FunctionDecl* callee = call->getDirectCallee();
    if (callee == nullptr || call->getNumArgs() == 0) return true;
    if (name_of(callee) == "to_static" && in_library(callee)) store(call->getArg(0), {});
    if (callee->getOverloadedOperator() == OO_Equal && call->getNumArgs() == 2 &&
        is_std(call->getArg(0)->getType(), {"function"})) {
      store(call->getArg(1), call->getArg(0)->getType());
    }
    return true;
  }

 private:
  void note_conversion(const CXXConstructExpr* made) {
    if (made->getNumArgs() == 1 && is_std(made->getType(), {"function"})) {
      store(made->getArg(0), made->getType());
    }
  }

  bool add(const FunctionDecl* function) {
    const auto* destructor = dyn_cast<CXXDestructorDecl>(function);
    if (!unit_.functions.has_hook(function) || !seen_.insert(function).second ||
        (destructor != nullptr && !has_user_destructor(destructor->getParent()))) {
      return false;
    }
    found_.functions.push_back(function);
    return true;
  }

  /// Whether unknown numbers reach the callee's parameters, and leave its result, unconverted.
  bool passes_numbers_as_is(const FunctionDecl* callee, QualType wrapper) {
    const auto* signature = type_arguments(wrapper).front()->castAs<FunctionProtoType>();
    // A list is never carried to the parameter of a std::function.
    const auto fits = [&](QualType outer, QualType inner, bool is_parameter) {
      const auto has_numbers = [&](QualType type) {
        if (type->isVoidType()) return false;
        const Layout layout = unit_.types.layout_of(type);
        return layout.has_numbers && !(is_parameter && layout.has_only_lists());
      };
      return unit_.context.hasSameUnqualifiedType(outer, inner) ||
             (!has_numbers(outer) && !has_numbers(inner));
    };
    return fits(signature->getReturnType(), callee->getReturnType(), false) &&
           std::ranges::equal(signature->param_types(), callee->parameters(),
                              [&](QualType outer, const ParmVarDecl* inner) {
                                return fits(outer, inner->getType(), true);
                              });
  }

  void store(const Expr* argument, QualType wrapper) {
    const Expr* written = argument->IgnoreUnlessSpelledInSource();
    const CXXRecordDecl* record = written->getType()->getAsCXXRecordDecl();
    if (record == nullptr || written->isTypeDependent() || in_std(record) || in_library(record))
      return;
    bool is_staged = unit_.functions.has_staged_call(record);
    if (!wrapper.isNull()) {
      // Nothing tracks the memory of a std::function, so its target may own no number to write.
      is_staged =
          is_staged &&
          std::ranges::all_of(call_operators(record),
                              [&](const auto* method) {
                                return method->isConst() && passes_numbers_as_is(method, wrapper);
                              }) &&
          std::ranges::none_of(record->fields(), [](const FieldDecl* field) {
            return field->isMutable() || is_std(field->getType(), {"shared_ptr", "unique_ptr"});
          });
    }
    found_.stored.push_back({written, is_staged});
  }

  Unit& unit_;
  Survey& found_;
  llvm::DenseSet<const FunctionDecl*> seen_;
};

bool can_be_named(const FunctionDecl* function) {
  if (function->getTemplatedKind() != FunctionDecl::TK_NonTemplate ||
      function->getIdentifier() == nullptr || function->getFriendObjectKind() != Decl::FOK_None) {
    return false;
  }
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return method == nullptr || (method->isStatic() && method->getAccess() == AS_public &&
                               method->getParent()->getDeclContext()->isFileContext() &&
                               !isa<ClassTemplateSpecializationDecl>(method->getParent()));
}

std::string enrolment(const char* name, const std::string& symbols, const std::string& callees,
                      const std::string& pure_callees) {
  // Before the static objects of any file, whose constructors may make static calls.
  return absl::Substitute(
      "[[gnu::constructor(101)]] static void dy2st_enrol_$0() { $1enrol({$2}, {$3}, {$4}); }\n",
      name, kStaged, symbols, callees, pure_callees);
}

}  // namespace

Survey survey(Unit& unit) {
  Survey found;
  Surveyor(unit, found).TraverseAST(unit.context);
  // The registry knows a function object by its type alone.
  llvm::DenseSet<const CXXRecordDecl*> unstaged;
  for (const Survey::Stored& use : found.stored) {
    if (!use.is_staged) unstaged.insert(use.argument->getType()->getAsCXXRecordDecl());
  }
  Purity purity(unit);
  for (Survey::Stored& use : found.stored) {
    const CXXRecordDecl* record = use.argument->getType()->getAsCXXRecordDecl();
    use.is_staged = !unstaged.contains(record);
    use.is_pure = use.is_staged && purity.is_pure(record);
  }
  return found;
}

std::string enrol_symbols(Unit& unit, const Survey& found) {
  std::string symbols;
  for (const FunctionDecl* function : found.functions) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    const bool is_virtual = method != nullptr && method->isVirtual();
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(function) ||
        unit.functions.classify(function) != Callee::kStaged ||
        (!is_virtual && (function->isInlined() || !function->isExternallyVisible()))) {
      continue;
    }
    StrAppend(&symbols, "{", quoted(unit.functions.symbol(function)), ", nullptr},\n");
  }
  for (const CXXRecordDecl* record : found.polymorphic_classes) {
    CXXFinalOverriderMap overriders;
    record->getFinalOverriders(overriders);
    for (const auto& [method, by_subobject] : overriders) {
      if (isa<CXXDestructorDecl>(method) || method->size_overridden_methods() > 0 ||
          by_subobject.size() != 1) {
        continue;
      }
      const CXXMethodDecl* overrider = by_subobject.begin()->second.front().Method;
      StrAppend(&symbols, "{",
                quoted(StrCat(unit.functions.type_symbol(record), "|",
                              unit.functions.slot_symbol(method))),
                ", ", quoted(unit.functions.symbol(overrider)), "},\n");
    }
  }
  return symbols.empty() ? "" : enrolment("symbols", symbols, "", "");
}

std::string enrol_addresses(Unit& unit, const Survey& found) {
  PrintingPolicy policy = unit.context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string callees;
  std::string pure_callees;
  Purity purity(unit);
  for (const FunctionDecl* function : found.functions) {
    if (!can_be_named(function) || unit.functions.classify(function) != Callee::kStaged) continue;
    // The signature picks one overload. Its types could be private, but are rarely so.
    const QualType pointer = unit.context.getPointerType(function->getType().getCanonicalType());
    if (mentions(function->getReturnType(),
                 [](const CXXRecordDecl* type) { return name_of(type).empty(); })) {
      continue;
    }
    std::string name;
    llvm::raw_string_ostream out(name);
    function->printQualifiedName(out, policy);
    const bool is_pure =
        mentions(function->getReturnType(), in_library) && purity.is_pure(function);
    StrAppend(is_pure ? &pure_callees : &callees, kStaged, "callee_of(static_cast<",
              pointer.getAsString(policy), ">(&::", name, ")),\n");
  }
  return callees.empty() && pure_callees.empty()
             ? ""
             : enrolment("addresses", "", callees, pure_callees);
}

}  // namespace dy2st::rewriter
