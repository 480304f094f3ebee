// One translation unit, and the text that its staged copies are printed from.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <functional>
#include <string>
#include <vector>

#include "frontend/rewriter/functions.h"
#include "frontend/rewriter/source.h"
#include "frontend/rewriter/types.h"
#include "frontend/rewriter/uses.h"

namespace dy2st::rewriter {

/// Text that stands in for some tokens.
struct Piece {
  Span span;
  std::string text;
};

struct Unit {
  /// What the rewriter adds around one of the user's tokens, in every copy.
  struct Addition {
    std::string before;
    std::string after;
    std::function<std::string()> hook;  // Comes after; made on demand, since hooks nest.
  };

  Unit(clang::ASTContext& ast, const Source& text, bool trust_macros)
      : context(ast), source(text), types(ast), functions(ast, text, types, trust_macros) {}

  std::string copy(Span span) const;
  /// The same, with some of the tokens replaced.
  std::string splice(Span span, std::vector<Piece> pieces) const;
  Span span(const clang::Stmt* statement) const { return source.span(statement->getSourceRange()); }

  clang::ASTContext& context;
  const Source& source;
  Types types;
  Functions functions;
  Uses uses{types, functions};
  llvm::DenseMap<size_t, Addition> additions;
};

}  // namespace dy2st::rewriter
