#include "compiler/jit/loaded_code.h"

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/codegen/imports.h"
#include "compiler/jit/perf_map.h"
#include "compiler/jit/symbol_file.h"
#include "dy2st/error.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

namespace dy2st::jit {
namespace {

namespace orc = llvm::orc;

void check(llvm::Error error) {
  if (error) throw Error("cannot load compiled code: " + llvm::toString(std::move(error)));
}

template <class T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::forward<T>(*result);
}

orc::LLJIT* make_linker() {
  auto jit = checked(orc::LLJITBuilder().setPlatformSetUp(orc::setUpInactivePlatform).create());
  orc::SymbolMap symbols;
  for (const auto& [name, address] : codegen::importable_functions()) {
    symbols[jit->mangleAndIntern(name)] = {
        orc::ExecutorAddr::fromPtr(address),
        llvm::JITSymbolFlags::Callable | llvm::JITSymbolFlags::Exported};
  }
  check(jit->getMainJITDylib().define(orc::absoluteSymbols(std::move(symbols))));
  return jit.release();
}

/// Never destroyed, since code in a static variable may be freed after it would be.
orc::LLJIT& linker() {
  static orc::LLJIT* const jit = make_linker();
  return *jit;
}

std::string unique_name() {
  static std::atomic<uint64_t> count = 0;
  return "graph" + std::to_string(count++);
}

}  // namespace

/// Each object has a library of its own, so that all can use the same names.
class LoadedCode::Library {
 public:
  Library() : dylib_(&checked(linker().createJITDylib(unique_name()))) {
    dylib_->addToLinkOrder(linker().getMainJITDylib());
    // For the calls that LLVM itself makes, such as memcpy and fmod.
    dylib_->addToLinkOrder(*linker().getProcessSymbolsJITDylib());
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() {
    if (!is_kept_) llvm::consumeError(linker().getExecutionSession().removeJITDylib(*dylib_));
  }

  orc::JITDylib& dylib() const { return *dylib_; }
  void keep_until_exit() { is_kept_ = true; }

 private:
  orc::JITDylib* dylib_;
  bool is_kept_ = false;
};

LoadedCode::LoadedCode(std::string_view object, std::span<const Symbol> symbols)
    : library_(std::make_unique<Library>()) {
  orc::LLJIT& jit = linker();
  check(jit.addObjectFile(library_->dylib(), llvm::MemoryBuffer::getMemBufferCopy(object)));
  entry_ = checked(jit.lookup(library_->dylib(), codegen::kEntryName)).toPtr<codegen::Entry>();
  const auto address = reinterpret_cast<uintptr_t>(entry_);
  debugger_entry_.emplace(symbol_file(object, address, symbols));
  if (!wants_perf_map()) return;
  add_to_perf_map(address, symbols);
  library_->keep_until_exit();
}

LoadedCode::~LoadedCode() = default;

}  // namespace dy2st::jit
