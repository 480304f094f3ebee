#include "compiler/jit/debugger.h"

#include <memory>
#include <mutex>
#include <utility>

#include "llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h"

// LLVM defines these. A debugger stops in the function, and then reads the descriptor.
extern "C" jit_descriptor __jit_debug_descriptor;
extern "C" void __jit_debug_register_code();

namespace dy2st::jit {
namespace {

constinit std::mutex list_mutex;

void announce(jit_actions_t action, jit_code_entry* entry) {
  __jit_debug_descriptor.action_flag = action;
  __jit_debug_descriptor.relevant_entry = entry;
  __jit_debug_register_code();
}

}  // namespace

DebuggerEntry::DebuggerEntry(std::string symbol_file)
    : symbol_file_(std::move(symbol_file)), entry_(std::make_unique<jit_code_entry>()) {
  const std::scoped_lock lock(list_mutex);
  jit_code_entry* next = __jit_debug_descriptor.first_entry;
  *entry_ = {next, nullptr, symbol_file_.data(), symbol_file_.size()};
  if (next != nullptr) next->prev_entry = entry_.get();
  __jit_debug_descriptor.first_entry = entry_.get();
  announce(JIT_REGISTER_FN, entry_.get());
}

DebuggerEntry::~DebuggerEntry() {
  const std::scoped_lock lock(list_mutex);
  jit_code_entry* next = entry_->next_entry;
  jit_code_entry* previous = entry_->prev_entry;
  (previous != nullptr ? previous->next_entry : __jit_debug_descriptor.first_entry) = next;
  if (next != nullptr) next->prev_entry = previous;
  announce(JIT_UNREGISTER_FN, entry_.get());
}

}  // namespace dy2st::jit
