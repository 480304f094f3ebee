// The elementwise primitives, on scalars and vectors alike.
#pragma once

#include "compiler/codegen/code.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {

/// The operands are scalars, or vectors of one width.
llvm::Value* emit_elementwise(Code& code, const ir::Operation& operation,
                              llvm::ArrayRef<llvm::Value*> operands);

}  // namespace dy2st::codegen
