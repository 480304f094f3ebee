#include "frontend/rewriter/hooks.h"

#include <clang/AST/DeclTemplate.h>

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "dy2st/staged/fingerprint.h"
#include "frontend/rewriter/packs.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

namespace {

/// What tells an instantiation from the others, as C++ and as a value.
struct Fingerprint {
  std::string text = "0U";
  uint64_t value = 0;

  void add(const std::string& subject, uint64_t print) {
    text = StrCat(kStaged, "mix(", text, ", ", subject, ")");
    value = staged::mix(value, print);
  }
  void add_type(const std::string& type, uint64_t print) {
    add(StrCat(kStaged, "subject_print<", type, ">()"), print);
  }
};

void add_template_arguments(const FunctionDecl* function, Unit& unit, Fingerprint& print) {
  const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  const TemplateArgumentList* arguments = function->getTemplateSpecializationArgs();
  if (pattern == nullptr || arguments == nullptr ||
      pattern->getDescribedTemplateParams() == nullptr) {
    return;
  }
  for (const auto& [parameter, argument] :
       llvm::zip(*pattern->getDescribedTemplateParams(), arguments->asArray())) {
    const std::string name = name_of(parameter).str();
    if (name.empty() || parameter->isImplicit()) continue;
    if (argument.getKind() == TemplateArgument::Pack && isa<TemplateTypeParmDecl>(parameter)) {
      uint64_t all = 0;
      for (const TemplateArgument& type : argument.pack_elements()) {
        all = staged::mix(all, unit.types.fingerprint(type.getAsType()));
      }
      print.add(StrCat(kStaged, "pack_print<", name, "...>()"), all);
    }
    if (argument.getKind() == TemplateArgument::Type) {
      print.add_type(name, unit.types.fingerprint(argument.getAsType()));
    } else if (argument.getKind() == TemplateArgument::Integral) {
      print.add(StrCat("static_cast<::std::uint64_t>(", name, ")"),
                argument.getAsIntegral().extOrTrunc(64).getZExtValue());
    }
  }
}

Fingerprint fingerprint(const FunctionDecl* function, Unit& unit) {
  Fingerprint print;
  llvm::StringSet<> hidden;
  while (function != nullptr) {
    add_template_arguments(function, unit, print);
    for (const ParmVarDecl* parameter : function->parameters()) {
      if (name_of(parameter).empty() || is_from_pack(parameter) ||
          !hidden.insert(name_of(parameter)).second)
        continue;
      print.add_type(StrCat("decltype(", parameter->getNameAsString(), ")"),
                     unit.types.fingerprint(parameter->getType()));
    }
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    if (method == nullptr) break;
    const CXXRecordDecl* owner = method->getParent();
    if (owner->isLambda()) {
      function = dyn_cast<FunctionDecl>(owner->getDeclContext());
      continue;
    }
    if (!name_of(owner).empty()) {
      print.add_type(name_of(owner).str(),
                     unit.types.fingerprint(unit.context.getCanonicalTagType(owner)));
    }
    break;
  }
  return print;
}

std::string unstaged(const Hook& hook, const FunctionDecl* function, const std::string& reason,
                     bool has_arguments) {
  std::vector<std::string> parameters;
  for (const ParmVarDecl* parameter : function->parameters()) {
    if (!has_arguments) break;
    const bool is_value = !name_of(parameter).empty() && !is_from_pack(parameter) &&
                          !parameter->getType()->isReferenceType();
    parameters.push_back(is_value ? StrCat(kStaged, "address_of(", name_of(parameter).str(), ")")
                                  : "nullptr");
  }
  return Substitute("$0.run_unstaged($1, ($2Frame::Parameters{$3}));", hook.frame, quoted(reason),
                    kStaged, absl::StrJoin(parameters, ", "));
}

std::string body_for(Unit& unit, const Hook& hook, const FunctionDecl* function) {
  const std::string obstacle = unit.functions.obstacle(function);
  if (!obstacle.empty()) return unstaged(hook, function, obstacle, false);
  if (hook.is_rejected) return unstaged(hook, function, "that did not compile", true);
  return Printer(unit, function, hook.frame, hook.is_in_macro).print();
}

/// Chooses among the instantiations' bodies.
std::string dispatch(Unit& unit, const Hook& hook) {
  std::vector<std::string> bodies;
  bodies.reserve(hook.functions.size());
  for (const FunctionDecl* function : hook.functions)
    bodies.push_back(body_for(unit, hook, function));
  if (std::ranges::count(bodies, bodies[0]) == std::ssize(bodies)) return bodies[0];

  const bool has_packs = std::ranges::any_of(hook.functions, [](const FunctionDecl* function) {
    return std::ranges::any_of(function->parameters(), is_from_pack);
  });
  std::string fallback =
      unstaged(hook, hook.functions[0], "its instantiations cannot be told apart", !has_packs);
  std::map<uint64_t, std::string> by_print;
  Fingerprint print;
  for (size_t i = 0; i < bodies.size(); ++i) {
    print = fingerprint(hook.functions[i], unit);
    const auto [it, added] = by_print.try_emplace(print.value, bodies[i]);
    if (it->second != bodies[i]) it->second = fallback;
  }
  if (!hook.functions[0]->isTemplateInstantiation()) return fallback;
  std::map<std::string, std::vector<std::string>> tests;
  const std::string name = hook.frame + "_print";
  for (const auto& [value, body] : by_print)
    tests[body].push_back(StrCat(name, " == ", value, "U"));
  std::string text = StrCat("constexpr ::std::uint64_t ", name, " = ", print.text, "; ");
  for (const auto& [body, alternatives] : tests) {
    StrAppend(&text, "if constexpr (", absl::StrJoin(alternatives, " || "), ") { ", body,
              " } else ");
  }
  return text + fallback;
}

}  // namespace

std::string print_hook(Unit& unit, const Hook& hook) {
  const FunctionDecl* function = hook.functions[0];
  const auto any = [&](llvm::function_ref<bool(const FunctionDecl*)> test) {
    return std::ranges::any_of(hook.functions, test);
  };
  const bool is_staged = !hook.is_rejected && any([&](const FunctionDecl* f) {
    return unit.functions.obstacle(f).empty();
  });
  std::string traits = "0U";
  if (is_staged && has_static_local(function)) {
    StrAppend(&traits, " | ", kStaged, "Frame::kSingleCopy");
  } else if (!any([&](const FunctionDecl* f) { return unit.functions.uses_tensors(f); })) {
    StrAppend(&traits, " | ", kStaged, "Frame::kTensorFree");
  }
  if (any(is_noexcept)) StrAppend(&traits, " | ", kStaged, "Frame::kNoexcept");

  const PresumedLoc where = unit.source.presumed(function->getBody()->getBeginLoc());
  const bool names_itself = contains(function->getBody(), false, llvm::IsaPred<PredefinedExpr>);
  const bool uses_threads = unit.functions.obstacle(function) == kUsesOpenMp;
  return StrCat(
      Substitute("$0Frame $1($2, $3, $4, $5U, $6); ", kStaged, hook.frame,
                 quoted(where.getFilename()), where.getLine(), quoted(display_name(function)),
                 callee_id(function), traits),
      "if (", hook.frame, ".staged()) { ",
      names_itself ? StrCat("const auto& ", hook.frame, "_name = __PRETTY_FUNCTION__; ") : "",
      dispatch(unit, hook), " } ",
      uses_threads ? Substitute("const $0Eager $1_eager(\"OpenMP\"); ", kStaged, hook.frame) : "");
}

}  // namespace dy2st::rewriter
