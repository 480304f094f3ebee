#include <llvm/Support/SaveAndRestore.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "dy2st/staged/way.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

namespace {

struct LoopParts {
  const Stmt* init = nullptr;
  const DeclStmt* variable = nullptr;
  const Expr* test = nullptr;
  const Expr* step = nullptr;
  const Stmt* body = nullptr;
};

LoopParts parts_of(const Stmt* node) {
  if (const auto* loop = dyn_cast<ForStmt>(node)) {
    return {loop->getInit(), nullptr, loop->getCond(), loop->getInc(), loop->getBody()};
  }
  if (const auto* loop = dyn_cast<WhileStmt>(node)) {
    return {nullptr, loop->getConditionVariableDeclStmt(), loop->getCond(), nullptr,
            loop->getBody()};
  }
  if (const auto* loop = dyn_cast<DoStmt>(node)) {
    return {nullptr, nullptr, loop->getCond(), nullptr, loop->getBody()};
  }
  const auto* loop = cast<CXXForRangeStmt>(node);
  return {loop->getInit(), nullptr, nullptr, nullptr, loop->getBody()};
}

/// Adds what an expression such as `++i, j += 2` changes.
void add_stepped(const Stmt* node, std::vector<const Expr*>& stepped) {
  const auto* expression = dyn_cast_or_null<Expr>(node);
  if (expression == nullptr) return;
  expression = expression->IgnoreParenImpCasts();
  const auto* unary = dyn_cast<UnaryOperator>(expression);
  const auto* binary = dyn_cast<BinaryOperator>(expression);
  const auto* call = dyn_cast<CXXOperatorCallExpr>(bare(expression));
  if (unary != nullptr && unary->isIncrementDecrementOp()) stepped.push_back(unary->getSubExpr());
  if (binary != nullptr && binary->isCompoundAssignmentOp()) stepped.push_back(binary->getLHS());
  if (call != nullptr && call->getOperator() == OO_PlusPlus) stepped.push_back(call->getArg(0));
  if (binary != nullptr && binary->isCommaOp()) {
    add_stepped(binary->getLHS(), stepped);
    add_stepped(binary->getRHS(), stepped);
  }
}

const ValueDecl* named_by(const Expr* node) {
  const auto* name = dyn_cast<DeclRefExpr>(node->IgnoreParenImpCasts());
  return name != nullptr ? name->getDecl() : nullptr;
}

}  // namespace

std::string Printer::loop(const Stmt* node) {
  const bool returns = contains(node, false, llvm::IsaPred<ReturnStmt>);
  if (in_host_loop_ || returns || has_static_local(function_) ||
      unit_.functions.uses_tensors(node)) {
    return staged_loop(node);
  }
  // Staged arithmetic is far slower than the original.
  const llvm::SaveAndRestore nested(in_host_loop_, true);
  return Substitute("if (const $0Untraced $1; $1) { [&] { $2; }(); } else $3", kStaged,
                    fresh("untraced"), verbatim(node), staged_loop(node));
}

std::string Printer::staged_loop(const Stmt* node) {
  const LoopParts parts = parts_of(node);
  const std::string name = fresh("loop");
  const int ordinal = names_;
  const auto* range = dyn_cast<CXXForRangeStmt>(node);
  const std::optional<Walk> walked = walk_of(node);
  const bool is_iterated = walked && walked->iterator != nullptr;
  const std::string init = is_iterated ? "" : statement(parts.init);
  const auto test_text = [&] {
    return StrCat(condition(parts.test, name + "_test"), name, ".test(", name, "_test);");
  };
  LoopText text;
  if (walked) {
    text = walk_parts(node, *walked, name);
  } else if (range != nullptr) {
    text = range_parts(range, name);
  } else {
    if (parts.test != nullptr && parts.variable == nullptr)
      text.test = mark(parts.test) + test_text();
    if (parts.step != nullptr) text.step = statement(parts.step);
    std::vector<const Expr*> stepped;
    add_stepped(parts.step, stepped);
    if (std::ranges::any_of(stepped,
                            [&](const Expr* e) { return !unit_.types.is_number(e->getType()); })) {
      text.traits = " | " + kStaged + "Loop::kNative";
    }
    text.entry = counters(node, name);
  }
  if (isa<DoStmt>(node)) StrAppend(&text.traits, " | ", kStaged, "Loop::kTestsLast");
  if (unit_.functions.uses_tensors(node))
    StrAppend(&text.traits, " | ", kStaged, "Loop::kUsesTensors");
  if (unit_.functions.has_inner_tensor_loop(node)) {
    StrAppend(&text.traits, " | ", kStaged, "Loop::kHasInnerLoop");
  }

  targets_.push_back({name, true});
  exits_.push_back(fresh("end"));
  std::string body = text.trip;
  if (range != nullptr) {
    const VarDecl* variable = range->getLoopVariable();
    const Span tokens{unit_.source.span(variable->getSourceRange()).begin,
                      unit_.source.span(range->getColonLoc()).end};
    const llvm::SaveAndRestore element(element_, variable->getInit());
    walk(variable->getInit(), [&](const Stmt* part) {
      if (isa<UnaryOperator, CXXOperatorCallExpr>(part)) element_ = cast<Expr>(part);
      return !isa<UnaryOperator, CXXOperatorCallExpr>(part);
    });
    element_text_ = text.element;
    body += declaration(variable, "", tokens);
  }
  if (parts.variable != nullptr) {
    body = statement(parts.variable);
    StrAppend(&body, test_text(), leave_if_dead());
  }
  body += statement(parts.body);
  const std::string end = std::move(exits_.back());
  exits_.pop_back();
  targets_.pop_back();

  const auto* tests_last = dyn_cast<DoStmt>(node);
  const bool has_condition =
      range != nullptr || (parts.test != nullptr && !is_constant(parts.test));
  const int ends =
      has_condition
          ? way(node, tests_last != nullptr ? tests_last->getWhileLoc() : node->getBeginLoc(),
                quoted("the loop ends by its condition"))
          : staged::kNoWay;
  return StrCat(
      Substitute("{ $0Loop $1($2, $7, 0$3, $4, $8); $5 $6", kStaged, name, frame_, text.traits,
                 fixed_trips(node), init, text.setup, ordinal, ends),
      Substitute(
          " while ($0.next()) try { if ($0.at_test()) { $1 } else if ($0.at_step()) { $2 } "
          "else if ($0.at_entry()) { $3 } else { { $4 } $5:; } } catch (...) { $0.caught(); } } ",
          name, text.test, text.step, text.entry, body, end));
}

Printer::LoopText Printer::range_parts(const CXXForRangeStmt* node, const std::string& name) {
  const auto* variable = cast<VarDecl>(node->getRangeStmt()->getSingleDecl());
  const QualType type = variable->getType().getNonReferenceType();
  LoopText text;
  text.traits = " | " + kStaged + "Loop::kNative";
  text.setup = evaluate([&] {
    const std::string carry = new_carry();
    return StrCat("auto&& ", name, "_range = ", initialiser(variable, carry), "; ",
                  track(variable, name + "_range", carry));
  });
  const auto* first = cast<VarDecl>(node->getBeginStmt()->getSingleDecl());
  const char* form = "$1($0_range)";
  if (type->isArrayType()) form = "::std::$1($0_range)";
  if (contains(first->getInit(), false, llvm::IsaPred<CXXMemberCallExpr>)) form = "$0_range.$1()";

  Impact impact = Impact::kNone;
  for (const Stmt* part : std::initializer_list<const Stmt*>{
           first->getInit(), node->getCond(), node->getInc(), node->getLoopVariable()->getInit()}) {
    walk(part, [&](const Stmt* inner) {
      const auto* call = dyn_cast<CallExpr>(inner);
      if (call == nullptr) return true;
      const Callee kind = unit_.functions.classify(call->getDirectCallee());
      if (kind == Callee::kElsewhere || kind == Callee::kUnknown || is_virtual_call(call)) {
        impact = Impact::kAnything;
      }
      return true;
    });
  }
  if (unit_.types.is_list(type)) {
    StrAppend(&text.setup, kStaged, "whole(", name, "_range, ",
              what("this loop over", node->getRangeInit()), "); ");
  } else if (contains(first->getInit(), false, [&](const Stmt* part) {
               return unit_.functions.list_reached_by(part) != nullptr;
             })) {
    text.setup += kListGuard;
  }
  const std::string barrier = evaluate([&] {
    untraced(impact, "a range whose iterators have no staged copy");
    return "";
  });
  StrAppend(&text.setup, barrier, "auto ", name, "_at = ", Substitute(form, name, "begin"),
            "; auto ", name, "_stop = ", Substitute(form, name, "end"), "; ",
            track(first, name + "_at", ""));
  text.test = Substitute("$0 $1.test($2known(static_cast<bool>($1_at != $1_stop)));", barrier, name,
                         kStaged);
  text.step = StrCat(barrier, "++", name, "_at;");
  text.element = StrCat("(*", name, "_at)");
  return text;
}

std::string Printer::counters(const Stmt* node, const std::string& name) {
  const LoopParts parts = parts_of(node);
  const Stmt* body = parts.body;
  std::vector<const Expr*> stepped;
  add_stepped(parts.step, stepped);
  add_stepped(body, stepped);
  if (const auto* items = dyn_cast<CompoundStmt>(body)) {
    for (const Stmt* item : items->body()) add_stepped(item, stepped);
  }
  const Span inside{unit_.span(parts.variable != nullptr ? parts.variable : body).begin,
                    unit_.span(body).end};
  std::string text;
  for (const Expr* counter : stepped) {
    if (!is_staged_lvalue(counter)) continue;
    const auto* member = dyn_cast<MemberExpr>(counter);
    const ValueDecl* variable = named_by(counter);
    const size_t declared =
        variable != nullptr ? unit_.source.span(variable->getLocation()).begin : 0;
    if ((member != nullptr && isa<CXXThisExpr>(member->getBase())) ||
        (variable != nullptr && (declared < inside.begin || declared >= inside.end))) {
      StrAppend(&text, name, ".vary(", verbatim(counter), "); ");
    }
  }
  return text;
}

int64_t Printer::fixed_trips(const Stmt* node) const {
  const LoopParts parts = parts_of(node);
  const auto* init = dyn_cast_or_null<DeclStmt>(parts.init);
  const auto* test = dyn_cast_or_null<BinaryOperator>(parts.test);
  const auto* step = dyn_cast_or_null<UnaryOperator>(parts.step);
  if (init == nullptr || !init->isSingleDecl() || test == nullptr || step == nullptr ||
      !step->isIncrementOp() || (test->getOpcode() != BO_LT && test->getOpcode() != BO_LE)) {
    return 0;
  }
  const auto* counter = dyn_cast<VarDecl>(init->getSingleDecl());
  if (counter == nullptr || counter->getInit() == nullptr || named_by(test->getLHS()) != counter ||
      named_by(step->getSubExpr()) != counter) {
    return 0;
  }
  const bool is_irregular = contains(parts.body, false, [&](const Stmt* part) {
    const auto* binary = dyn_cast<BinaryOperator>(part);
    const auto* unary = dyn_cast<UnaryOperator>(part);
    return isa<BreakStmt, ReturnStmt>(part) ||
           (binary != nullptr && binary->isAssignmentOp() &&
            named_by(binary->getLHS()) == counter) ||
           (unary != nullptr && unary->isIncrementDecrementOp() &&
            named_by(unary->getSubExpr()) == counter);
  });
  const auto first = counter->getInit()->getIntegerConstantExpr(unit_.context);
  const auto last = test->getRHS()->getIntegerConstantExpr(unit_.context);
  if (is_irregular || pointed_to_.contains(counter) || !first || !last ||
      first->getSignificantBits() > 32 || last->getSignificantBits() > 32) {
    return 0;
  }
  return last->getExtValue() - first->getExtValue() + (test->getOpcode() == BO_LE ? 1 : 0);
}

}  // namespace dy2st::rewriter
