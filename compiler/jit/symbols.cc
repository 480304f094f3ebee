#include "compiler/jit/symbols.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "compiler/ir/walk.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Path.h"

namespace dy2st::jit {
namespace {

void number(ir::Region& region, int& count) {
  for (const auto& operation : region.operations) {
    operation->location = {"", ++count};
    for (ir::Region& nested : operation->regions) number(nested, count);
  }
}

std::string name_of(const codegen::Kernel& kernel, const ir::Location& location) {
  const std::string place =
      location.file.empty()
          ? "dy2st"
          : absl::StrCat(llvm::sys::path::filename(location.file).str(), ":", location.line);
  std::string name = absl::StrCat(place, " [", kernel.ops, "]");
  std::ranges::replace_if(name, absl::ascii_iscntrl, '?');
  return name;
}

}  // namespace

std::vector<ir::Location> locations_of(const ir::Graph& graph) {
  // Number 0 stands for the graph as a whole.
  std::vector<ir::Location> locations(1);
  ir::walk(graph.body, [&](const ir::Operation& operation) {
    const bool has_line = !operation.location.file.empty();
    if (has_line && locations.back().file.empty()) std::ranges::fill(locations, operation.location);
    locations.push_back(has_line ? operation.location : locations.back());
  });
  return locations;
}

void number_operations(ir::Graph& graph) {
  int count = 0;
  number(graph.body, count);
}

std::vector<Symbol> symbols_of(const Compiled& compiled, std::span<const ir::Location> locations) {
  const auto object =
      llvm::cantFail(llvm::object::ObjectFile::createObjectFile({compiled.bytes, "graph"}));
  const auto dwarf = llvm::DWARFContext::create(*object);
  std::vector<Symbol> symbols;
  for (const auto& row : dwarf->getLineTableForUnit(dwarf->getUnitAtIndex(0))->Rows) {
    const uint64_t offset = row.Address.Address;
    if (!symbols.empty()) symbols.back().size = offset - symbols.back().offset;
    // Line 0 is for instructions that LLVM made, or merged from several kernels.
    if (row.Line == 0 || row.EndSequence) continue;
    if (!symbols.empty() && symbols.back().size == 0) symbols.pop_back();
    const codegen::Kernel& kernel = compiled.interface.kernels[row.Line - 1];
    std::string name = name_of(kernel, locations[kernel.line]);
    if (!symbols.empty() && symbols.back().name == name) continue;
    symbols.push_back({offset, 0, std::move(name), locations[kernel.line]});
  }
  return symbols;
}

}  // namespace dy2st::jit
