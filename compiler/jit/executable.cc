#include "compiler/jit/executable.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/fixed_array.h"
#include "absl/strings/str_cat.h"
#include "compiler/codegen/abi.h"
#include "compiler/codegen/run.h"
#include "compiler/ir/verifier.h"
#include "compiler/jit/backend.h"
#include "compiler/jit/loaded_code.h"
#include "compiler/jit/stored_code.h"
#include "compiler/jit/symbols.h"
#include "compiler/passes/pipeline.h"
#include "dy2st/error.h"
#include "runtime/buffer.h"
#include "runtime/type.h"

namespace dy2st::jit {
namespace {

using runtime::Array;
using runtime::ArrayPtr;

/// A workspace up to this size is on the stack.
constexpr size_t kStackWorkspace = size_t{16} << 10;

static_assert(sizeof(Argument) == 2 * sizeof(void*), "generated code reads an array of pointers");

Compiled optimize_and_compile(ir::Graph graph, const codegen::Target& target, Passes passes,
                              Format format) {
  ir::verify(graph);
  number_operations(graph);
  if (passes == Passes::kOn) passes::optimize(graph);
  return compile(graph, target, format);
}

/// Copies the results that did not end in their own arrays.
void collect(const codegen::Interface& interface, std::span<void* const> places,
             const int64_t* extents, codegen::Run& run, std::span<ArrayPtr> results) {
  std::vector<ArrayPtr> displaced;  // Arrays that hold another result.
  for (size_t i = 0; i < results.size(); ++i) {
    ArrayPtr& result = results[i];
    if (result != nullptr && result->data() == places[i]) continue;
    runtime::Type type = interface.results[i];
    for (int64_t& extent : type.extents) {
      if (!runtime::is_constant(extent)) extent = *extents++;
    }
    const size_t twin = std::ranges::find(places, places[i]) - places.begin();
    if (twin < i && results[twin]->type() == type) {
      displaced.push_back(std::exchange(result, results[twin]));
      continue;
    }
    if (result == nullptr) {
      result = run.release(places[i], type);
      if (result != nullptr) continue;
    }
    if (result == nullptr || std::ranges::find(places, result->data()) != places.end()) {
      displaced.push_back(std::exchange(result, Array::allocate(std::move(type))));
    }
    const size_t bytes = result->numel() * runtime::size_of(result->type().dtype);
    if (bytes != 0) std::memcpy(result->data(), places[i], bytes);
  }
}

}  // namespace

struct Executable::Code {
  Code(Compiled compiled, std::span<const ir::Location> locations)
      : loaded(compiled.bytes, symbols_of(compiled, locations)),
        interface(std::move(compiled.interface)) {}

  LoadedCode loaded;
  codegen::Interface interface;
};

Executable::Executable(ir::Graph graph, Passes passes)
    : Executable(std::move(graph), host_target(), passes) {}

Executable::Executable(ir::Graph graph, const codegen::Target& target, Passes passes) {
  const std::vector<ir::Location> locations = locations_of(graph);
  const auto compile_afresh = [&] {
    return optimize_and_compile(std::move(graph), target, passes, Format::kObject);
  };
  code_ = std::make_unique<Code>(
      find_or_compile(graph, target, passes == Passes::kOn, compile_afresh), locations);
}

Executable::~Executable() = default;

std::optional<Failure> Executable::run(std::span<const Argument> arguments,
                                       std::span<ArrayPtr> results, const codegen::Host* host,
                                       std::span<const ArrayPtr* const> inputs) const {
  const codegen::Interface& interface = code_->interface;
  if (arguments.size() != interface.arguments || results.size() != interface.results.size()) {
    throw Error(absl::StrCat("the graph takes ", interface.arguments, " arguments and gives ",
                             interface.results.size(), " results, not ", arguments.size(), " and ",
                             results.size()));
  }
  absl::FixedArray<ArrayPtr, 8> arrays(results.size());
  absl::FixedArray<void*> places(results.size(), nullptr);
  for (size_t i = 0; i < results.size(); ++i) {
    if (!interface.results[i].is_static()) continue;
    arrays[i] = Array::allocate(interface.results[i]);
    places[i] = arrays[i]->data();
  }
  alignas(runtime::Buffer::kAlignment) std::byte on_stack[kStackWorkspace];
  runtime::Buffer large;
  if (interface.workspace_bytes > kStackWorkspace)
    large = runtime::Buffer(interface.workspace_bytes);
  std::byte* workspace = interface.workspace_bytes > kStackWorkspace ? large.data() : on_stack;
  absl::FixedArray<int64_t> words(interface.words);
  codegen::Run run(host, inputs);

  const int32_t status =
      code_->loaded.entry()(arguments.data(), places.data(), words.data(), workspace, &run);
  if (status == codegen::kThrown) run.rethrow();
  if (status != codegen::kFinished) {
    const codegen::Check& check = interface.checks[status - 1];
    return Failure{check.id, {words.begin(), words.begin() + check.details}};
  }
  collect(interface, places, words.data(), run, arrays);
  std::ranges::move(arrays, results.begin());
  return std::nullopt;
}

std::string llvm_text(ir::Graph graph, Passes passes) {
  return optimize_and_compile(std::move(graph), host_target(), passes, Format::kLlvm).bytes;
}

std::string assembly_text(ir::Graph graph, Passes passes) {
  return optimize_and_compile(std::move(graph), host_target(), passes, Format::kAssembly).bytes;
}

}  // namespace dy2st::jit
