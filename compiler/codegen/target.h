// The processor that code is generated for.
#pragma once

#include <string>

namespace dy2st::codegen {

struct Target {
  /// In LLVM's spelling.
  std::string triple;
  std::string cpu;
  std::string features;

  int vector_bytes = 16;
  int vector_registers = 16;
};

}  // namespace dy2st::codegen
