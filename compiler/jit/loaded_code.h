// An object file, linked into this process by ORC.
#pragma once

#include <memory>
#include <string_view>

#include "compiler/codegen/abi.h"

namespace dy2st::jit {

class LoadedCode {
 public:
  explicit LoadedCode(std::string_view object);
  /// Unmaps the code.
  ~LoadedCode();

  codegen::Entry entry() const { return entry_; }

 private:
  class Library;
  std::unique_ptr<Library> library_;
  codegen::Entry entry_ = nullptr;
};

}  // namespace dy2st::jit
