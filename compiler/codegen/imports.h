// The functions of this process that generated code calls. It knows them by name alone, so that it
// can be stored and linked into another process.
#pragma once

#include <map>
#include <string>

#include "dy2st/dtype.h"
#include "runtime/libm.h"

namespace dy2st::codegen {

std::map<std::string, void*> importable_functions();

std::string import_name(const runtime::LibmFunction& function, DType dtype);

}  // namespace dy2st::codegen
