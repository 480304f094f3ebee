#include <clang/AST/DeclTemplate.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "dy2st/staged/way.h"
#include "frontend/rewriter/packs.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

namespace {

llvm::StringRef file_of(SourceLocation location, const Source& source) {
  const PresumedLoc where = source.presumed(location);
  return where.isValid() ? where.getFilename() : "";
}

}  // namespace

std::string Place::text() const {
  return carry.empty() ? kStaged + "Carry::Place{}"
                       : StrCat(carry, ".at(", index, ", ", offset, ")");
}

Printer::Printer(Unit& unit, const FunctionDecl* function, std::string frame, bool on_one_line)
    : unit_(unit),
      function_(function),
      frame_(std::move(frame)),
      result_(frame_ + "_result"),
      on_one_line_(on_one_line),
      expansions_(expansions_in(function, unit.source)) {
  llvm::DenseSet<const Expr*> plain_uses;
  const llvm::StringRef file = file_of(function->getBody()->getBeginLoc(), unit.source);
  walk(function->getBody(), [&](const Stmt* node) {
    note_aliases(node);
    if (isa<CompoundStmt>(node)) {
      spans_files_ |= std::ranges::any_of(cast<CompoundStmt>(node)->body(), [&](const Stmt* item) {
        return file_of(item->getBeginLoc(), unit.source) != file;
      });
    }
    const auto* conversion = dyn_cast<ImplicitCastExpr>(node);
    const auto* binary = dyn_cast<BinaryOperator>(node);
    const auto* unary = dyn_cast<UnaryOperator>(node);
    if (conversion != nullptr && conversion->getCastKind() == CK_LValueToRValue) {
      plain_uses.insert(conversion->getSubExpr()->IgnoreParens());
    } else if (binary != nullptr && binary->isAssignmentOp()) {
      plain_uses.insert(binary->getLHS());
    } else if (unary != nullptr && unary->isIncrementDecrementOp()) {
      plain_uses.insert(unary->getSubExpr());
    } else if (const auto* name = dyn_cast<DeclRefExpr>(node); name && !plain_uses.contains(name)) {
      pointed_to_.insert(name->getDecl());
    }
    return true;
  });
}

std::string Printer::result_type(std::string& preamble) {
  const QualType type = function_->getReturnType().getCanonicalType();
  PrintingPolicy policy = unit_.context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  if (type->isBuiltinType() && !type->isNullPtrType()) return type.getAsString(policy);
  if (is_tensor(type)) return "::dy2st::Tensor";
  const FunctionDecl* pattern = function_->getTemplateInstantiationPattern();
  const QualType declared = (pattern != nullptr ? pattern : function_)->getDeclaredReturnType();
  if (declared->getContainedAutoType() == nullptr) return declared.getAsString(policy);
  // A deduced type may have no name, so a copy of the body that never runs deduces it again.
  const Span body = unit_.span(function_->getBody());
  const std::string name = fresh("shape");
  preamble = Substitute("auto $0 = ([&]() -> $1 { $2 });", name, declared.getAsString(policy),
                        unit_.copy({body.begin + 1, body.end - 1}));
  return StrCat("decltype(", name, "())");
}

std::string Printer::print() {
  std::string preamble;
  const std::string type = result_type(preamble);
  const QualType result = function_->getReturnType();
  const std::string end = fresh("end");
  exits_.push_back(end);
  const std::string guards = parameters();
  const std::string body = block(cast<CompoundStmt>(function_->getBody()));
  const std::string run = Substitute(
      "($0Result<$1>($2, $3).of_function([&]($0ResultBase& $4) DY2ST_UNOPTIMISED { using $4_type = "
      "$1; $5 $6 $7:; "
      "}))",
      kStaged, type, frame_, result->isVoidType() ? "\"p 0\"" : layout(result), result_,
      declare_ways() + guards, body, end);
  return preamble + (result->isVoidType() ? run + "; return;" : "return " + run + ";");
}

std::string Printer::mark(const Stmt* node) const {
  const unsigned line = unit_.source.presumed(node->getBeginLoc()).getLine();
  // A pack expansion is copied as it is.
  const bool reaches_list = !expansions_.empty() && contains(node, false, [&](const Stmt* part) {
    return !expansion_of(part).empty() && unit_.functions.list_reached_by(part) != nullptr;
  });
  const std::string file =
      spans_files_
          ? StrCat(frame_, ".file = ", quoted(file_of(node->getBeginLoc(), unit_.source)), "; ")
          : "";
  return StrCat(on_one_line_ ? " " : StrCat("\n#line ", line, "\n"), file, frame_, ".at(", line,
                "); ", reaches_list ? kListGuard : "");
}

std::string Printer::new_carry() {
  std::string name = fresh("carry");
  StrAppend(&prelude_, kStaged, "Carry ", name, "; ");
  return name;
}

std::string Printer::evaluate(Text text) {
  std::string outer = std::exchange(prelude_, "");
  const std::string body = text();
  return std::exchange(prelude_, std::move(outer)) + body;
}

std::string Printer::guarded(const std::string& construct, Text body) {
  exits_.push_back(fresh("end"));
  const std::string text = body();
  const std::string label = std::move(exits_.back());
  exits_.pop_back();
  return Substitute("try { { $0 } $1:; } catch (...) { $2.caught(); }", text, label, construct);
}

std::string Printer::condition(const Expr* node, const std::string& name) {
  // Its temporaries must die before the construct opens.
  return evaluate([&] { return StrCat("const auto ", name, " = ", value(node), "; "); });
}

std::string Printer::block(const CompoundStmt* node) {
  std::string text = "{";
  for (const Stmt* item : node->body()) {
    if (node == function_->getBody()) outermost_ = item;
    text += statement(item);
  }
  return text + " }";
}

std::string Printer::statement(const Stmt* node) {
  if (node == nullptr || isa<NullStmt>(node)) return "";
  if (const auto* inner = dyn_cast<AttributedStmt>(node)) return statement(inner->getSubStmt());
  if (const auto* items = dyn_cast<CompoundStmt>(node)) return block(items);
  const std::string at = mark(node);
  if (const auto* names = dyn_cast<DeclStmt>(node)) return at + declarations(names);
  if (const auto* expression = dyn_cast<Expr>(node)) {
    return StrCat(at, "{ ", evaluate([&] { return discarded(expression); }), "; }");
  }
  if (const auto* result = dyn_cast<ReturnStmt>(node)) {
    const std::string taken =
        std::ranges::any_of(targets_, &Target::is_loop) ? take(node, "return") : "";
    return StrCat(at, taken, "{ ", give(result), " }");
  }
  if (isa<BreakStmt>(node)) {
    return StrCat(at, targets_.back().is_loop ? take(node, "break") : "", targets_.back().name,
                  ".break_out(); ", leave());
  }
  if (isa<ContinueStmt>(node)) {
    const auto target = std::ranges::find_if(targets_.rbegin(), targets_.rend(), &Target::is_loop);
    return StrCat(at, take(node, "continue"), target->name, ".continue_on(); ", leave());
  }
  if (const auto* tried = dyn_cast<CXXTryStmt>(node)) return at + attempt(tried);
  if (const auto* test = dyn_cast<IfStmt>(node)) return StrCat(at, branch(test), leave_if_dead());
  if (const auto* cases = dyn_cast<SwitchStmt>(node))
    return StrCat(at, choice(cases), leave_if_dead());
  return StrCat(at, loop(node), leave_if_dead());
}

std::string Printer::branch(const IfStmt* node) {
  const std::string setup =
      statement(node->getInit()) + statement(node->getConditionVariableDeclStmt());
  if (node->isConstexpr()) {
    return StrCat("{ ", setup, statement(*node->getNondiscardedCase(unit_.context)), " }");
  }
  if (node->isConsteval()) {
    return statement(node->isNegatedConsteval() ? node->getThen() : node->getElse());
  }
  const std::string name = fresh("if");
  const std::string test = condition(node->getCond(), name + "_test");
  const std::string then = guarded(name, [&] { return statement(node->getThen()); });
  const std::string otherwise =
      node->getElse() == nullptr ? "{}" : guarded(name, [&] { return statement(node->getElse()); });
  return if_statement(name, setup + test, sides(node, node->getIfLoc(), node->getCond(), "the if"),
                      then, otherwise);
}

std::string Printer::if_statement(const std::string& name, const std::string& test, int way,
                                  const std::string& then, const std::string& otherwise) const {
  return Substitute(
      "{ $0 $1If $2($3, $2_test, $6); if ($2.then()) $4 if ($2.otherwise()) $5 $2.end(); } ", test,
      kStaged, name, frame_, then, otherwise, way);
}

std::string Printer::choice(const SwitchStmt* node) {
  const std::string name = fresh("switch");
  const std::string setup =
      statement(node->getInit()) + statement(node->getConditionVariableDeclStmt());
  const std::string test = condition(node->getCond(), name + "_test");
  std::vector<const Stmt*> items = {node->getBody()};
  if (const auto* body = dyn_cast<CompoundStmt>(items[0]))
    items.assign(body->body_begin(), body->body_end());
  std::vector<std::vector<const Stmt*>> sections;
  std::vector<std::string> cases;
  std::optional<size_t> fallback;
  const auto way_of = [&, is_fixed = is_constant(node->getCond())](const Stmt* label,
                                                                   const std::string& description) {
    return is_fixed ? staged::kNoWay : way(label, label->getBeginLoc(), description);
  };
  int fallback_way = staged::kNoWay;
  for (const Stmt* item : items) {
    if (isa<SwitchCase>(item)) sections.emplace_back();
    for (; isa<SwitchCase>(item); item = cast<SwitchCase>(item)->getSubStmt()) {
      if (const auto* label = dyn_cast<CaseStmt>(item)) {
        cases.push_back(
            StrCat("{", value(label->getLHS()), ", ", sections.size() - 1, ", ",
                   way_of(label, StrCat(quoted("case "), " ", what("", label->getLHS()))), "}"));
      } else {
        fallback = sections.size() - 1;
        fallback_way = way_of(item, quoted("default"));
      }
    }
    sections.back().push_back(item);
  }
  if (!fallback && !node->isAllEnumCasesCovered())
    fallback_way = way_of(node, quoted("no case matches"));
  targets_.push_back({name, false});
  std::string text;
  for (const std::vector<const Stmt*>& section : sections) {
    StrAppend(&text, " if (", name, ".section()) ", guarded(name, [&] {
      std::string body;
      for (const Stmt* item : section) body += statement(item);
      return body;
    }));
  }
  targets_.pop_back();
  return Substitute("{ $0 $1 $2Switch $3($4, $3_test, {$5}, $6, $9, $7); $8 $3.section(); } ",
                    setup, test, kStaged, name, frame_, absl::StrJoin(cases, ", "),
                    fallback.value_or(sections.size()), sections.size(), text, fallback_way);
}

std::string Printer::attempt(const CXXTryStmt* node) {
  const std::string name = fresh("try");
  std::string text = Substitute(
      "{ $0Try::enter(); try { const $0Try $1; $2 } catch (const $0Unwinding&) { throw; }", kStaged,
      name, block(node->getTryBlock()));
  for (unsigned i = 0; i < node->getNumHandlers(); ++i) {
    const CXXCatchStmt* handler = node->getHandler(i);
    const VarDecl* caught = handler->getExceptionDecl();

    StrAppend(&text, " ",
              unit_.copy({unit_.span(handler).begin, unit_.span(handler->getHandlerBlock()).begin}),
              " { ", kStaged, "Try::filter(); ",
              caught != nullptr ? track(caught, caught->getNameAsString(), "") : "",
              statement(handler->getHandlerBlock()), " }");
  }
  return text + " }";
}

std::string Printer::give(const std::string& result, const std::string& type, const Expr* node,
                          bool copies) {
  return evaluate([&] {
    copies = copies && node->isGLValue();
    const bool has_numbers =
        (copies || node->isPRValue()) && unit_.types.layout_of(node->getType()).has_numbers;
    const std::string carry = has_numbers ? new_carry() : "";
    return Substitute("::new ($0.next()) $1Box<$2>{$3}; $0.give($4);", result, kStaged, type,
                      copies ? copied(node, node->getType(), {carry}) : object(node, {carry}),
                      has_numbers ? "&" + carry : "nullptr");
  });
}

std::string Printer::give(const ReturnStmt* node) {
  const Expr* result = node->getRetValue();
  if (function_->getReturnType()->isVoidType()) {
    return StrCat(result != nullptr ? evaluate([&] { return discarded(result); }) : "", "; ",
                  result_, ".give_nothing(); ", leave());
  }
  const std::string type = result_ + "_type";
  const std::string moving = give(result_, type, result);
  const auto* made = dyn_cast<CXXConstructExpr>(bare(result)->IgnoreImpCasts());
  if (made == nullptr || made->getNumArgs() == 0 || !is_moved(made->getArg(0)) ||
      !isa<DeclRefExpr>(made->getArg(0)->IgnoreParenImpCasts())) {
    return moving + leave();
  }
  const Layout local = unit_.types.layout_of(made->getArg(0)->getType());
  if (!local.has_blocks || !local.is_transparent || !is_unaliased(made->getArg(0)))
    return moving + leave();
  // Other paths still need the container that this one would empty.
  copies_returned_ = true;
  const std::string copying = give(result_, type, result);
  copies_returned_ = false;
  const bool has_any_length =
      is_list(made->getArg(0)) &&
      unit_.context.hasSameUnqualifiedType(made->getType(), made->getArg(0)->getType());
  return Substitute(
      "$4 if ($0in_region()) { $1 } else { $2 } $3", kStaged, copying, moving, leave(),
      has_any_length ? Substitute("$0.allow_lengths($1List<::std::remove_cv_t<$2>>::change_end);",
                                  result_, kStaged, type)
                     : "");
}

}  // namespace dy2st::rewriter
