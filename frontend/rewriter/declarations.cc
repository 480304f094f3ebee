#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "frontend/rewriter/packs.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

namespace {

/// The first token of a variable's own declarator, after the specifiers that it may share.
size_t declarator_of(const VarDecl* variable, const Source& source) {
  size_t first = source.span(variable->getLocation()).begin;
  for (size_t i = first - 1;
       source.token(i).isOneOf(tok::star, tok::amp, tok::ampamp, tok::l_paren, tok::kw_const,
                               tok::kw_volatile, tok::kw_restrict);
       --i) {
    if (!source.token(i).isOneOf(tok::kw_const, tok::kw_volatile)) first = i;
  }
  return first;
}

/// The temporary that a reference keeps alive.
const MaterializeTemporaryExpr* kept_by(const VarDecl* variable) {
  if (!variable->getType()->isReferenceType() || variable->getInit() == nullptr) return nullptr;
  const Expr* init = bare(variable->getInit());
  if (const auto* list = dyn_cast<InitListExpr>(init);
      list != nullptr && list->getNumInits() == 1) {
    init = bare(list->getInit(0));
  }
  return dyn_cast<MaterializeTemporaryExpr>(init->IgnoreParenNoopCasts(variable->getASTContext()));
}

}  // namespace

std::string Printer::declarations(const DeclStmt* node) {
  std::vector<const VarDecl*> variables;
  for (const Decl* declared : node->decls()) {
    if (const auto* variable = dyn_cast<VarDecl>(declared)) variables.push_back(variable);
  }
  if (variables.empty() || variables[0]->isConstexpr() || variables[0]->hasExternalStorage()) {
    return verbatim(node);
  }
  if (variables[0]->isStaticLocal()) {
    if (std::ranges::all_of(variables, &VarDecl::hasConstantInitialization)) return verbatim(node);
    const bool is_per_thread = variables[0]->getTLSKind() != VarDecl::TLS_None;
    return Substitute(
        "static $0 bool $1 = false; $2Eager $1_eager($1); $3 $1_eager.initialised($1);",
        is_per_thread ? "thread_local" : "", fresh("once"), kStaged, verbatim(node));
  }
  // Each variable gets a statement of its own, so that it is tracked before the next one reads it.
  const Span all = unit_.span(node);
  std::string specifiers;
  if (variables.size() > 1) {
    const auto* type = dyn_cast<TagDecl>(*node->decl_begin());
    specifiers = type != nullptr
                     ? StrCat("decltype(", variables[0]->getNameAsString(), ")")
                     : unit_.copy({all.begin, declarator_of(variables[0], unit_.source)});
  }
  std::string text;
  size_t begin = all.begin;
  for (size_t i = 0; i < variables.size(); ++i) {
    size_t end = all.end;
    if (i + 1 < variables.size()) {
      end = declarator_of(variables[i + 1], unit_.source) - 1;
    } else if (unit_.source.token(end - 1).is(tok::semi)) {
      --end;
    }
    text += declaration(variables[i], i == 0 ? "" : specifiers, {begin, end});
    begin = end + 1;
  }
  return text;
}

std::string Printer::initialiser(const VarDecl* variable, const std::string& carry) {
  const Expr* init = variable->getInit();
  if (const MaterializeTemporaryExpr* kept = kept_by(variable)) {
    return with(init, {piece(kept, object(kept->getSubExpr(), {carry}))});
  }
  return object(init, {carry});
}

std::string Printer::declaration(const VarDecl* variable, const std::string& specifiers,
                                 Span tokens) {
  eager_.clear();
  if (auto text = list_declaration(variable, specifiers, tokens)) return *text;
  return evaluate([&] {
    const QualType type = variable->getType().getNonReferenceType();
    const bool is_object = !variable->getType()->isReferenceType() || kept_by(variable) != nullptr;
    const Expr* init = variable->getInit();
    if (unit_.types.is_number(variable->getType()) &&
        variable->isUsableInConstantExpressions(unit_.context)) {
      return StrCat(specifiers, " ", unit_.copy(tokens), "; ");
    }
    const bool has_numbers = is_object && init != nullptr &&
                             unit_.types.layout_of(type).has_numbers && !is_constant(init);
    const bool reads_itself = contains(init, true, [&](const Stmt* part) {
      return isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part)->getDecl() == variable;
    });
    const std::string carry = has_numbers && !reads_itself ? new_carry() : "";
    std::vector<Piece> pieces;
    if (variable->isCXXForRangeDecl()) {
      pieces.push_back({{tokens.end - 1, tokens.end}, "= " + initialiser(variable, carry)});
    } else if (init != nullptr) {
      pieces.push_back(piece(init, initialiser(variable, carry)));
    }

    std::string name = variable->getNameAsString();
    std::string bindings;
    if (isa<DecompositionDecl>(variable) && is_object) {
      // The object behind the names needs a name of its own.
      Span names{unit_.source.span(variable->getLocation()).begin, 0};
      for (names.end = names.begin; !unit_.source.token(names.end++).is(tok::r_square);) {
      }
      name = fresh("whole");
      bindings = Substitute("auto& $0 = $1; ", unit_.copy(names), name);
      if (type->isArrayType()) {
        untraced(Impact::kReads, "copying an array");
        return StrCat(specifiers, unit_.splice(tokens, pieces), "; ");
      }
      pieces.push_back({names, name});
    }
    return StrCat(specifiers, " ", unit_.splice(tokens, pieces), "; ",
                  eager_.empty() ? "" : std::exchange(eager_, "") + ".end(); ",
                  track(variable, name, carry), bindings);
  });
}

std::string Printer::track(const VarDecl* variable, const std::string& name,
                           const std::string& carry, int index) {
  const QualType type = variable->getType().getNonReferenceType();
  const bool is_parameter = isa<ParmVarDecl>(variable);
  const bool is_owner = !variable->getType()->isReferenceType() ||
                        variable->isExceptionVariable() ||
                        (!is_parameter && kept_by(variable) != nullptr);
  if (name.empty() || !is_owner) {
    return "";
  }
  if (is_tensor(type)) {
    return is_parameter
               ? Substitute("const $0TensorParameter $1($2); ", kStaged, fresh("local"), name)
               : "";
  }
  const bool is_fixed = type.isConstant(unit_.context) && carry.empty() && !type->isRecordType();
  if (is_fixed) return "";
  const auto* declaration = dyn_cast_or_null<DeclStmt>(outermost_);
  const bool is_outermost = is_parameter || (declaration != nullptr &&
                                             llvm::is_contained(declaration->decls(), variable));
  const bool is_unreachable = unit_.types.is_number(type) && !pointed_to_.contains(variable);
  std::string source = carry.empty() ? "nullptr" : "&" + carry;
  if (is_parameter) source = carry;
  return Substitute("const $0Local $1($0Object($2, $3), $4, $5, $6); ", kStaged, fresh("local"),
                    name, is_unreachable ? "\"p 0\"" : layout(type), source, index,
                    is_outermost ? "&" + result_ : "nullptr");
}

std::string Printer::parameters() {
  std::string text;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function_)) {
    if (unit_.functions.impact_of_initialisers(constructor) == Impact::kAnything) {
      StrAppend(&text, kStaged, "require_nothing_pending(\"a member initialiser with effects\"); ");
    }
    StrAppend(&text, Substitute("const $0Constructing $1($0Object(*this, $2), $3); ", kStaged,
                                fresh("local"),
                                layout(constructor->getFunctionObjectParameterType()), result_));
  }
  for (const ParmVarDecl* parameter : function_->parameters()) {
    if (is_from_pack(parameter)) continue;
    text += track(parameter, parameter->getNameAsString(), frame_ + ".arguments()",
                  static_cast<int>(parameter->getFunctionScopeIndex()));
    // The initialiser has copied only the stand-in of an unknown number.
    const bool is_copied =
        isa<CXXConstructorDecl>(function_) && unit_.types.is_number(parameter->getType());
    if (const FieldDecl* field = is_copied ? initialised_by(parameter) : nullptr) {
      StrAppend(&text, Substitute("$0write_number($0address_of(this->$1), $0read($2)); ", kStaged,
                                  field->getNameAsString(), parameter->getNameAsString()));
    }
  }
  return text;
}

}  // namespace dy2st::rewriter
