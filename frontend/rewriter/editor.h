#pragma once

#include "frontend/rewriter/rewrite.h"
#include "frontend/rewriter/unit.h"

namespace dy2st::rewriter {

/// Makes the edited files and their parts. The users' own text is only ever added to.
Rewritten edit(Unit& unit, const Request& request);

}  // namespace dy2st::rewriter
