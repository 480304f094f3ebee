#include "compiler/jit/backend.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <ranges>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "compiler/codegen/generate.h"
#include "dy2st/error.h"
#include "llvm-c/Analysis.h"
#include "llvm-c/Core.h"
#include "llvm-c/Error.h"
#include "llvm-c/Target.h"
#include "llvm-c/TargetMachine.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

// Mostly LLVM's C interface: the headers of its C++ pass builder take a long time to compile.

namespace dy2st::jit {
namespace {

// The generator makes its own vectors and unrolls its own loops, so little is left to do: put
// variables in registers, turn exit flags into jumps (before anything makes selects of them), and
// share and hoist index arithmetic.
constexpr const char* kPasses =
    "function(sroa,early-cse,jump-threading,instcombine<no-verify-fixpoint>,loop-mssa(licm),"
    "simplifycfg)";

std::string take_message(char* message) {
  std::string text = message != nullptr ? message : "";
  LLVMDisposeMessage(message);
  return text;
}

using Machine = std::unique_ptr<LLVMOpaqueTargetMachine, decltype(&LLVMDisposeTargetMachine)>;

Machine make_machine(const codegen::Target& target) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    // The line table has no variables, and this way of following them is slow even then.
    const llvm::StringRef tracking = "experimental-debug-variable-locations";
    llvm::cl::getRegisteredOptions().at(tracking)->addOccurrence(0, tracking, "false");
  });
  LLVMTargetRef architecture = nullptr;
  char* message = nullptr;
  if (LLVMGetTargetFromTriple(target.triple.c_str(), &architecture, &message) != 0) {
    throw Error(absl::StrCat("cannot compile for ", target.triple, ": ", take_message(message)));
  }
  return {LLVMCreateTargetMachine(architecture, target.triple.c_str(), target.cpu.c_str(),
                                  target.features.c_str(), LLVMCodeGenLevelDefault, LLVMRelocPIC,
                                  LLVMCodeModelSmall),
          LLVMDisposeTargetMachine};
}

/// A machine takes a while to set up, and serves one thread at a time.
LLVMTargetMachineRef machine_for(const codegen::Target& target) {
  thread_local absl::flat_hash_map<std::string, Machine> machines;
  const std::string key = absl::StrCat(target.triple, " ", target.cpu, " ", target.features);
  auto found = machines.find(key);
  if (found == machines.end()) found = machines.emplace(key, make_machine(target)).first;
  return found->second.get();
}

codegen::Target with_vectors(codegen::Target target) {
  const auto& machine = *reinterpret_cast<llvm::TargetMachine*>(machine_for(target));
  const llvm::MCSubtargetInfo& processor = *machine.getMCSubtargetInfo();
  if (!machine.getTargetTriple().isX86()) {
    target.vector_registers = 32;
  } else if (processor.checkFeatures("+avx512f,+avx512bw,+avx512dq,+avx512vl")) {
    target.vector_bytes = 64;
    target.vector_registers = 32;
  } else if (processor.checkFeatures("+avx2,+fma")) {
    target.vector_bytes = 32;
  }
  return target;
}

/// Conditions on tensors' values are seldom predictable, so no select should become a branch again.
void keep_selects(llvm::Module& module) {
  llvm::MDNode* mark = llvm::MDNode::get(module.getContext(), {});
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (instruction.getOpcode() != llvm::Instruction::Select) continue;
      instruction.setMetadata(llvm::LLVMContext::MD_unpredictable, mark);
    }
  }
}

/// LLVM would make a masked store of a select that is written over one of its operands. Before
/// AVX-512 that can be twenty times as slow, and a volatile store is left as it is.
void keep_stores_whole(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      if (store != nullptr && llvm::isa<llvm::SelectInst>(store->getValueOperand()) &&
          store->getValueOperand()->getType()->isVectorTy()) {
        store->setVolatile(true);
      }
    }
  }
}

/// LLVM's schedulers take time quadratic in the length of a block. An empty `asm goto` ends one,
/// and unlike a plain jump it is not merged away again.
void cut_long_blocks(llvm::Module& module) {
  constexpr int kLongestBlock = 1000;
  std::vector<llvm::Instruction*> cuts;
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : function) {
      int length = 0;
      for (llvm::Instruction& instruction : block) {
        if (llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction)) length = 0;
        if (++length % kLongestBlock == 0) cuts.push_back(&instruction);
      }
    }
  }
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), false);
  for (llvm::Instruction* cut : std::views::reverse(cuts)) {
    llvm::BasicBlock* block = cut->getParent();
    llvm::BasicBlock* rest = block->splitBasicBlock(cut);
    block->getTerminator()->eraseFromParent();
    llvm::CallBrInst::Create(type, llvm::InlineAsm::get(type, "", "", true), rest, {}, {}, "",
                             block);
  }
}

bool has_very_many_loops(const llvm::Function& function) {
  constexpr size_t kMostLoops = 200;
  if (function.isDeclaration()) return false;
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return back_edges.size() > kMostLoops;
}

/// Strength reduction takes time up to cubic in a function's number of loops. LLVM does not tell a
/// gate which function a loop is in, so this skips it in the whole module.
class NoStrengthReduction : public llvm::OptPassGate {
 public:
  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef /*unit*/) const override {
    return pass != "Loop Strength Reduction";
  }
};

void optimize(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  char* message = nullptr;
  const bool broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message) != 0;
  const std::string complaint = take_message(message);
  if (broken) throw std::logic_error(absl::StrCat("generated invalid code: ", complaint));

  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error = LLVMRunPasses(module, kPasses, machine, options);
  LLVMDisposePassBuilderOptions(options);
  if (error != nullptr) throw std::logic_error(llvm::toString(llvm::unwrap(error)));
  keep_selects(*llvm::unwrap(module));
  cut_long_blocks(*llvm::unwrap(module));
}

std::string write(LLVMModuleRef module, LLVMTargetMachineRef machine, Format format) {
  if (format == Format::kLlvm) return take_message(LLVMPrintModuleToString(module));
  char* message = nullptr;
  LLVMMemoryBufferRef buffer = nullptr;
  const auto type = format == Format::kObject ? LLVMObjectFile : LLVMAssemblyFile;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &message, &buffer) != 0) {
    throw std::logic_error(take_message(message));
  }
  const absl::Cleanup dispose = [&] { LLVMDisposeMemoryBuffer(buffer); };
  return {LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}

}  // namespace

const codegen::Target& host_target() {
  static const codegen::Target target =
      with_vectors({take_message(LLVMGetDefaultTargetTriple()), take_message(LLVMGetHostCPUName()),
                    take_message(LLVMGetHostCPUFeatures())});
  return target;
}

codegen::Target target_for(const std::string& triple, const std::string& cpu) {
  return with_vectors({triple, cpu, ""});
}

Compiled compile(const ir::Graph& graph, const codegen::Target& target, Format format) {
  LLVMTargetMachineRef machine = machine_for(target);
  NoStrengthReduction gate;  // Outlives the context.
  llvm::LLVMContext context;
  context.setDiscardValueNames(format == Format::kObject);
  llvm::Module module("graph", context);
  module.setTargetTriple(llvm::Triple(target.triple));
  module.setDataLayout(reinterpret_cast<llvm::TargetMachine*>(machine)->createDataLayout());

  codegen::Interface interface = codegen::generate(graph, target, module);
  if (format != Format::kObject) llvm::StripDebugInfo(module);
  optimize(llvm::wrap(&module), machine);
  if (target.vector_bytes < 64) keep_stores_whole(module);
  if (std::ranges::any_of(module, has_very_many_loops)) context.setOptPassGate(gate);
  return {std::move(interface), write(llvm::wrap(&module), machine, format)};
}

}  // namespace dy2st::jit
