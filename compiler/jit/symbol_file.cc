#include "compiler/jit/symbol_file.h"

#include <string>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/ObjCopy/CommonConfig.h"
#include "llvm/ObjCopy/ELF/ELFConfig.h"
#include "llvm/ObjCopy/ELF/ELFObjcopy.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/ObjectYAML/DWARFEmitter.h"
#include "llvm/ObjectYAML/DWARFYAML.h"
#include "llvm/Support/SwapByteOrder.h"

namespace dy2st::jit {
namespace {

namespace dwarf = llvm::dwarf;
namespace objcopy = llvm::objcopy;

/// The contents of .debug_line, with a row for each symbol.
std::string line_table(uint64_t address, std::span<const Symbol> symbols) {
  llvm::DWARFYAML::Data data{};
  data.IsLittleEndian = llvm::sys::IsLittleEndianHost;
  data.Is64BitAddrSize = true;
  llvm::DWARFYAML::LineTable& table = data.DebugLines.emplace_back();
  table.Version = 4;
  table.MinInstLength = table.MaxOpsPerInst = table.DefaultIsStmt = table.LineRange = 1;
  const auto add = [&](dwarf::LineNumberOps code, uint64_t operand = 0) -> auto& {
    llvm::DWARFYAML::LineTableOpcode& opcode = table.Opcodes.emplace_back();
    opcode.Opcode = code;
    opcode.Data = operand;
    return opcode;
  };

  add(dwarf::DW_LNS_extended_op, address).SubOpcode = dwarf::DW_LNE_set_address;
  llvm::DenseMap<llvm::StringRef, size_t> files;
  int line = 1;
  for (const auto& [offset, size, name, location] : symbols) {
    if (!location.file.empty()) {
      const auto [file, is_new] = files.try_emplace(location.file, files.size() + 1);
      if (is_new) table.Files.push_back({location.file, 0, 0, 0});
      add(dwarf::DW_LNS_set_file, file->second);
      add(dwarf::DW_LNS_advance_line).SData = location.line - line;
      line = location.line;
      add(dwarf::DW_LNS_copy);
    }
    add(dwarf::DW_LNS_advance_pc, size);
  }
  add(dwarf::DW_LNS_extended_op).SubOpcode = dwarf::DW_LNE_end_sequence;

  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  llvm::cantFail(llvm::DWARFYAML::emitDebugLine(out, data));
  return bytes;
}

objcopy::NameMatcher matching(std::initializer_list<llvm::StringRef> patterns) {
  objcopy::NameMatcher matcher;
  for (const llvm::StringRef pattern : patterns) {
    const auto style =
        pattern.contains('*') ? objcopy::MatchStyle::Wildcard : objcopy::MatchStyle::Literal;
    llvm::cantFail(matcher.addMatcher(
        objcopy::NameOrPattern::create(pattern, style, [](llvm::Error error) { return error; })));
  }
  return matcher;
}

}  // namespace

std::string symbol_file(std::string_view object, uint64_t address,
                        std::span<const Symbol> symbols) {
  objcopy::CommonConfig config;
  config.ChangeSectionAddress.push_back({matching({".text"}), {address, objcopy::AdjustKind::Set}});
  config.ToRemove = matching({".rela.text", ".rela.debug_line", "*.rodata*"});
  // A debugger would prefer a whole function's symbol to those inside it.
  config.SymbolsToRemove = matching({codegen::kEntryName, "task*"});
  for (const Symbol& symbol : symbols) {
    // objcopy adds the section's address, and in a relocatable file so does the reader.
    config.SymbolsToAdd.push_back(
        {symbol.name, ".text", symbol.offset - address, {objcopy::SymbolFlag::Function}, {}});
  }
  // The object's own table cannot be removed, since a relocation refers to it.
  config.SectionsToRename[".debug_line"].NewName = ".kernels";
  config.SectionsToRename[".lines"].NewName = ".debug_line";
  config.AddSection.emplace_back(
      ".lines", llvm::MemoryBuffer::getMemBufferCopy(line_table(address, symbols)));

  const auto input = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({object, "graph"}));
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  llvm::cantFail(objcopy::elf::executeObjcopyOnBinary(
      config, {}, llvm::cast<llvm::object::ELFObjectFileBase>(*input), out));
  return bytes;
}

}  // namespace dy2st::jit
