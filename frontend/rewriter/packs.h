// Pack expansions. One text stands for many expressions there, so it cannot be rewritten for each.
#pragma once

#include <clang/AST/Decl.h>

#include <vector>

#include "frontend/rewriter/functions.h"

namespace dy2st::rewriter {

/// The tokens of the folds and expansions in an instantiation's body.
std::vector<Span> expansions_in(const clang::FunctionDecl* function, const Source& source);

/// Whether each of them may be left as it is: it handles tensors and references, but no number.
bool can_keep_expansions(const clang::FunctionDecl* function, const Source& source, Types& types,
                         Functions& functions);

/// Whether the parameter is one of those that a pack became.
bool is_from_pack(const clang::ParmVarDecl* parameter);

}  // namespace dy2st::rewriter
