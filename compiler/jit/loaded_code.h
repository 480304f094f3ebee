// An object file, linked into this process by ORC.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "compiler/codegen/abi.h"
#include "compiler/jit/debugger.h"
#include "compiler/jit/symbols.h"

namespace dy2st::jit {

class LoadedCode {
 public:
  /// Tells debuggers of `symbols`, and perf if it is asked to.
  LoadedCode(std::string_view object, std::span<const Symbol> symbols);
  /// Unmaps the code, unless perf's map names it.
  ~LoadedCode();

  codegen::Entry entry() const { return entry_; }

 private:
  class Library;
  std::unique_ptr<Library> library_;
  codegen::Entry entry_ = nullptr;
  std::optional<DebuggerEntry> debugger_entry_;
};

}  // namespace dy2st::jit
