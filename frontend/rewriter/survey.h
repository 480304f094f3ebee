// Finds what there is to rewrite in the users' files.
#pragma once

#include <clang/AST/ExprCXX.h>

#include <vector>

#include "frontend/rewriter/unit.h"

namespace dy2st::rewriter {

struct Survey {
  /// A function object on its way into a std::function or to_static.
  struct Stored {
    const clang::Expr* argument;
    bool is_staged;
    bool is_pure = false;
  };

  /// Those that have a hook and may be emitted, instantiations included.
  std::vector<const clang::FunctionDecl*> functions;
  std::vector<const clang::CXXRecordDecl*> polymorphic_classes;
  std::vector<Stored> stored;
};

Survey survey(Unit& unit);

/// The code that tells the registry which callees are staged: by name, and by address.
std::string enrol_symbols(Unit& unit, const Survey& found);
std::string enrol_addresses(Unit& unit, const Survey& found);

}  // namespace dy2st::rewriter
