#include "compiler/jit/stored_code.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "compiler/ir/text.h"
#include "compiler/jit/build_id.h"
#include "compiler/jit/disk_cache.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

// An entry is one line of JSON, which describes the interface, and then the object file.

namespace dy2st::jit {
namespace {

namespace json = llvm::json;

std::string encode(const Compiled& compiled) {
  const codegen::Interface& interface = compiled.interface;
  json::Array results;
  for (const runtime::Type& type : interface.results) {
    results.push_back(json::Array{static_cast<int>(type.dtype), json::Array(type.extents)});
  }
  json::Array checks;
  for (const codegen::Check& check : interface.checks) {
    checks.push_back(json::Array{check.id, check.details});
  }
  json::Array kernels;
  for (const codegen::Kernel& kernel : interface.kernels) {
    kernels.push_back(json::Array{kernel.ops, kernel.line});
  }
  const json::Value header =
      json::Object{{"arguments", interface.arguments}, {"results", std::move(results)},
                   {"checks", std::move(checks)},      {"kernels", std::move(kernels)},
                   {"words", interface.words},         {"workspace", interface.workspace_bytes}};
  return llvm::formatv("{0}\n", header).str() + compiled.bytes;
}

/// The cache has verified that this very build encoded it.
Compiled decode(const std::string& entry) {
  const auto [line, object] = llvm::StringRef(entry).split('\n');
  const json::Value parsed = llvm::cantFail(json::parse(line));
  const json::Object& header = *parsed.getAsObject();
  const auto number = [](const json::Value& value) { return value.getAsInteger().value_or(0); };
  codegen::Interface interface;
  interface.arguments = number(*header.get("arguments"));
  interface.words = number(*header.get("words"));
  interface.workspace_bytes = number(*header.get("workspace"));
  for (const json::Value& result : *header.getArray("results")) {
    const json::Array& parts = *result.getAsArray();
    runtime::Type& type = interface.results.emplace_back();
    type.dtype = static_cast<DType>(number(parts[0]));
    for (const json::Value& extent : *parts[1].getAsArray()) type.extents.push_back(number(extent));
  }
  for (const json::Value& check : *header.getArray("checks")) {
    const json::Array& parts = *check.getAsArray();
    interface.checks.push_back({number(parts[0]), static_cast<size_t>(number(parts[1]))});
  }
  for (const json::Value& kernel : *header.getArray("kernels")) {
    const json::Array& parts = *kernel.getAsArray();
    interface.kernels.push_back(
        {parts[0].getAsString().value_or("").str(), static_cast<int>(number(parts[1]))});
  }
  return {std::move(interface), object.str()};
}

}  // namespace

Compiled find_or_compile(const ir::Graph& graph, const codegen::Target& target, bool is_optimized,
                         absl::FunctionRef<Compiled()> compile) {
  const std::optional<DiskCache> cache = DiskCache::for_user();
  if (!cache) return compile();
  const std::string key = absl::StrCat(
      std::string(build_id()), "\n", target.triple, " ", target.cpu, " ", target.features,
      is_optimized ? "\n" : " as traced\n", ir::print(graph, ir::Locations::kLeftOut));
  if (const std::optional<std::string> entry = cache->find(key)) return decode(*entry);
  Compiled compiled = compile();
  cache->store(key, encode(compiled));
  return compiled;
}

}  // namespace dy2st::jit
