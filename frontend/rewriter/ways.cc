// The table of a function's branches and loop exits, by which a checker tells what no input
// reached.
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/staged/way.h"
#include "frontend/rewriter/printer.h"

namespace dy2st::rewriter {

using namespace clang;  // NOLINT(google-build-using-namespace): nearly every name here is Clang's.
using absl::StrCat;

int Printer::way(const Stmt* node, SourceLocation at, llvm::ArrayRef<std::string> descriptions) {
  const PresumedLoc where = unit_.source.presumed(at);
  // A pack expansion is copied as it is, and the branches of `assert` are not the user's.
  if (in_stop_ || !expansion_of(node).empty() || unit_.source.manager().isInSystemMacro(at) ||
      where.isInvalid()) {
    return staged::kNoWay;
  }
  // Some code is printed twice.
  const auto [first, is_new] = ways_.firsts.try_emplace(node, ways_.count);
  if (!is_new) return first->second;
  // All that a macro's definition brings in has one column.
  constexpr int64_t kMostInMacro = 100;
  const int64_t ordinal =
      (where.getColumn() * kMostInMacro) + ways_.in_column[{where.getLine(), where.getColumn()}]++;
  const std::string end(1, staged::kEndOfField);
  const std::string file = where.getFilename();
  for (const std::string& description : descriptions) {
    const std::string place = StrCat(std::exchange(ways_.file, file) == file ? "" : file, end,
                                     where.getLine(), end, ordinal, end);
    absl::StrAppend(&ways_.text, quoted(place), " ", description, " ", quoted(end), " ");
    ++ways_.count;
  }
  return first->second;
}

int Printer::sides(const Stmt* node, SourceLocation at, const Expr* test, const char* subject) {
  if (is_constant(test)) return staged::kNoWay;
  return way(node, at, {quoted(StrCat(subject, " is true")), quoted(StrCat(subject, " is false"))});
}

int Printer::sides(const ConditionalOperator* node) {
  return sides(node, node->getQuestionLoc(), node->getCond(), "the ?:");
}

std::string Printer::take(const Stmt* node, const char* description) {
  const int taken = way(node, node->getBeginLoc(), quoted(description));
  return taken == staged::kNoWay ? "" : StrCat(kStaged, "take(", frame_, ", ", taken, "); ");
}

std::string Printer::declare_ways() const {
  return ways_.text.empty() ? ""
                            : StrCat(kStaged, "declare_ways(", frame_, ", ", ways_.text, "); ");
}

}  // namespace dy2st::rewriter
