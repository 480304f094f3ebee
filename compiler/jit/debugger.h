// GDB's JIT interface: a list of symbol files in the process's memory.
#pragma once

#include <memory>
#include <string>

struct jit_code_entry;

namespace dy2st::jit {

/// Keeps a symbol file in that list for as long as it lives. ORC's own plugin would leave it there
/// after its code is freed.
class DebuggerEntry {
 public:
  explicit DebuggerEntry(std::string symbol_file);
  ~DebuggerEntry();

 private:
  std::string symbol_file_;
  std::unique_ptr<jit_code_entry> entry_;
};

}  // namespace dy2st::jit
