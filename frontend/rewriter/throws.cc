#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrCat;

namespace {

/// The operands of `a + b + ...` on strings.
void add_terms(const Expr* node, std::vector<const Expr*>& terms) {
  const auto* sum = dyn_cast<CXXOperatorCallExpr>(node->IgnoreUnlessSpelledInSource());
  if (sum == nullptr || sum->getOperator() != OO_Plus ||
      !is_std(sum->getType(), {"basic_string"}) || !in_std(sum->getDirectCallee())) {
    return terms.push_back(node);
  }
  add_terms(sum->getArg(0), terms);
  add_terms(sum->getArg(1), terms);
}

/// The `n` of `std::to_string(n)`; null for anything else.
const Expr* printed_by(const Expr* node) {
  const auto* call = dyn_cast<CallExpr>(node->IgnoreUnlessSpelledInSource());
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && in_std(callee) && name_of(callee) == "to_string" ? call->getArg(0)
                                                                               : nullptr;
}

/// The one argument from which an exception is constructed; null if there is none.
const Expr* message_of(const Expr* exception) {
  exception = bare(exception);
  if (const auto* written = dyn_cast<CXXFunctionalCastExpr>(exception)) {
    exception = bare(written->getSubExpr());
  }
  const auto* made = dyn_cast<CXXConstructExpr>(exception);
  const bool has_one = made != nullptr && made->getNumArgs() == 1 &&
                       is_std(made->getArg(0)->getType(), {"basic_string"});
  return has_one ? made->getArg(0) : nullptr;
}

}  // namespace

std::string Printer::thrown(const CXXThrowExpr* node) {
  const Expr* exception = node->getSubExpr();
  if (exception == nullptr) return verbatim(node);
  const Expr* message = message_of(exception);
  std::vector<const Expr*> terms;
  if (message != nullptr) add_terms(message, terms);
  const auto is_number = [&](const Expr* term) {
    return printed_by(term) != nullptr && unit_.types.is_number(printed_by(term)->getType());
  };
  if (std::ranges::none_of(terms, is_number)) {
    const bool is_error = is_library(exception->getType(), {"Error"});
    return is_error ? StrCat("throw ", kStaged, "own_error(", native(exception), ")")
                    : StrCat("throw ", native(exception));
  }
  std::vector<std::string> parts;
  parts.reserve(terms.size());
  for (const Expr* term : terms) {
    parts.push_back(is_number(term)
                        ? StrCat(kStaged, "Number(", value(printed_by(term)), ")")
                        : StrCat("::std::string() + (",
                                 argument(term, term->getType(), Callee::kReader, "a message"),
                                 ")"));
  }
  // It stays a throw expression, which `?:` treats specially.
  return absl::Substitute(
      "throw ($0throw_joined({$1}, [](const ::std::string& $2_text) { throw ($3); }), 0)", kStaged,
      absl::StrJoin(parts, ", "), frame_,
      with(exception, {piece(message, StrCat("::std::string(", frame_, "_text)"))}));
}

}  // namespace dy2st::rewriter
