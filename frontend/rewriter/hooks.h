// The code that starts each user function: a frame, and a way into its staged copy.
#pragma once

#include <clang/AST/Decl.h>

#include <string>
#include <vector>

#include "frontend/rewriter/unit.h"

namespace dy2st::rewriter {

/// One body as the user typed it, with every function that the compiler made of it.
struct Hook {
  std::string frame;
  std::vector<const clang::FunctionDecl*> functions;
  bool is_in_macro = false;
  bool is_rejected = false;
};

std::string print_hook(Unit& unit, const Hook& hook);

}  // namespace dy2st::rewriter
